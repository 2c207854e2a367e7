from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "runs"

    def ready(self) -> None:
        from runs.definitions.standing import TESTS_SECTION
        from runs import listing
        from tomlab.jobs.working import register_handler
        from tomlab.labs.sections import Section, register_section
        from tomlab.labs.sections import register_section

        register_section(TESTS_SECTION)
        register_handler("upload", "runs.uploads.storing.store_upload")
        register_handler("collect", "runs.llm.collecting.collect")
        register_handler("trial", "runs.llm.trials.try_out")
        register_section(Section(20, "Responses", "runs", standing=listing.standing))
