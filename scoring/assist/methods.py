"""The methods paragraph on key matching and highlighting. It says only what the records show."""

from collections.abc import Iterator

from django.db.models import Min, Q

from runs.definitions.models import latest_manuals
from runs.models import Manual, Test
from scoring.agreement.methods import rating_sentences
from scoring.assist.auditing import Audit, audits_of
from scoring.assist.markers import has_markers
from scoring.assist.matching import Mode, matching_of
from scoring.assist.models import Highlighting
from scoring.assist.reading.keys import SHORT_KEY
from scoring.assist.reading.words import words_of
from scoring.rating.judging import Origin
from scoring.rating.models import Assignment
from scoring.results.scores import ScoredResponse, scored_responses
from tomlab.web.tags import counted

_HOW = {
    Mode.STRICT.value: (
        "A response was right if it equalled the key or a listed alternative (or the key's letter, "
        "in multiple choice), ignoring case, spacing, enclosing quotes and final punctuation, and "
        "otherwise wrong."
    ),
    Mode.TOLERANT.value: (
        "Fixed rules accepted the key in plain variations of wording, scored another of a closed "
        "question's answers as wrong, and left hedged, unclear and all other responses to raters."
    ),
}


def scoring_sentences(test: Test) -> list[str]:
    """What the key scored, then what the raters did."""
    main, mode = test.scheme.main_criterion.name, matching_of(test).mode
    scored = scored_responses(test) if mode != Mode.OFF else []
    written = [response for response in scored if response.scores and response.text.strip()]
    matched = [response for response in written if response.scores[main].origin == Origin.MATCHED]
    of_key = _matching(test, mode, matched, len(written)) if matched else []
    of_key += _markers_alone(written, main)
    if matched and len(matched) == len(written) and not test.cards.exists():
        return of_key  # no rating is to come
    return [*of_key, *rating_sentences(test), *_highlighting(test)]


def _matching(test: Test, mode: str, matched: list[ScoredResponse], written: int) -> list[str]:
    sentences = [
        f"Of {counted(written, 'response')} with text, {len(matched):,} took their score from "
        f"automatic {mode} matching to the key, not from a rater.",
        _HOW[mode],
    ]
    if mode == Mode.STRICT and _has_long_open_key(test):
        sentences.append(
            f"No response was scored wrong for missing an open key of over {SHORT_KEY} words."
        )
    if any(len(response.scores) > 1 for response in matched):
        sentences.append(
            "Where uncertainty markers were rated, only responses that gave an answer and added "
            "nothing of their own were matched; these counted as free of markers."
        )
    sentences += _revised_keys(test, {response.wording.pk for response in matched})
    audits = audits_of(test)
    sentences += (sentence for audit in audits for sentence in _audit(audit, mode))
    if not any(audit.mode == mode for audit in audits):
        sentences.append(f"No rater audited the {mode} matching.")
    if test.cards.exists():
        sentences.append(
            "Matched scores are no part of κ, which describes only the answers that raters scored."
        )
    return sentences


def _has_long_open_key(test: Test) -> bool:
    manuals = latest_manuals(wording__question__story__test=test, wording__question__type="open")
    return any(len(words_of(manual.key)) > SHORT_KEY for manual in manuals.values())


def _markers_alone(written: list[ScoredResponse], main: str) -> list[str]:
    count = sum(
        response.scores[main].origin != Origin.MATCHED
        and any(score.origin == Origin.MATCHED for score in response.scores.values())
        for response in written
    )
    sentence = (
        f"{counted(count, 'response')} with a score from a file counted as free of uncertainty "
        "markers without a rater, since automatic matching found a plain answer and nothing else."
    )
    return [sentence] if count else []


def _revised_keys(test: Test, wordings: set[int]) -> Iterator[str]:
    began = test.runs.aggregate(first=Min("created_at"))["first"]
    manuals = Manual.objects.filter(wording__question__story__test=test).order_by("revision")
    last: dict[int, Manual] = {}
    revised = set()
    for manual in manuals.select_related("wording"):
        before, last[manual.wording_id] = last.get(manual.wording_id, manual), manual
        is_changed = (before.key, before.alternatives) != (manual.key, manual.alternatives)
        if is_changed and manual.created_at > began and manual.wording_id in wordings:
            revised.add(manual.wording.question_id)
    if revised:
        yield (
            f"For {counted(len(revised), 'question')}, the key was revised after collection had "
            "begun; matching used the latest."
        )


def _audit(audit: Audit, mode: str) -> Iterator[str]:
    earlier = "" if audit.mode == mode else f" under {audit.mode} matching, which was used earlier"
    if share := audit.share:
        yield (
            f"As an audit{earlier}, raters scored a random sample of matched answers among their "
            f"other cards, without the matcher's score, and agreed with it on {share.hits:,} of "
            f"{share.n:,} ({share.value:.1%}, 95% CI [{share.low:.1%}, {share.high:.1%}]); "
            "these answers took the raters' score."
        )
    if audit.rekeyed:
        yield f"For {audit.rekeyed:,} of the audited answers, the key has since been revised."
    if audit.waiting:
        yield f"The audit{earlier} is not finished for {counted(audit.waiting, 'answer')}."


def _highlighting(test: Test) -> list[str]:
    during = Q()
    for time in Highlighting.objects.filter(study=test.study_id) if has_markers(test) else ():
        until = Q(submissions__at__lte=time.ended_at) if time.ended_at else Q()
        during |= Q(submissions__at__gte=time.began_at) & until
    if not during:
        return []
    rated = Assignment.objects.filter(during & Q(submissions__action="rate"), card__test=test)
    if cards := rated.values("card").distinct().count():
        return [
            f"While {counted(cards, 'card')} {'was' if cards == 1 else 'were'} rated, words from "
            "a list of uncertainty markers were highlighted for all raters alike, which can raise "
            "their agreement on that criterion."
        ]
    return []
