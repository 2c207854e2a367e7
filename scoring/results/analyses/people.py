"""Each model against people: whether it differs, whether it is as good, and how far that holds."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from scoring.results.analyses.cohorts import (
    AFTER_HOLM,
    Cohort,
    Conclusion,
    against_people,
    left_out,
    verdicts,
)
from scoring.results.blocks import NONE, Cell, ShownTable, fixed, interval, short
from scoring.results.designs import Design
from scoring.results.estimates import (
    ACROSS_STORIES,
    ONLY_THESE_STORIES,
    Datum,
    Statistic,
    across_stories_table,
    adjust,
    holm_note,
    story_test,
    why_undefined,
)
from tomlab.errors import InputError
from tomlab.stats.apa import bounded, degrees, listed
from tomlab.stats.comparisons import doubt_about_normality
from tomlab.stats.descriptives import Undefined, describe, variance
from tomlab.stats.effects import cohens_d, equivalence, rank_biserial
from tomlab.stats.parametric import TTest, one_case_t, paired_t, welch_t
from tomlab.stats.ranks import mann_whitney

_Pair = tuple[Cohort, Cohort]
_MANY_REPETITIONS = 0.75  # for each person

_REASONS = {
    "welch_t": "Welch’s t test, with Cohen’s d, was used for {}, where Shapiro-Wilk found no "
    "departure from normality in any group, or where a model’s repetitions were many and varied "
    "less than the people, which misleads a rank test.",
    "mann_whitney": "The Mann-Whitney test, with the rank-biserial r, was used for {}, where a "
    "group’s totals were not normal, did not vary or were too few to tell.",
    "one_case_t": "Crawford and Howell’s one-case t test, with d in the people’s SDs, was used for "
    "a model with one observation, such as its repetitions at temperature 0. It asks whether a "
    "person could have that score, not whether it is the people’s mean.",
}
_UNIT = (
    "The unit of analysis is one person or one repetition of a model, in percent of the maximum."
)


def pairs_of(tests: Sequence[list[Cohort]]) -> list[_Pair]:
    if pairs := [pair for cohorts in tests for pair in against_people(cohorts)]:
        return pairs
    raise InputError(
        "This needs complete sittings of a model and of at least two people. Say under Responses "
        "whether each source is a model or people."
    )


def _estimate(method: str, pair: _Pair, data: list[Datum] | None = None) -> Statistic:
    model, people = pair
    if data is None:
        sides = zip("xy", pair, strict=True)
        data = [Datum(side, k, "", v) for side, one in sides for k, v in one.percents.items()]
    return Statistic(model.test, method, model.name, people.name, data, model.by)


def _totals(pair: _Pair) -> tuple[list[float], list[float]]:
    return sorted(pair[0].percents.values()), sorted(pair[1].percents.values())


def _t_test(pair: _Pair) -> TTest | Undefined:
    x, y = _totals(pair)
    return one_case_t(x, y) if len(x) == 1 else welch_t(x, y)


def differences(tests: Sequence[list[Cohort]], design: Design) -> Conclusion:
    pairs = pairs_of(tests)
    skewed = {
        cohort.test
        for cohort in {cohort for pair in pairs for cohort in pair if len(cohort.units) > 1}
        if doubt_about_normality({cohort.name: list(cohort.percents.values())})
    }
    totals = [_difference(pair, by_rank=pair[0].test in skewed) for pair in pairs]
    stories = []
    for model, people in pairs:
        data, result = story_test(model.stories, people.stories)
        stories.append(_estimate(ACROSS_STORIES, (model, people), data).of(result))
    adjust(totals)
    adjust(stories)
    used: dict[str, dict[str, None]] = defaultdict(dict)
    for one in totals:
        used[one.method][f"“{one.test}”"] = None
    reasons = " ".join(
        reason.format(listed(list(used[method])))
        for method, reason in _REASONS.items()
        if method in used
    )
    return Conclusion(
        f"Each model was compared with people on each test. {_UNIT} {reasons} Tests are "
        f"two-sided, with Holm’s correction over all models and tests. {ONLY_THESE_STORIES}",
        [*verdicts(map(_direction, totals), AFTER_HOLM, among=tests), *_held(totals, stories)],
        [
            _difference_table(pairs, totals),
            across_stories_table(
                "Each model against people, across stories", stories, heads=["Test", "Model"]
            ),
        ],
        totals + stories,
        [
            *left_out(tests, set(chain(*pairs))),
            *why_undefined(totals, "test"),
            *why_undefined(stories, "test across stories"),
        ],
    )


def _difference(pair: _Pair, *, by_rank: bool) -> Statistic:
    x, y = _totals(pair)
    # Against so many repetitions that hardly vary, it would reject up to one true null in four.
    if len(x) >= _MANY_REPETITIONS * len(y) and len(x) > 1 and variance(x) < variance(y):
        by_rank = False
    method = "one_case_t" if len(x) == 1 else "mann_whitney" if by_rank else "welch_t"
    result = mann_whitney(x, y) if method == "mann_whitney" else _t_test(pair)
    if isinstance(result, Undefined):
        return _estimate(method, pair).of(result)
    size = (
        cohens_d(result, one_case=len(x) == 1) if isinstance(result, TTest) else rank_biserial(x, y)
    )
    return _estimate(method, pair).of(
        result, effect=size.value, effect_low=size.low, effect_high=size.high
    )


def _direction(one: Statistic) -> tuple[str, str, str]:
    verdict = f"did not differ significantly from {one.y}"
    if one.undefined:
        verdict = f"could not be tested against {one.y}"
    elif one.is_significant():
        side = one.figures.get("effect") or one.figures["difference"]
        verdict = f"scored significantly {'above' if side > 0 else 'below'} {one.y}"
    elif one.method == "one_case_t":
        verdict = f"was, as one case, not significantly outside the distribution of {one.y}"
    return one.x, verdict, one.test


def _held(totals: list[Statistic], stories: list[Statistic]) -> list[str]:
    found = [one for one in stories if one.is_significant()]
    sentences = verdicts(map(_direction, found), "Across stories")
    if not found and any(one.figures for one in stories):
        sentences = ["Across stories, no difference was significant."]
    if any(
        a.is_significant() and not b.is_significant() for a, b in zip(totals, stories, strict=True)
    ):
        which = "other significant" if found else "significant"
        sentences.append(f"The {which} differences in totals were shown for these stories only.")
    return [" ".join(sentences)] if sentences else []


def _difference_table(pairs: list[_Pair], totals: list[Statistic]) -> ShownTable:
    def mean(cohort: Cohort) -> Cell:
        s = describe(cohort.percents.values())
        spread = "" if s.sd is None else f" ({fixed(s.sd, 1)})"
        return Cell(f"{fixed(s.mean, 1)}{spread}", f"n = {s.n:,}")

    rows = []
    for pair, one in zip(pairs, totals, strict=True):
        f, statistic, effect = one.figures, Cell(NONE), Cell(NONE)
        if "u" in f:
            statistic = Cell(f"U = {degrees(f['u'])}")
            ends = f"[{bounded(f['effect_low'])}, {bounded(f['effect_high'])}]"
            effect = Cell(f"r = {bounded(f['effect'])}", ends)
        elif "t" in f:
            statistic = Cell(f"t = {fixed(f['t'])}", f"df = {degrees(f['df'])}")
            effect = Cell(f"d = {fixed(f['effect'])}", interval(f["effect_low"], f["effect_high"]))
        names = Cell(one.test), Cell(one.x, f"against {one.y}")
        rows.append([*names, *map(mean, pair), statistic, effect, one.p_cell("p"), one.p_cell()])
    note = (
        "Means (SD) are in percent of the maximum. An effect above 0 means that the model scored "
        f"higher; its 95% interval is not adjusted. {holm_note(totals)}"
    )
    columns = ["Test", "Model", "Its mean", "People’s", "Statistic", "Effect", "p", "Holm’s p"]
    return ShownTable("Each model against people", columns, rows, note, left=2)


def require_margin(design: Design) -> float:
    if not design.margin:
        raise InputError(
            "Give the margin: the largest difference, in percentage points, that would not matter."
        )
    return design.margin


def equivalences(tests: Sequence[list[Cohort]], design: Design) -> Conclusion:
    pairs, margin = pairs_of(tests), require_margin(design)
    totals = [_equivalence(pair, margin) for pair in pairs]
    stories = []
    for pair in pairs:
        data, result = story_test(pair[0].stories, pair[1].stories)
        estimate = _estimate(f"equivalence_{ACROSS_STORIES}", pair, data)
        stories.append(estimate.of(equivalence(result, margin)))
    for family in (totals, stories):
        adjust(family)
        adjust(family, "p_lower")
    return Conclusion(
        "Equivalence with people was tested by two one-sided t tests, within "
        f"±{short(margin)} percentage points. They are Welch’s; one-sample tests of the people "
        "against the score of a model that always answers alike, as at temperature 0; and one-case "
        f"tests for any other single observation. {_UNIT} A "
        "model is non-inferior (not worse) if only the test against the lower margin is "
        f"significant. Holm’s correction covers all models and tests. {ONLY_THESE_STORIES}",
        [
            *verdicts(
                ((e.x, f"was {_standing(e)} {e.y}", e.test) for e in totals),
                AFTER_HOLM,
                among=tests,
            ),
            *verdicts(
                ((e.x, f"was {_standing(e)} {e.y}", e.test) for e in stories),
                "Across stories",
                among=tests,
            ),
        ],
        [
            _equivalence_table("Equivalence with people", totals),
            _equivalence_table("Equivalence with people, across stories", stories),
        ],
        totals + stories,
        [
            *left_out(tests, set(chain(*pairs))),
            *why_undefined(totals, "test"),
            *why_undefined(stories, "test across stories"),
        ],
    )


def _equivalence(pair: _Pair, margin: float) -> Statistic:
    """A one-case test's error is at least the people's SD, so no sample could show equivalence."""
    if not pair[0].is_fixed:
        return _estimate("equivalence", pair).of(equivalence(_t_test(pair), margin))
    x, y = _totals(pair)
    test = paired_t(x * len(y), y)
    if isinstance(test, Undefined):
        test = Undefined("All the people have the same total.")
    return _estimate("equivalence_of_fixed", pair).of(equivalence(test, margin))


def _standing(one: Statistic) -> str:
    if one.is_significant():
        return "equivalent to"
    return "non-inferior to" if one.is_significant("p_lower") else "not shown to be as good as"


def _equivalence_table(title: str, family: list[Statistic]) -> ShownTable:
    rows = [
        [
            *(Cell(e.test), Cell(e.x, f"against {e.y}"), e.cell("difference"), e.t_cell()),
            *(e.p_cell("p"), e.p_cell(), e.p_cell("p_lower_holm")),
        ]
        for e in family
    ]
    note = (
        "The model less the people, in percentage points, with the 90% interval. t and p are those "
        "of the weaker one-sided test. “Not worse” is Holm’s p of non-inferiority, against the "
        f"lower margin. {holm_note(family)}"
    )
    columns = ["Test", "Model", "Difference", "t", "p", "Holm’s p", "Not worse"]
    return ShownTable(title, columns, rows, note, left=2)
