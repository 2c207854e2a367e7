"""Which version of each scenario a participant sees."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from runs.definitions.models import Wording
from runs.variants.templates import MODIFICATION, SCENARIO


def one_version_each(wordings: Sequence[Wording], *given: Counter[int]) -> list[Wording]:
    """For each scenario its rarest modification, then that one's rarest version.

    Each of `given` counts, by story, how often some people have got it; the first weighs most.
    Ties follow a Latin square, so that one person's scenarios spread over the modifications.
    """
    cells: dict[str, dict[str, dict[int, list[Wording]]]] = defaultdict(dict)
    for wording in wordings:
        story = wording.question.story
        versions = cells[story.tags[SCENARIO]].setdefault(story.tags[MODIFICATION], {})
        versions.setdefault(story.pk, []).append(wording)
    chosen = []
    for place, by_modification in enumerate(cells.values()):
        versions = min(
            _turned(list(by_modification.values()), place),
            key=lambda own: [sum(counts[pk] for pk in own) for counts in given],
        )
        # One step more whenever the pairs of modification and version would begin to repeat.
        cycle = math.lcm(len(by_modification), len(versions))
        in_turn = _turned(list(versions), place + place // cycle)
        chosen += versions[min(in_turn, key=lambda pk: [counts[pk] for counts in given])]
    return chosen


def _turned(items: list, steps: int) -> list:
    return items[steps % len(items) :] + items[: steps % len(items)]
