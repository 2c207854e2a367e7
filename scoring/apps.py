from django.apps import AppConfig


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from runs.hooks import register_scoring
        from scoring import hooks

        register_scoring(hooks)
