"""Mixed-effects logistic regression: outcome ~ condition + (1 | group), as lme4's glmer fits it."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from tomlab.errors import InputError
from tomlab.stats.descriptives import Z_95, in_natural_order, is_missing

INTERCEPT = "(Intercept)"
MOST_CONDITIONS = 100
MOST_QUADRATURE_POINTS = 100

_USUAL_REFERENCES = ("original", "control", "baseline")
_FEW_GROUPS = 5
_ROUGH_LAPLACE_SD = 4

# (group, condition, outcome) -> how often
_Tally = Counter[tuple[str, str, int]]


@dataclass(frozen=True)
class Condition:
    name: str
    n: int
    successes: int


@dataclass(frozen=True)
class Term:
    """A log odds ratio against the reference, or for the intercept the reference's log-odds."""

    name: str
    estimate: float | None = None
    se: float | None = None
    z: float | None = None
    p: float | None = None
    odds_ratio: float | None = None
    odds_ratio_low: float | None = None
    odds_ratio_high: float | None = None
    undefined: str = ""


@dataclass(frozen=True)
class LikelihoodRatio:
    """The test of all conditions together, against a model without them."""

    chi_squared: float
    df: int
    p: float


@dataclass(frozen=True)
class MixedModel:
    """Where there is no fit, `undefined` says why and only the counts are filled in."""

    reference: str
    conditions: list[Condition]
    n: int
    groups: int
    quadrature_points: int
    terms: list[Term] = field(default_factory=list)
    random_sd: float | None = None
    log_likelihood: float | None = None
    condition_test: LikelihoodRatio | None = None
    singular: bool = False
    warnings: list[str] = field(default_factory=list)
    undefined: str = ""


def fit_mixed_model(
    outcomes: Iterable[float | None],
    conditions: Iterable[str],
    groups: Iterable[Hashable],
    *,
    reference: str | None = None,
    quadrature_points: int = 1,
    group_name: str = "story",
) -> MixedModel:
    """Fit outcomes of 0 or 1, leaving out missing ones. One quadrature point is Laplace.

    The reference defaults to a condition named original, control or baseline, or else the first.
    """
    tally: _Tally = Counter()
    for outcome, condition, group in zip(outcomes, conditions, groups, strict=True):
        if outcome in (0, 1):
            tally[str(group), condition, int(outcome == 1)] += 1
        elif not is_missing(outcome):
            raise InputError(f"The outcome must be 0 or 1, but one is {outcome:g}.")
    if not 1 <= quadrature_points <= MOST_QUADRATURE_POINTS:
        raise InputError(f"Choose from 1 to {MOST_QUADRATURE_POINTS} quadrature points.")
    counted = _conditions(tally, reference)
    model = MixedModel(
        reference=counted[0].name if counted else "",
        conditions=counted,
        n=tally.total(),
        groups=len({group for group, _, _ in tally}),
        quadrature_points=quadrature_points,
    )
    # A separated condition's best log-odds is infinite, where it tells nothing about the others.
    usable = [condition.name for condition in counted if not _separation(condition)]
    tally = Counter({key: count for key, count in tally.items() if key[1] in usable})
    problem = _obstacle(model, usable, tally, group_name)
    return replace(model, undefined=problem) if problem else _fit(model, usable, tally, group_name)


def _conditions(tally: _Tally, reference: str | None) -> list[Condition]:
    """Their counts, the reference first."""
    totals: Counter[tuple[str, int]] = Counter()
    for (_, condition, outcome), count in tally.items():
        totals[condition, outcome] += count
    names = in_natural_order({condition for condition, _ in totals})
    if len(names) > MOST_CONDITIONS:
        raise InputError(
            f"There are {len(names):,} conditions, and the model takes at most {MOST_CONDITIONS}. "
            "Check that condition and group are not swapped."
        )
    wanted = _USUAL_REFERENCES if reference is None else (reference.strip().casefold(),)
    matches = [name for word in wanted for name in names if name.casefold() == word]
    if reference is not None and not matches:
        raise InputError(
            f'There is no condition "{reference}" to use as the reference. The conditions are '
            f"{', '.join(names)}."
        )
    first = reference if reference in names else next(iter(matches), None)
    names.sort(key=lambda name: name != first)
    return [Condition(name, totals[name, 0] + totals[name, 1], totals[name, 1]) for name in names]


def _separation(condition: Condition) -> str:
    if 0 < condition.successes < condition.n:
        return ""
    return (
        f'Every outcome in "{condition.name}" is {int(condition.successes > 0)} (complete '
        "separation), so its odds have no finite estimate. Report its count instead: "
        f"{condition.successes:,} of {condition.n:,}."
    )


def _obstacle(model: MixedModel, usable: list[str], tally: _Tally, group_name: str) -> str:
    if len(model.conditions) < 2:
        return "The model needs outcomes in at least two conditions."
    if len(usable) < 2:
        return " ".join(filter(None, map(_separation, model.conditions)))
    if model.reference not in usable:
        return f"{_separation(model.conditions[0])} Choose another reference to compare the rest."
    if len({group for group, _, _ in tally}) < 2:
        return f"A random intercept needs more than one {group_name}."
    if _is_separated_within_groups(tally):
        return (
            f"The {group_name} and the condition together predict every outcome without error "
            "(separation), so the effects have no finite estimate. This happens when repetitions "
            f"never differ, or each {group_name} has a single outcome. Report the counts instead."
        )
    return ""


def _is_separated_within_groups(tally: _Tally) -> bool:
    """Whether the conditions can be ranked so that no group fails an easier one than it passes."""
    passed: dict[str, set[str]] = {}
    for group, condition, outcome in tally:
        if outcome:
            passed.setdefault(group, set()).add(condition)
    easier: dict[str, set[str]] = {}
    for group, condition, outcome in tally:
        if not outcome:
            easier.setdefault(condition, set()).update(passed.get(group, ()))
    try:
        TopologicalSorter(easier).prepare()
    except CycleError:
        return False
    return True


def _fit(model: MixedModel, usable: list[str], tally: _Tally, group_name: str) -> MixedModel:
    from scipy.special import chdtrc

    from tomlab.stats.likelihood import maximise

    groups = sorted({group for group, _, _ in tally})
    successes = [[tally[group, name, 1] for name in usable] for group in groups]
    trials = [[tally[g, name, 0] + tally[g, name, 1] for name in usable] for g in groups]
    fit = maximise(successes, trials, model.quadrature_points)
    if fit is None:
        return replace(
            model,
            undefined="The fit does not converge: these outcomes vary too little within each "
            f"{group_name} to pin the effects down. Report the counts instead.",
        )
    terms = [_term(INTERCEPT, fit.log_odds[0], fit.covariance[0][0])]
    for condition in model.conditions[1:]:
        if condition.name not in usable:
            terms.append(Term(condition.name, undefined=_separation(condition)))
            continue
        i = usable.index(condition.name)
        variance = fit.covariance[i][i] + fit.covariance[0][0] - 2 * fit.covariance[0][i]
        terms.append(_term(condition.name, fit.log_odds[i] - fit.log_odds[0], variance))
    test = None
    pooled = [[[sum(row)] for row in counts] for counts in (successes, trials)]
    null = maximise(pooled[0], pooled[1], model.quadrature_points)
    if null and len(usable) == len(model.conditions):
        gain, df = max(2 * (fit.log_likelihood - null.log_likelihood), 0), len(usable) - 1
        test = LikelihoodRatio(gain, df, float(chdtrc(df, gain)))
    return replace(
        model,
        terms=terms,
        random_sd=fit.sd,
        log_likelihood=fit.log_likelihood,
        condition_test=test,
        singular=not fit.sd,
        warnings=_warnings(model, fit.sd, group_name),
    )


def _term(name: str, estimate: float, variance: float) -> Term:
    from scipy.special import ndtr

    se = math.sqrt(variance)
    z = estimate / se
    # The cap only keeps a useless interval's end from overflowing.
    ratio, low, high = (math.exp(min(estimate + side * Z_95 * se, 700)) for side in (0, -1, 1))
    return Term(name, estimate, se, z, float(2 * ndtr(-abs(z))), ratio, low, high)


def _warnings(model: MixedModel, sd: float, group_name: str) -> list[str]:
    warnings = []
    if not sd:
        warnings.append(
            f"Singular fit: outcomes differ by {group_name} no more than chance would make them, "
            "so the random intercept's SD is estimated as 0. The estimates are those of an "
            "ordinary logistic regression; say so when you report them."
        )
    if model.groups < _FEW_GROUPS:
        warnings.append(
            f"The {group_name} has only {model.groups} levels, too few to estimate their SD well."
        )
    if sd > _ROUGH_LAPLACE_SD and model.quadrature_points == 1:
        warnings.append(
            f"Outcomes differ so much by {group_name} that the Laplace approximation may be far "
            "off. Fit again with 25 quadrature points."
        )
    return warnings
