"""Compare groups by every test that applies, and propose the one to report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from tomlab.errors import InputError
from tomlab.stats import anova, ranks, t_tests
from tomlab.stats.anova import Anova, Effect, GamesHowell
from tomlab.stats.apa import listed
from tomlab.stats.assumptions import ShapiroWilk, levene, residuals, shapiro_wilk
from tomlab.stats.corrections import holm
from tomlab.stats.descriptives import Summary, describe, differences, is_constant, is_missing
from tomlab.stats.kolmogorov import KolmogorovSmirnov, kolmogorov_smirnov
from tomlab.stats.ordering import natural_key
from tomlab.stats.proposing import TEST_NAMES, Proposal, propose_paired_test, propose_test
from tomlab.stats.ranks import KruskalWallis, MannWhitney, Wilcoxon
from tomlab.stats.t_tests import TTest
from tomlab.stats.undefined import Undefined

MOST_GROUPS = 40

PairResult = TTest | Wilcoxon | MannWhitney | KolmogorovSmirnov | GamesHowell | Undefined
OverallResult = list[Effect] | Anova | KruskalWallis | Undefined

_ARBITRARY_PAIRS = (
    "Repetitions are paired by their number, but repetition 3 of one group has nothing in common "
    "with repetition 3 of another: numbered differently, they would give another result. The "
    "Mann-Whitney test does not depend on the numbering."
)


@dataclass(frozen=True)
class Observation:
    """One unit of analysis: its value, its level of each factor, and what it is paired by."""

    value: float | None
    levels: tuple[str, ...]
    pair: str | None = None


@dataclass(frozen=True)
class Group:
    name: str
    levels: tuple[str, ...]
    summary: Summary
    shapiro_wilk: ShapiroWilk | Undefined


@dataclass(frozen=True)
class Pair:
    """The tests of x - y by their keys, and each one's p after Holm's correction over all pairs."""

    x: str
    y: str
    tests: dict[str, PairResult]
    p_holm: dict[str, float]


@dataclass(frozen=True)
class Comparison:
    """`overall` holds the tests of all groups at once, by their keys in TEST_NAMES."""

    outcome: str
    factors: tuple[str, ...]
    groups: list[Group]
    missing: int
    shapiro_wilk_residuals: ShapiroWilk | Undefined
    levene: Anova | Undefined
    levene_mean: Anova | Undefined
    overall: dict[str, OverallResult]
    pairs: list[Pair]
    proposal: Proposal
    warnings: list[str]

    @property
    def tests(self) -> list[str]:
        """The keys of the tests that a lead may choose for this design."""
        made = {*self.overall, *(test for pair in self.pairs for test in pair.tests)}
        return [test for test in TEST_NAMES if test in made]


@dataclass(frozen=True)
class _Sample:
    levels: tuple[str, ...]
    values: list[float]
    by_pair: dict[str, float]


def compare(
    observations: Iterable[Observation],
    *,
    factors: Sequence[str],
    outcome: str = "score",
    arbitrary_pairs: bool = False,
) -> Comparison:
    """A group is one combination of levels, named like "GPT-4/de". Missing values are left out.

    Paired tests are added when observations have a `pair`. Set `arbitrary_pairs` when that is only
    a repetition's number: the comparison then warns, and uses the pairs only for a rank test.
    """
    given = list(observations)
    samples = _samples(given)
    values = {name: sample.values for name, sample in samples.items()}
    paired = any(sample.by_pair for sample in samples.values())
    overall = _overall_tests(samples, factors)
    if paired and not arbitrary_pairs and (matched := _paired_differences(samples)):
        proposal = propose_paired_test(matched)
    else:
        crossed = isinstance(overall.get("two_way_anova"), list)
        can_match = paired and bool(_paired_differences(samples))
        proposal = propose_test(values, crossed=crossed, paired=can_match)
    return Comparison(
        outcome=outcome,
        factors=tuple(factors),
        groups=[
            Group(name, sample.levels, describe(sample.values), shapiro_wilk(sample.values))
            for name, sample in samples.items()
        ],
        missing=sum(is_missing(observation.value) for observation in given),
        shapiro_wilk_residuals=shapiro_wilk(residuals(values.values())),
        levene=levene(values.values()),
        levene_mean=levene(values.values(), center="mean"),
        overall=overall,
        pairs=_pairs(samples, paired),
        proposal=proposal,
        warnings=_warnings(samples, paired, arbitrary_pairs),
    )


def _samples(observations: list[Observation]) -> dict[str, _Sample]:
    grouped: dict[tuple[str, ...], list[tuple[float, str | None]]] = defaultdict(list)
    for observation in observations:
        if observation.value is not None and not is_missing(observation.value):
            grouped[observation.levels].append((float(observation.value), observation.pair))
    if len(grouped) > MOST_GROUPS:
        raise InputError(
            f"These factors make {len(grouped):,} groups, and at most {MOST_GROUPS} can be "
            "compared at once. Choose factors with fewer levels."
        )
    names = Counter(map("/".join, grouped))
    samples = {}
    for levels in sorted(grouped, key=lambda levels: list(map(natural_key, levels))):
        # Model names hold slashes themselves, so two groups could end up with one name.
        name = "/".join(levels) if names["/".join(levels)] == 1 else " / ".join(levels)
        keys = Counter(pair for _, pair in grouped[levels] if pair is not None)
        if repeated := sorted(pair for pair, count in keys.items() if count > 1):
            raise InputError(
                f'The group {name} has more than one value for the pair "{repeated[0]}". Pair by '
                "something that occurs once in each group, or add the factor that tells them apart."
            )
        by_pair = {pair: value for value, pair in grouped[levels] if pair is not None}
        samples[name] = _Sample(levels, sorted(value for value, _ in grouped[levels]), by_pair)
    return samples


def _overall_tests(samples: dict[str, _Sample], factors: Sequence[str]) -> dict[str, OverallResult]:
    tests: dict[str, OverallResult] = {}
    if len(samples) < 2:
        return tests
    if len(factors) == 2:
        rows = [(value, *sample.levels) for sample in samples.values() for value in sample.values]
        values, first, second = zip(*rows, strict=True)
        names = (factors[0], factors[1])
        tests["two_way_anova"] = anova.two_way_anova(values, first, second, names=names)
        tests["two_way_anova_type_2"] = anova.two_way_anova(
            values, first, second, names=names, type=2
        )
    groups = [sample.values for sample in samples.values()]
    tests["one_way_anova"] = anova.one_way_anova(groups)
    tests["welch_anova"] = anova.welch_anova(groups)
    tests["kruskal_wallis"] = ranks.kruskal_wallis(groups)
    return tests


def _pairs(samples: dict[str, _Sample], paired: bool) -> list[Pair]:
    post_hoc = anova.games_howell({name: sample.values for name, sample in samples.items()})
    pairs = [
        Pair(x, y, {"games_howell": result, **_pair_tests(samples[x], samples[y], paired)}, {})
        for (x, y), result in post_hoc.items()
    ]
    for test in TEST_NAMES:
        raw = [getattr(pair.tests.get(test), "p", None) for pair in pairs]
        for pair, adjusted in zip(pairs, holm(raw), strict=True):
            if adjusted is not None:
                pair.p_holm[test] = adjusted
    return pairs


def _pair_tests(x: _Sample, y: _Sample, paired: bool) -> dict[str, PairResult]:
    tests: dict[str, PairResult] = {
        "student_t": t_tests.student_t(x.values, y.values),
        "welch_t": t_tests.welch_t(x.values, y.values),
        "mann_whitney": ranks.mann_whitney(x.values, y.values),
        "kolmogorov_smirnov": kolmogorov_smirnov(x.values, y.values),
    }
    if paired:
        tests["paired_t"] = t_tests.paired_t(*_matched(x, y))
        tests["wilcoxon"] = ranks.wilcoxon_signed_rank(*_matched(x, y))
    if len(x.values) == 1 < len(y.values):
        tests["one_case_t"] = t_tests.one_case_t(x.values[0], y.values)
    elif len(y.values) == 1 < len(x.values):
        tests["one_case_t"] = _reversed(t_tests.one_case_t(y.values[0], x.values))
    return tests


def _reversed(test: TTest | Undefined) -> TTest | Undefined:
    if isinstance(test, Undefined):
        return test
    return replace(
        test, difference=-test.difference, t=-test.t, d=-test.d, low=-test.high, high=-test.low
    )


def _matched(x: _Sample, y: _Sample) -> tuple[list[float], list[float]]:
    shared = sorted(x.by_pair.keys() & y.by_pair.keys())
    return [x.by_pair[key] for key in shared], [y.by_pair[key] for key in shared]


def _paired_differences(samples: dict[str, _Sample]) -> dict[str, list[float]]:
    found = {
        f"the differences between {x} and {y}": differences(*_matched(samples[x], samples[y]))
        for x, y in combinations(samples, 2)
    }
    return {name: sample for name, sample in found.items() if len(sample) > 1}


def _warnings(samples: dict[str, _Sample], paired: bool, arbitrary_pairs: bool) -> list[str]:
    warnings = []
    if flat := [n for n, s in samples.items() if len(s.values) > 1 and is_constant(s.values)]:
        warnings.append(
            f"All values in {listed(flat)} are the same. If they are repetitions of a model at "
            "temperature 0, they are one observation, not several: keep one and use the one-case "
            "test."
        )
    if paired and arbitrary_pairs:
        warnings.append(_ARBITRARY_PAIRS)
    elif paired:
        warnings.append("Only the paired t and Wilcoxon tests allow for the pairing.")
    if paired and any(
        not len(x.values) == len(y.values) == len(_matched(x, y)[0])
        for x, y in combinations(samples.values(), 2)
    ):
        warnings.append(
            "Some values have no partner in another group; paired tests leave them out."
        )
    return warnings
