from tomlab.labs.sections import Section, register_section


def register() -> None:
    """Called once, when Django starts."""
    register_section(Section(60, "Machine help", "machine-help"))
