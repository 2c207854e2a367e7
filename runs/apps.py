from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "runs"

    def ready(self) -> None:
        from runs import listing
        from runs.definitions.standing import TESTS_SECTION
        from tomlab.jobs.chores import register_chore
        from tomlab.jobs.working import register_handler
        from tomlab.labs.sections import Section, register_section

        register_section(TESTS_SECTION)
        register_chore("runs.portal.ending.expire_all_idle")
        register_chore("runs.uploads.receiving.discard_old_drafts")
        register_handler("upload", "runs.uploads.storing.store_upload")
        register_handler("collect", "runs.llm.collecting.collect")
        register_handler("trial", "runs.llm.trials.try_out")
        register_section(Section(20, "Responses", "runs", standing=listing.standing))
