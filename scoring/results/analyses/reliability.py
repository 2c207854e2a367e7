"""Whether a test's items measure one thing, and which do not."""

from collections.abc import Sequence

from scoring.results.analyses.cohorts import Cohort, Conclusion
from scoring.results.blocks import NONE, Cell, ShownTable, percentage, plain_row
from scoring.results.designs import Design
from scoring.results.estimates import Datum, Statistic, why_undefined
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.stats.apa import bounded, listed
from tomlab.stats.consistency import MOST_ITEMS, CronbachAlpha, cronbach_alpha
from tomlab.stats.sentences import alpha_text

_LOW_ALPHA = 0.7


def alphas(tests: Sequence[list[Cohort]], design: Design) -> Conclusion:
    found, estimates = {}, []
    for cohort in (cohort for cohorts in tests for cohort in _chosen(cohorts, design)):
        data = [
            Datum("", key, item, part.points)
            for key, own in cohort.items.items()
            for item, part in own.items()
        ]
        if not 1 < len({datum.item for datum in data}) <= MOST_ITEMS:
            continue
        found[cohort] = alpha = cronbach_alpha(datum[1:] for datum in data)
        estimates.append(
            Statistic(cohort.test, "alpha", cohort.name, "", data, cohort.by).of(alpha)
        )
        estimates += (
            Statistic(cohort.test, "item", cohort.name, item.item, data, cohort.by).of(item)
            for item in alpha.items
            if not alpha.undefined
        )
    if not found:
        raise InputError(
            f"This needs a group of two or more with scores for 2 to {MOST_ITEMS:,} items."
        )
    warnings = why_undefined(estimates, "alpha")
    if any(cohort.is_model for cohort in found):
        warnings.append(
            "A model’s repetitions differ only by chance, so a low alpha among them says nothing "
            "about the test."
        )
    defined = {cohort: alpha for cohort, alpha in found.items() if not alpha.undefined}
    warnings += (
        f"In “{cohort.test}”, not all of {cohort.name} have every item. Each covariance uses those "
        "who have both items, so α is that of the whole test: the totals of fewer items are less "
        "reliable, and the interval is too narrow."
        for cohort, alpha in defined.items()
        if alpha.missing
    )
    return Conclusion(
        "Internal consistency is Cronbach’s α with Feldt’s 95% interval, within each group. The "
        "items are the questions, or the stories where one answer gates the others. Items on which "
        "all scored alike are left out of α.",
        [_sentence(cohort, alpha) for cohort, alpha in defined.items()],
        [_item_table(cohort, alpha) for cohort, alpha in found.items()],
        estimates,
        warnings,
    )


def _chosen(cohorts: list[Cohort], design: Design) -> list[Cohort]:
    """The people, unless the lead names sources or there are none."""
    several = [cohort for cohort in cohorts if len(cohort.units) > 1]
    people = [cohort for cohort in several if cohort.are_people]
    return people if people and not design.sources else several


def _sentence(cohort: Cohort, alpha: CronbachAlpha) -> str:
    varying = len(alpha.items) - len(alpha.constant)
    items = f"{varying:,} stories" if cohort.has_whole_stories else counted(varying, "question")
    text = (
        f"In “{cohort.test}”, {alpha_text(alpha)}, for {cohort.name} (n = {alpha.respondents:,}, "
        f"{items})"
    )
    text += ", which is below the usual .70." if (alpha.value or 0) < _LOW_ALPHA else "."
    if against := [f"“{i.item}”" for i in alpha.items if (i.rest_correlation or 0) < 0]:
        which = listed(against) if len(against) < 4 else f"{len(against):,} items"
        text += f" The correlation with the rest was negative for {which}."
    return text


def _item_table(cohort: Cohort, alpha: CronbachAlpha) -> ShownTable:
    maxima = {item: part.maximum for own in cohort.items.values() for item, part in own.items()}
    rows = [
        [
            *plain_row(i.item, f"{i.n:,}", percentage(100 * (i.mean or 0) / maxima[i.item])),
            *(
                Cell(NONE if r is None else bounded(r))
                for r in (i.rest_correlation, i.alpha_without)
            ),
        ]
        for i in alpha.items
    ]
    note = "The mean is in percent of the item’s maximum, so a low one marks a difficult item."
    first = "Story" if cohort.has_whole_stories else "Story, question"
    columns = [first, "n", "Mean", "Item-rest r", "α without it"]
    return ShownTable(f"{cohort.test}: items, for {cohort.name}", columns, rows, note)
