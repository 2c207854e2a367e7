"""Making a new faux pas test of accepted stories."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction

from runs.definitions.outline import Outline, QuestionOutline, StoryOutline, WordingOutline
from runs.definitions.schemes import built_in_scheme
from runs.definitions.storing import create_test
from runs.models import Call, Test
from scoring.generation.briefing import tidied, wording
from scoring.generation.commissioning import brief_of
from scoring.generation.counting import RatedStory, rated_stories
from scoring.generation.headings import CONTROL
from scoring.generation.models import Adoption, Generation
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.stats.apa import listed
from tomlab.web.tags import counted

SCHEMES = ("faux-pas", "faux-pas-child")


@transaction.atomic
def adopt_stories(
    generation: Generation, texts: Mapping[str, str | None], *, name: str, scheme: str, by: Actor
) -> Test:
    """`texts` has, by a story's id, its edited text, or None to take it as it was written."""
    accepted = {story.id: story for story in rated_stories(generation, by=by) if story.accepted}
    if problems := list(_problems(texts, accepted, scheme)):
        raise InputError(*problems)
    chosen = [story for story in accepted.values() if story.id in texts]
    final = {story.id: tidied(texts[story.id] or story.text) for story in chosen}
    edited = {story.id for story in chosen if final[story.id].split() != story.text.split()}
    pairs = {key: n for n, key in enumerate(dict.fromkeys(s.pair_key for s in chosen), 1)}
    language = brief_of(generation).language
    # Shuffled, or a faux pas and its control would always alternate; the same way each time.
    mixed = sorted(chosen, key=lambda story: hashlib.sha256(story.text.encode()).digest())
    stories = [
        StoryOutline.model_construct(
            id=f"S{number:02}",
            kind=story.kind,
            tags={
                "pair": f"P{pairs[story.pair_key]:02}",
                "written by": story.source,
                "edited": "yes" if story.id in edited else "no",
            },
            text={language: final[story.id]},
            questions=list(_questions(scheme, story.kind, language)),
        )
        for number, story in enumerate(mixed, 1)
    ]
    provenance = _provenance(generation, chosen, len(edited))
    outline = Outline.model_construct(
        name=name, scheme=scheme, provenance=provenance, stories=stories
    )
    study = generation.test.study
    test = create_test(study=study, outline=outline, by=by)
    if Adoption.objects.get_or_create(test=test, defaults={"generation": generation})[1]:
        record(by, "made a test of generated stories", study, test=test.pk, stories=len(stories))
    return test


def _problems(
    texts: Mapping[str, str | None], accepted: Mapping[str, RatedStory], scheme: str
) -> Iterator[str]:
    if scheme not in SCHEMES:
        yield f"Questions: choose one of {', '.join(SCHEMES)}."
    if not texts:
        yield "Choose at least one story."
    for id, text in texts.items():
        if not (story := accepted.get(id)):
            yield f'The story "{id[:40]}" is not among those that the raters accepted.'
        elif text is not None and not tidied(text):
            yield f"{story.source}, {story.pair}, {story.kind}: write its text, or leave it out."


def _questions(scheme: str, kind: str, language: str) -> Iterator[QuestionOutline]:
    for number, role in enumerate(built_in_scheme(scheme).roles, 1):
        # Children are asked what was said, and adults who said it.
        asked = "remark" if (scheme, role) == ("faux-pas-child", "identification") else role
        text, *keys = wording(language)["questions"][asked]
        yield QuestionOutline(
            id=str(number),
            role=role,
            type="yes-no" if role in ("detection", "belief") else "open",
            wordings={language: WordingOutline(text=text, key=keys[kind == CONTROL])},
        )


def _provenance(generation: Generation, stories: Sequence[RatedStory], edited: int) -> str:
    calls = Call.objects.filter(sitting__run__in={story.run for story in stories}, failure="")
    served: dict[str, set[str]] = defaultdict(set)
    for source, model in calls.values_list("sitting__run__source__label", "served_model"):
        served[source] |= {model} - {"", source}
    authors = [
        f"{counted(count, 'story,stories')} by {source}"
        + (f" (served as {listed(sorted(served[source]))})" if served[source] else "")
        for source, count in Counter(story.source for story in stories).items()
    ]
    sentences = [
        f"Model-written and not validated: {listed(authors)}, accepted in the rating of "
        f"“{generation.test}”."
    ]
    if explicit := sum(story.is_explicit for story in stories):
        sentences.append(f"{counted(explicit, 'was,were')} rated an explicit faux pas.")
    if edited:
        sentences.append(f"{counted(edited, 'was,were')} edited after the rating.")
    return " ".join(sentences)
