from runs import hooks as below


def register() -> None:
    """Called once, when Django starts."""
    from scoring.generation import hooks

    if hasattr(below, "register_generating"):
        below.register_generating(hooks)
