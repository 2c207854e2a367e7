"""From templates to stories: scenarios x modifications x counterbalanced versions."""

import math
from collections.abc import Iterator

from runs.definitions.outline import QuestionOutline, StoryOutline, WordingOutline
from runs.variants.modifying import fit_of
from runs.variants.slots import filled, swapped
from runs.variants.templates import (
    MODIFICATION,
    OPTIONS,
    ORIGINAL,
    SCENARIO,
    SLOTS,
    Experiment,
    QuestionTemplate,
    Scenario,
)


def option_orders(experiment: Experiment) -> int:
    """So many rotations put each option of each question in each place equally often."""
    counts = (len(question.options) or 1 for question in experiment.questions)
    return math.lcm(*counts) if experiment.rotate_options else 1


def version_count(experiment: Experiment) -> int:
    """Of one scenario under one modification."""
    return option_orders(experiment) * (2 if experiment.swap else 1)


def stories_of(experiment: Experiment) -> list[StoryOutline]:
    """Modification by modification, so that a follow-up's stories come last."""
    templates = [(ORIGINAL, scenario, scenario.text) for scenario in experiment.scenarios]
    templates += [
        (modification.name, scenario, text)
        for modification in experiment.modifications
        for scenario in experiment.scenarios
        if (text := fit_of(scenario, modification).text)
    ]
    return [story for template in templates for story in versions(experiment, *template)]


def versions(
    experiment: Experiment, modification: str, scenario: Scenario, text: str
) -> Iterator[StoryOutline]:
    fillings = [("a", "as written", scenario.slots)]
    if experiment.swap:
        fillings.append(("b", "swapped", swapped(scenario.slots, experiment.swap)))
    language = experiment.language
    for letter, filling, slots in fillings:
        for turn in range(option_orders(experiment)):
            yield StoryOutline(
                id=f"{scenario.id}/{modification}/{letter}{turn + 1}",
                tags={
                    SCENARIO: scenario.id,
                    MODIFICATION: modification,
                    SLOTS: filling,
                    OPTIONS: str(turn + 1),
                },
                text={language: filled(text, slots)},
                questions=[_question(q, slots, turn, language) for q in experiment.questions],
            )


def _question(
    template: QuestionTemplate, slots: dict[str, str], turn: int, language: str
) -> QuestionOutline:
    options = [filled(option, slots) for option in template.options]
    first = turn % (len(options) or 1)
    worded = WordingOutline(
        text=filled(template.text, slots),
        options=options[first:] + options[:first],
        key=filled(template.key, slots),
    )
    return QuestionOutline(
        id=template.id,
        type="blank" if "___" in worded.text else "choice" if options else "open",
        wordings={language: worded},
    )
