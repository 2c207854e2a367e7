"""Showing an answer that no round holds as blind as a round would."""

from collections.abc import Callable

from runs.models import Test, Wording
from scoring.blinding.giveaways import giveaways
from scoring.blinding.showing import Display


def masker_of(test: Test) -> Callable[[Wording, str], str]:
    """Hides each giveaway and whatever the study's rounds masked; levels as the test's last did."""
    masks = {found.phrase for found in giveaways(test.study, None)}
    levelled = test.runs.values("source").distinct().count() > 1
    for settings in test.study.rounds.values_list("settings", flat=True):
        masks.update(settings.get("masks", ()))
        if any(pick["test"] == test.pk for pick in settings.get("picks", ())):
            levelled = settings.get("levelled", False)
    display = Display(tuple(sorted(masks)), levelled)
    return lambda wording, text: display.shown(text.strip(), wording.story_text.text)
