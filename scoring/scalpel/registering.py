def register() -> None:
    """Called once, when Django starts."""
