from runs.hooks import register_generating
from scoring.generation import hooks


def register() -> None:
    """Called once, when Django starts."""
    register_generating(hooks)
