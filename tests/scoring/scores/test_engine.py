import re
from collections import namedtuple
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from runs.models.schemes import Scheme, built_in_scheme, built_in_schemes
from scoring.scores.final import Reply
from scoring.scores.rules import Origin, Score
from scoring.scores.totals import Asked, Totaller

Answer = namedtuple("Answer", [*Asked._fields, "values"])
DOC = (Path(__file__).parents[3] / "docs/leads/schemes.md").read_text(encoding="utf-8")
EXAMPLES = [
    (section.split("`")[0], *row)
    for section in DOC.split("\n## Uncertainty")[0].split("### `")[1:]
    for row in re.findall(r"^\| (.+) \| (.+) \| (\d+) \| (\d+) \| (yes|no) \|$", section, re.M)
]


def answers_from(scheme, notation):
    names = [criterion.name for criterion in scheme.criteria]
    answers = []
    for story, written in enumerate(notation.split(", ")):
        kind, _, digits = written.rpartition(" ")
        values = [None if digit == "-" else int(digit) for digit in digits]
        if "score" not in names:
            answers.append(
                Answer(story, kind, "", "open", {}, dict(zip(names, values, strict=True)))
            )
            continue
        roles = scheme.roles or [""] * len(values)
        answers += [
            Answer(story, kind, role, "open", {}, {"score": value})
            for role, value in zip(roles, values, strict=True)
        ]
    return answers


def by_scale(scheme, answers, **options):
    asked = {item: Asked(*answer[:-1]) for item, answer in enumerate(answers)}
    replies = [
        Reply(item, 0, "", "", {name: Score(v, Origin.SINGLE) for name, v in answer.values.items()})
        for item, answer in enumerate(answers)
    ]
    totals = Totaller(scheme, asked, **options).totals(replies)
    return {total.scale: (total.points, total.maximum, total.complete) for total in totals}


def test_the_docs_work_an_example_for_every_scheme():
    assert {example[0] for example in EXAMPLES} == set(built_in_schemes())


@pytest.mark.parametrize(("name", "scores", "scale", "points", "maximum", "complete"), EXAMPLES)
def test_worked_example_of_the_docs(name, scores, scale, points, maximum, complete):
    scheme = built_in_scheme(name)
    found = by_scale(scheme, answers_from(scheme, scores))[scale]
    assert found == (int(points), int(maximum), complete == "yes")


def test_the_docs_own_scheme_is_valid_and_counts_as_it_says():
    scheme = Scheme.model_validate(yaml.safe_load(DOC.split("```yaml")[1].split("```")[0]))
    found = by_scale(scheme, answers_from(scheme, "2, 0, 0, 1"))
    assert found == {"total": (3, 8, True), "literal": (2, 4, True)}


def test_markers_are_counted_ungated_in_the_scored_questions_of_faux_pas_stories():
    scheme = built_in_scheme("faux-pas")
    answers = answers_from(scheme, "faux pas 01111111, control 11111111")
    hedged = [answer._replace(values={**answer.values, "uncertainty": 1}) for answer in answers]
    found = by_scale(scheme, hedged)
    assert (found["total"], found["uncertainty"]) == ((0, 6, True), (6, 6, True))


def test_a_failed_control_question_can_take_its_story_out_of_total_and_maximum():
    scheme = built_in_scheme("faux-pas")
    answers = answers_from(scheme, "faux pas 11111110, faux pas 11101111")
    found = by_scale(scheme, answers, drop_failed_controls=True)
    assert (found["total"], found["control questions"]) == ((5, 6, True), (3, 4, True))
    unknown = answers_from(scheme, "faux pas 1111111-")
    assert by_scale(scheme, unknown, drop_failed_controls=True)["total"] == (6, 6, False)


def test_each_tag_value_gets_a_passing_rate():
    answers = [
        Answer(story, "", "", "open", {"order": order}, {"score": value})
        for story, (order, value) in enumerate([("first", 1), ("first", 1), ("second", 0)])
    ]
    found = by_scale(built_in_scheme("correct"), answers)
    assert (found["order: first"], found["order: second"]) == ((2, 2, True), (0, 1, True))


@st.composite
def sittings(draw):
    scheme = draw(st.sampled_from(list(built_in_schemes().values())))
    answers = []
    for story in range(draw(st.integers(1, 3))):
        kind = draw(st.sampled_from(scheme.kinds or [""]))
        for role in scheme.roles or [""]:
            values = {
                c.name: draw(st.sampled_from([*c.values, *c.values, None])) for c in scheme.criteria
            }
            answers.append(Answer(story, kind, role, "open", {"half": str(story % 2)}, values))
    return scheme, answers, {"drop_failed_controls": draw(st.booleans())}


@given(sittings(), st.randoms(use_true_random=False))
def test_totals_do_not_depend_on_row_order_and_never_exceed_the_maximum(sitting, chance):
    scheme, answers, options = sitting
    found = by_scale(scheme, answers, **options)
    assert by_scale(scheme, chance.sample(answers, len(answers)), **options) == found
    assert all(0 <= points <= maximum for points, maximum, _ in found.values())


@given(sittings())
def test_a_total_is_complete_only_if_no_missing_score_could_change_it(sitting):
    scheme, answers, options = sitting
    complete = {k: v for k, v in by_scale(scheme, answers, **options).items() if v[2]}
    for end in (0, -1):
        fill = {criterion.name: criterion.values[end] for criterion in scheme.criteria}
        filled = [
            a._replace(values={k: fill[k] if v is None else v for k, v in a.values.items()})
            for a in answers
        ]
        assert complete.items() <= by_scale(scheme, filled, **options).items()
