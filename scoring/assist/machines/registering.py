from scoring.assist.machines.methods import machine_sentences
from scoring.results.accounting import SCORING_SENTENCES
from tomlab.jobs.working import register_handler


def register() -> None:
    """Called once, when Django starts."""
    SCORING_SENTENCES.append(machine_sentences)
    register_handler("second look", "scoring.assist.machines.looking.take_look")
    register_handler("machine rater", "scoring.assist.machines.asking.ask_judge")
