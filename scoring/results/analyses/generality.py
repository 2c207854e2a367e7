"""Whether differences hold beyond these stories and people, by a mixed model of each test."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from scoring.results.analyses.cohorts import (
    AFTER_HOLM,
    Cohort,
    Conclusion,
    against_people,
    left_out,
    verdicts,
)
from scoring.results.blocks import NONE, Cell, ShownTable, fixed, plain_row
from scoring.results.designs import Design, story_outcomes
from scoring.results.estimates import Statistic, adjust, holm_note, why_undefined
from scoring.results.mixed_models import (
    MIXED_MODEL,
    RESPONDENT,
    Fitted,
    fit_outcomes,
    model_cautions,
    model_reason,
)
from tomlab.core.cache import cached
from tomlab.errors import InputError
from tomlab.stats.descriptives import natural_key


def mixed_models(tests: Sequence[list[Cohort]], design: Design) -> Conclusion:
    fits = [fit for cohorts in tests for fit in _fits(cohorts)]
    if not fits:
        raise InputError("This needs two or more groups whose answers are all scored.")
    estimates = [one for reference, fit in fits for one in _estimates(reference, fit)]
    adjust(estimates)
    fitted = {(one.test, name) for one in estimates for name in (one.x, one.y)}
    used = {one for cohorts in tests for one in cohorts if (one.test, one.name) in fitted}
    first = ""
    if any(len(unit) > 1 for one in used for unit in one.units.values()):
        first = "Of sittings that count as one observation, the first was used. "
    return Conclusion(
        "For each test, a mixed-effects logistic regression (Laplace approximation) predicted a "
        "respondent’s points on a story, as a binomial count, with the group as the condition. "
        f"{first}{model_reason(published=False)} "
        "Holm’s correction covers all groups and tests.",
        verdicts(map(_direction, estimates), AFTER_HOLM, among=tests),
        [_term_table(estimates), _spread_table(fits)],
        estimates,
        [
            *left_out([[one for one in cohorts if one.has_stories] for cohorts in tests], used),
            *why_undefined(estimates, "estimate"),
            *(
                f"In “{one.test}”: {text}"
                for one, fit in fits
                for text in model_cautions(fit.model)
            ),
        ],
        fits,
    )


def _fits(cohorts: list[Cohort]) -> Iterator[tuple[Cohort, Fitted]]:
    """One for each group of people with its models; without people, all against the first."""
    cohorts = [cohort for cohort in cohorts if cohort.has_stories]
    others = defaultdict(list)
    for model, people in against_people(cohorts):
        others[people].append(model)
    if not others and len(cohorts) > 1:
        # By their names in the data, so that no chosen order or label changes an estimate.
        first = min(cohorts, key=lambda c: (c.are_people, list(map(natural_key, c.group.levels))))
        others[first] = [cohort for cohort in cohorts if cohort is not first]
    for reference, own in others.items():
        outcomes = [
            outcome
            for cohort in (reference, *own)
            for unit in cohort.units.values()
            for outcome in story_outcomes(cohort.sample.split, unit[0], cohort.name)
        ]
        fit = partial(fit_outcomes, outcomes, published=False, reference=reference.name)
        yield reference, cached(("fit", reference.test, reference.name), outcomes, fit)


def _estimates(reference: Cohort, fit: Fitted) -> Iterator[Statistic]:
    model = fit.model
    terms = {term.name: term for term in model.terms[1:]}
    for condition in model.conditions[1:]:
        one = Statistic(
            reference.test, MIXED_MODEL, condition.name, reference.name, [], reference.by
        )
        if (term := terms.get(condition.name)) and term.z is not None and model.df:
            yield one.of(term, t=term.z, df=model.df)
        else:
            why = term.undefined if term else model.undefined
            one.undefined = why.replace("Report its count instead:", "Its points were")
            yield one


def _direction(one: Statistic) -> tuple[str, str, str]:
    verdict = f"did not differ significantly from {one.y}"
    if one.undefined:
        verdict = "had no estimate"
    elif one.is_significant():
        side = "higher" if one.figures["estimate"] > 0 else "lower"
        verdict = f"had significantly {side} odds of a point than {one.y}"
    return one.x, verdict, one.test


def _term_table(estimates: list[Statistic]) -> ShownTable:
    rows = [
        [
            *(
                Cell(e.test),
                Cell(e.x, f"against {e.y}"),
                e.cell("estimate"),
                e.cell("se"),
                e.t_cell(),
            ),
            *(e.p_cell("p"), e.p_cell(), e.cell("odds_ratio", "odds_ratio_low", "odds_ratio_high")),
        ]
        for e in estimates
    ]
    note = f"b is the log odds ratio. The 95% intervals are not adjusted. {holm_note(estimates)}"
    columns = ["Test", "Group", "b", "SE", "t", "p", "Holm’s p", "OR"]
    return ShownTable("Mixed-effects logistic regressions", columns, rows, note, left=2)


def _spread_table(fits: list[tuple[Cohort, Fitted]]) -> ShownTable:
    rows = []
    for reference, (model, _) in fits:
        cells = {i.name: Cell(fixed(i.sd), f"{i.levels:,} levels") for i in model.intercepts}
        names = ("story", "story and condition", RESPONDENT)
        row = plain_row(reference.test, reference.name, f"{model.n:,}")
        rows.append([*row, *(cells.get(name, Cell(NONE)) for name in names)])
    note = (
        "The SDs are in log-odds; 0.00 is a singular fit. An intercept is left out where the data "
        "cannot tell it from another."
    )
    columns = ["Test", "Reference", "Possible points", "Story", "Story × group", "Respondent"]
    return ShownTable("The mixed models’ random intercepts", columns, rows, note, left=2)
