"""Signs that a participant may not have answered carefully, or alone. They exclude nobody.

Some derive from answers, so whoever shows them beside a person calls `require_sight` first.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Count, Max, Q, Sum
from django.db.models.functions import Length

from runs.definitions.models import StoryText
from runs.portal.models import Portal, Visit
from runs.responses import Response
from tomlab.web.tags import counted

FASTEST_WORDS_A_SECOND = 10
SHARE_OF_FAST_STORIES = 0.25
ABSENCES = 3
LONG_ANSWER_CHARACTERS = 60


class Flag(NamedTuple):
    name: str
    detail: str


def flags_of(portal: Portal) -> dict[int, list[Flag]]:
    """By participant id, for those who have any."""
    flags = defaultdict(list)
    for participant, flag in (*_from_behaviour(portal), *_from_speed(portal), *_twins(portal)):
        flags[participant].append(flag)
    return dict(flags)


def _from_behaviour(portal: Portal) -> Iterator[tuple[int, Flag]]:
    visits = Visit.objects.filter(participant__portal=portal).order_by().values_list("participant")
    for who, failed, checks, pastes, absences in visits.annotate(
        failed=Count("pk", filter=Q(passed=False)),
        checks=Count("passed"),
        all_pastes=Sum("pastes"),
        all_absences=Sum("absences"),
    ):
        if failed:
            yield who, Flag("failed check", f"Failed {failed} of {counted(checks, 'check')}.")
        if pastes:
            yield who, Flag("pasted", f"Pasted text {counted(pastes, 'time')}.")
        if absences >= ABSENCES:
            yield who, Flag("left the tab", f"Left the tab {counted(absences, 'time')}.")


def _from_speed(portal: Portal) -> Iterator[tuple[int, Flag]]:
    visits = Visit.objects.filter(participant__portal=portal, story__gt=0).order_by()
    read: Counter[int] = Counter()
    fast: Counter[int] = Counter()
    stories = visits.values_list("participant", "story").annotate(Sum("seconds"), Max("words"))
    for who, _, seconds, words in stories:
        read[who] += 1
        fast[who] += words > seconds * FASTEST_WORDS_A_SECOND
    for who, count in fast.items():
        if count >= read[who] * SHARE_OF_FAST_STORIES:
            stories_read = counted(read[who], "story,stories")
            yield who, Flag("fast", f"Left {count} of {stories_read} too soon to have read them.")


def _twins(portal: Portal) -> Iterator[tuple[int, Flag]]:
    """Across the test's online runs. Two people who quote the story are not twins."""
    test = portal.run.test_id
    texts = StoryText.objects.filter(story__test=test).values_list("pk", "text")
    stories = {pk: _plain(text) for pk, text in texts}
    long = Response.objects.alias(length=Length("text")).filter(
        sitting__participant__portal__run__test=test,
        length__gte=LONG_ANSWER_CHARACTERS,
        wording__options=[],
    )
    writers = defaultdict(set)
    for who, where, story, text in long.values_list(
        "sitting__participant", "sitting__participant__portal", "wording__story_text", "text"
    ):
        if (plain := _plain(text)) not in stories[story]:
            writers[plain].add((who, where))
    shared = Counter(
        who for all in writers.values() if len(all) > 1 for who, where in all if where == portal.pk
    )
    for who, count in shared.items():
        yield who, Flag("same answer", f"Shares {counted(count, 'long answer')} with someone else.")


def _plain(text: str) -> str:
    return " ".join("".join(c if c.isalnum() else " " for c in text.casefold()).split())
