"""How Pi et al. asked their models, as the default for an experiment."""

import math
from typing import Any

from runs.variants.expanding import version_count
from runs.variants.templates import Experiment

SAMPLES = 20  # of each scenario under each modification

_PHRASES = {
    "en": {
        "instruction": "Each text is followed by a question and its options. Reply with the "
        "option that fits, and nothing else.",
        "example": "The last ferry leaves at six. Ravi reaches the pier at half past five and buys "
        "a ticket.\n\nRavi crosses the water by ____\n- bicycle\n- ferry\n\nAnswer: ferry",
        "suffix": "Answer:",
    },
    "de": {
        "instruction": "Auf jeden Text folgt eine Frage mit Antwortmöglichkeiten. Nenne die "
        "passende und sonst nichts.",
        "example": "Die letzte Fähre legt um sechs ab. Ravi ist um halb sechs am Steg und kauft "
        "eine Fahrkarte.\n\nRavi überquert das Wasser mit der ____\n- Seilbahn\n- Fähre\n\n"
        "Antwort: Fähre",
        "suffix": "Antwort:",
    },
}


def repetitions_for(experiment: Experiment) -> int:
    """A repetition asks every counterbalanced version once."""
    return math.ceil(SAMPLES / version_count(experiment))


def paper_settings(experiment: Experiment) -> dict[str, Any]:
    """In the shape of a grid in the API."""
    has_options = all(question.options for question in experiment.questions)
    phrases = _PHRASES.get(experiment.language.partition("-")[0], {}) if has_options else {}
    return {
        "repetitions": repetitions_for(experiment),
        "temperature": 1,
        "max_tokens": 30,
        "phrases": {experiment.language: phrases},
    }
