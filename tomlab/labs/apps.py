from django.apps import AppConfig


class LabsConfig(AppConfig):
    name = "tomlab.labs"

    def ready(self) -> None:
        from tomlab.jobs.chores import register_chore
        from tomlab.keeping import registering as keeping
        from tomlab.labs.sections import Section, register_section
        from tomlab.tuning import tune_interpreter

        tune_interpreter()
        register_chore("tomlab.web.resending.prune_receipts")
        register_chore("tomlab.labs.throttling.prune_attempts")
        register_chore("tomlab.web.sessions.prune_sessions")
        register_section(Section(order=80, title="Members", url_name="members"))
        register_section(Section(order=90, title="Log", url_name="audit-log"))
        keeping.register()
