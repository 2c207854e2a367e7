"""Mixed-effects logistic regression with random intercepts, as lme4's glmer fits it."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tomlab.errors import InputError
from tomlab.stats.descriptives import Z_95, in_natural_order, is_missing, t_95

if TYPE_CHECKING:
    from tomlab.stats.counts import Counts
    from tomlab.stats.likelihood import Fit

INTERCEPT = "(Intercept)"
MOST_CONDITIONS = 100
MOST_QUADRATURE_POINTS = 100

_USUAL_REFERENCES = ("original", "control", "baseline")
_AND_CONDITION = " and condition"
_FEW_GROUPS = 5
_ROUGH_LAPLACE_SD = 4
# Beyond it per group and condition, Laplace's approximation finds effects where there are none.
_ALL_OR_NONE_SD = 6
_MOST_TRIALS = 10**6
# All levels times those outside the largest factor. A fit of this size takes about a minute.
_MOST_CROSSINGS = 3_000_000


@dataclass(frozen=True)
class ConditionCount:
    name: str
    n: int
    successes: int


@dataclass(frozen=True)
class Term:
    """A log odds ratio against the reference, or for the intercept the reference's log-odds.

    `z` is the estimate over its SE. Where the model has `df`, it is tested as t.
    """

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
class WaldF:
    """The test of all conditions together, where they vary by group."""

    f: float
    df1: int
    df2: int
    p: float


@dataclass(frozen=True)
class Intercepts:
    """The random intercepts of one factor."""

    name: str
    levels: int
    sd: float | None = None


@dataclass(frozen=True)
class MixedModel:
    """Where there is no fit, `undefined` says why and only the counts are filled in.

    `groups` and `random_sd` are those of the first of `intercepts`.
    """

    reference: str
    conditions: list[ConditionCount]
    n: int
    groups: int
    quadrature_points: int
    intercepts: list[Intercepts] = field(default_factory=list)
    by_condition: bool = False  # whether the last of `intercepts` is per group and condition
    df: int | None = None
    terms: list[Term] = field(default_factory=list)
    random_sd: float | None = None
    log_likelihood: float | None = None
    condition_test: LikelihoodRatio | WaldF | None = None
    singular: bool = False
    warnings: list[str] = field(default_factory=list)
    undefined: str = ""


def fit_mixed_model(
    outcomes: Iterable[float | None],
    conditions: Iterable[str],
    groups: Iterable[Hashable],
    *,
    trials: Iterable[float | None] | None = None,
    crossed: Mapping[str, Iterable[Hashable]] | None = None,
    varying_effects: bool = False,
    reference: str | None = None,
    quadrature_points: int = 1,
    group_name: str = "story",
) -> MixedModel:
    """Fit outcomes of 0 or 1, or counts out of `trials`, leaving out missing ones.

    `crossed` names further factors with an intercept per level, such as the person.
    `varying_effects` lets the effects differ between groups: it adds an intercept per group and
    condition, and tests by t with groups - 1 degrees of freedom. One quadrature point is Laplace.
    The reference defaults to a condition named original, control or baseline, or else the first.
    """
    from tomlab.stats import counts as arrays

    names, given = [group_name, *(crossed or {})], list(outcomes)
    out_of = [1] * len(given) if trials is None else trials
    pairs = list(zip(given, out_of, strict=True))
    checked = {
        (outcome, n): _checked(outcome, n, trials is not None)
        for outcome, n in dict.fromkeys(pairs)
        if not is_missing(outcome) and (n != 0 or outcome != 0)
    }
    if not 1 <= quadrature_points <= MOST_QUADRATURE_POINTS:
        raise InputError(f"Choose from 1 to {MOST_QUADRATURE_POINTS} quadrature points.")
    if quadrature_points > 1 and (crossed or varying_effects):
        raise InputError("Quadrature works with one random intercept only, as in glmer.")
    scored = list(map(checked.get, pairs))
    factors = [
        [str(level) for level, own in zip(factor, scored, strict=True) if own]
        for factor in (conditions, groups, *(crossed or {}).values())
    ]
    rows, known = arrays.counts_of(list(filter(None, scored)), *factors), sorted(set(factors[0]))
    pooled = arrays.merged(rows[:, : arrays.LEVELS]).tolist()
    counted = _ordered([ConditionCount(known[at], n, won) for won, n, at in pooled], reference)
    # A separated condition's best log-odds is infinite, where it tells nothing about the others.
    usable = [condition.name for condition in counted if not _separation(condition)]
    rows[:, arrays.CONDITION] = arrays.places_in(usable, known)[rows[:, arrays.CONDITION]]
    rows = rows[rows[:, arrays.CONDITION] >= 0]
    counts = arrays.merged(rows)
    if by_condition := varying_effects and arrays.varies_within_groups(counts):
        names.append(group_name + _AND_CONDITION)
        counts = arrays.with_group_by_condition(counts)
    sizes = (counts[:, arrays.LEVELS :].max(axis=0, initial=-1) + 1).tolist()
    model = MixedModel(
        reference=counted[0].name if counted else "",
        conditions=counted,
        n=sum(condition.n for condition in counted),
        groups=len(set(factors[1])),
        quadrature_points=quadrature_points,
        intercepts=list(map(Intercepts, names, sizes)),
        by_condition=by_condition,
        df=max(sizes[0] - 1, 1) if varying_effects else None,
    )
    problem = _obstacle(model, usable, counts)
    if problem:
        return replace(model, undefined=problem)
    # As glmer has it for the rows that it is given, however they are merged here.
    return _fit(model, usable, counts, arrays.log_ways(rows))


def _checked(outcome: float | None, trials: float | None, is_count: bool) -> tuple[int, int]:
    if outcome not in (0, 1) and not is_count:
        raise InputError(f"The outcome must be 0 or 1, but one is {outcome:g}.")
    if outcome is None or trials is None or is_missing(trials):
        raise InputError(f"An outcome of {outcome:g} has no number of trials.")
    if outcome % 1 or trials % 1 or not 0 <= outcome <= trials <= _MOST_TRIALS:
        raise InputError(
            f"An outcome must be a whole number from 0 to its trials, which are {_MOST_TRIALS:,} "
            f"at most, but one is {outcome:g} of {trials:g}."
        )
    return int(outcome), int(trials)


def _ordered(conditions: list[ConditionCount], reference: str | None) -> list[ConditionCount]:
    """The reference first."""
    totals = {one.name: one for one in conditions}
    names = in_natural_order(totals)
    if len(names) > MOST_CONDITIONS:
        raise InputError(
            f"There are {len(names):,} conditions, and the model takes at most {MOST_CONDITIONS}. "
            "Check that condition and group are not swapped."
        )
    first = reference_among(names, reference) if names or reference else None
    names.sort(key=lambda name: name != first)
    return [totals[name] for name in names]


def reference_among(conditions: Iterable[str], reference: str | None) -> str:
    """The one that is asked for, in any case; or one with a usual name; or the first."""
    names = in_natural_order(conditions)
    wanted = _USUAL_REFERENCES if reference is None else (reference.strip().casefold(),)
    matches = [name for word in wanted for name in names if name.casefold() == word]
    if reference is not None and not matches:
        raise InputError(
            f'There is no condition "{reference}" to use as the reference. The conditions are '
            f"{', '.join(names)}."
        )
    return reference if reference is not None and reference in names else (matches or names)[0]


def _separation(condition: ConditionCount) -> str:
    if 0 < condition.successes < condition.n:
        return ""
    return (
        f'Every outcome in "{condition.name}" is {int(condition.successes > 0)} (complete '
        "separation), so its odds have no finite estimate. Report its count instead: "
        f"{condition.successes:,} of {condition.n:,}."
    )


def _obstacle(model: MixedModel, usable: list[str], counts: "Counts") -> str:
    from tomlab.stats.counts import is_separated_within_levels

    if len(model.conditions) < 2:
        return "The model needs outcomes in at least two conditions."
    if len(usable) < 2:
        return " ".join(filter(None, map(_separation, model.conditions)))
    if model.reference not in usable:
        return f"{_separation(model.conditions[0])} Choose another reference to compare the rest."
    for at, factor in enumerate(model.intercepts):
        if factor.levels < 2:
            return f"A random intercept needs more than one {factor.name}."
        if is_separated_within_levels(counts, at):
            name = factor.name.removesuffix(_AND_CONDITION)
            return (
                f"The {name} and the condition together predict every outcome without error "
                "(separation), so the effects have no finite estimate. This happens when "
                f"repetitions never differ, or each {name} has a single outcome. Report the counts "
                "instead."
            )
    sizes = [factor.levels for factor in model.intercepts]
    if sum(sizes) * (sum(sizes) - max(sizes)) > _MOST_CROSSINGS:
        found = ", ".join(f"{one.levels:,} of {one.name}" for one in model.intercepts)
        return f"There are too many levels to cross: {found}. Compare fewer conditions at a time."
    return ""


def _fit(model: MixedModel, usable: list[str], counts: "Counts", ways: float) -> MixedModel:
    from tomlab.stats.likelihood import maximise

    places = {name: at for at, name in enumerate(usable)}
    fit = maximise(counts, model.quadrature_points)
    if fit is None or (model.by_condition and fit.sds[-1] > _ALL_OR_NONE_SD):
        verdict = "does not converge" if fit is None else "cannot be trusted"
        return replace(
            model,
            undefined=f"The fit {verdict}: these outcomes vary too little within each "
            f"{model.intercepts[0].name} to pin the effects down. Report the counts instead.",
        )
    terms = [_term(INTERCEPT, fit.log_odds[0], fit.covariance[0][0], model.df)]
    for condition in model.conditions[1:]:
        if (i := places.get(condition.name)) is None:
            terms.append(Term(condition.name, undefined=_separation(condition)))
            continue
        variance = fit.covariance[i][i] + fit.covariance[0][0] - 2 * fit.covariance[0][i]
        terms.append(_term(condition.name, fit.log_odds[i] - fit.log_odds[0], variance, model.df))
    test: LikelihoodRatio | WaldF | None = None
    if len(usable) == len(model.conditions):
        test = _wald_f(fit, model.df) if model.df else _likelihood_ratio(fit, counts, model)
    intercepts = [replace(one, sd=sd) for one, sd in zip(model.intercepts, fit.sds, strict=True)]
    return replace(
        model,
        intercepts=intercepts,
        terms=terms,
        random_sd=fit.sds[0],
        log_likelihood=fit.log_likelihood + ways,
        condition_test=test,
        singular=not all(fit.sds),
        warnings=list(_warnings(model, intercepts)),
    )


def _likelihood_ratio(fit: "Fit", counts: "Counts", model: MixedModel) -> LikelihoodRatio | None:
    from scipy.special import chdtrc

    from tomlab.stats.counts import without_conditions
    from tomlab.stats.likelihood import maximise

    null = maximise(without_conditions(counts), model.quadrature_points)
    if null is None:
        return None
    gain, df = max(2 * (fit.log_likelihood - null.log_likelihood), 0), len(fit.log_odds) - 1
    return LikelihoodRatio(gain, df, float(chdtrc(df, gain)))


def _wald_f(fit: "Fit", df: int) -> WaldF:
    """With the terms' degrees of freedom: a likelihood ratio rejects too often with few groups."""
    import numpy as np
    from scipy.special import fdtrc

    effects = np.diff(fit.log_odds)
    covariance = np.diff(np.diff(fit.covariance, axis=0), axis=1)
    f = float(effects @ np.linalg.solve(covariance, effects)) / len(effects)
    return WaldF(f, len(effects), df, float(fdtrc(len(effects), df, f)))


def _term(name: str, estimate: float, variance: float, df: int | None) -> Term:
    from scipy.special import ndtr, stdtr

    se = math.sqrt(variance)
    z, reach = estimate / se, se * (t_95(df) if df else Z_95)
    # The cap only keeps a useless interval's end from overflowing.
    ratio, low, high = (math.exp(min(estimate + side * reach, 700)) for side in (0, -1, 1))
    tail = stdtr(df, -abs(z)) if df else ndtr(-abs(z))
    return Term(name, estimate, se, z, float(2 * tail), ratio, low, high)


def _warnings(model: MixedModel, intercepts: list[Intercepts]) -> Iterator[str]:
    for factor in intercepts:
        if not factor.sd:
            kind = (
                "an ordinary logistic regression" if len(intercepts) == 1 else "a model without it"
            )
            yield (
                f"Singular fit: outcomes differ by {factor.name} no more than chance would make "
                "them, so the random intercept's SD is estimated as 0. The estimates are those of "
                f"{kind}; say so when you report them."
            )
        if factor.levels < _FEW_GROUPS:
            yield (
                f"The {factor.name} has only {factor.levels} levels, too few to estimate their SD "
                "well."
            )
        if (factor.sd or 0) > _ROUGH_LAPLACE_SD and model.quadrature_points == 1:
            yield (
                f"Outcomes differ so much by {factor.name} that the Laplace approximation may be "
                f"far off.{' Fit again with 25 quadrature points.' if len(intercepts) == 1 else ''}"
            )
