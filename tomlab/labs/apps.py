from django.apps import AppConfig


class LabsConfig(AppConfig):
    name = "tomlab.labs"

    def ready(self) -> None:
        from tomlab.core.tuning import tune_interpreter
        from tomlab.jobs.workers import register_chore
        from tomlab.labs.navigation import Section, register_section

        tune_interpreter()
        register_chore("tomlab.labs.idempotency.prune_receipts")
        register_chore("tomlab.labs.throttles.prune_attempts")
        register_chore("tomlab.labs.sessions.prune_sessions")
        register_section(Section(order=80, title="Members", url_name="members"))
        register_section(Section(order=90, title="Log", url_name="audit-log"))
