from tomlab.jobs.working import register_handler


def register() -> None:
    """Called once, when Django starts."""
    register_handler("second look", "scoring.assist.machines.looking.take_look")
    register_handler("machine rater", "scoring.assist.machines.asking.ask_judge")
