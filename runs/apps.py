from django.apps import AppConfig


class RunsConfig(AppConfig):
    name = "runs"

    def ready(self) -> None:
        from runs import overview
        from runs.definitions.findings import TESTS_SECTION
        from tomlab.jobs.leases import register_handler
        from tomlab.jobs.workers import register_chore
        from tomlab.labs.navigation import Section, register_section

        register_section(TESTS_SECTION)
        register_chore("runs.portal.answers.expire_all_idle")
        register_chore("runs.uploads.uploads.discard_old_drafts")
        register_handler("upload", "runs.uploads.uploads.store_upload")
        register_handler("collect", "runs.llm.collection.collect")
        register_handler("trial", "runs.llm.trials.try_out")
        register_section(Section(20, "Responses", "runs", standing=overview.standing))
