"""Every revision of a story's wordings and manuals."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count

from runs.definitions.models import Manual, Story, Wording


@dataclass(frozen=True)
class Revision:
    wording: Wording
    responses: int
    manuals: list[Manual]  # the one in force first


def story_history(story: Story) -> list[Revision]:
    """By question and language, the newest first."""
    manuals = defaultdict(list)
    of_story = Manual.objects.filter(wording__question__story=story).select_related("created_by")
    for manual in of_story.order_by("-revision"):
        manuals[manual.wording_id].append(manual)
    wordings = (
        Wording.objects.filter(question__story=story)
        .select_related("question", "story_text")
        .annotate(answers=Count("responses"))
        .order_by("question__position", "-revision")
    )
    languages = list(story.texts.order_by("pk").values_list("language", flat=True))
    in_order = sorted(
        wordings, key=lambda w: (w.question.position, languages.index(w.story_text.language))
    )
    return [Revision(wording, wording.answers, manuals[wording.pk]) for wording in in_order]
