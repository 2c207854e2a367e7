"""What `tomlab agreement` prints."""

from collections.abc import Iterator

from tomlab.stats.agreement import Kappa
from tomlab.stats.files.assessing import Assessment, PairAgreement
from tomlab.stats.files.layout import columns, counted, figure, interval, paragraph

_NAMES = {
    "fleiss_kappa": "Fleiss' kappa",
    "fleiss_kappa_all_items": "Fleiss' kappa, with incomplete items",
    "gwet_ac1": "Gwet's AC1",
    "pabak": "PABAK",
    "krippendorff_alpha_nominal": "Krippendorff's alpha, nominal",
    "krippendorff_alpha_ordinal": "Krippendorff's alpha, ordinal",
    "krippendorff_alpha_interval": "Krippendorff's alpha, interval",
    "icc_2_1": "ICC(2,1)",
}
_DIGITS = 6
_MOST_SHOWN = 20


def agreement_lines(result: Assessment, *, cluster: str | None = None) -> Iterator[str]:
    if result.label:
        title = ", ".join(f"{name} {value}" for name, value in result.label.items())
        title += " (weighted by responses)" * (result.unit == "response")
        yield from (title[0].upper() + title[1:], "=" * len(title))
    yield paragraph(f"Raters: {', '.join(result.raters) or 'none'}")
    yield from map(paragraph, _scale_notes(result))
    yield f"{counted(result.items, result.unit)}, {result.complete_items:,} rated by all"
    for pair in result.pairs:
        if pair.cohen_kappa.n or len(result.pairs) == 1:
            yield ""
            yield from _pair_lines(pair, result, cluster)
    yield ""
    yield "Other coefficients" if len(result.raters) < 3 else "All raters together"
    if len(result.raters) > 2 and result.unanimous is not None:
        yield f"  Unanimous on {result.unanimous:.1%} of those rated by all."
    shown = dict(result.coefficients)
    if result.items == result.complete_items:
        shown.pop("fleiss_kappa_all_items", None)
    if len(result.categories) < 3:
        shown.pop("krippendorff_alpha_ordinal", None)
        shown.pop("krippendorff_alpha_interval", None)
    yield from _coefficient_lines({_NAMES[key]: kappa for key, kappa in shown.items()})


def _scale_notes(result: Assessment) -> Iterator[str]:
    listed = ", ".join(result.categories[:_MOST_SHOWN]) or "none"
    if len(result.categories) > _MOST_SHOWN:
        listed += f" and {len(result.categories) - _MOST_SHOWN:,} more"
    if result.scale_declared:
        yield f"Scale: {listed}"
    else:
        yield f"Categories found: {listed}"
        yield (
            'If one of these means "not rated", or the scale has another that nobody used, name '
            "the scale with --scale."
        )
    if result.left_out:
        marks = list(result.left_out_values.items())[:_MOST_SHOWN]
        detail = ", ".join(f'{count:,} of "{mark}"' for mark, count in marks)
        yield f"Left out as not on the scale: {counted(result.left_out, 'rating')} ({detail})"


def _pair_lines(pair: PairAgreement, result: Assessment, cluster: str | None) -> Iterator[str]:
    kappa, (first, second) = pair.cohen_kappa, pair.raters
    agreement = "" if kappa.agreement is None else f", {kappa.agreement:.1%} agreement"
    yield f"{first} and {second}: {counted(kappa.n, result.unit)}{agreement}"
    shown = {"Cohen's kappa": kappa}
    if cluster and pair.cohen_kappa_bootstrap.interval:
        shown[f"  bootstrapped by {cluster}"] = pair.cohen_kappa_bootstrap
    if pair.cohen_kappa_linear and pair.cohen_kappa_quadratic and len(result.categories) > 2:
        shown["  linear weights"] = pair.cohen_kappa_linear
        shown["  quadratic weights"] = pair.cohen_kappa_quadratic
    yield from _coefficient_lines(shown)
    if kappa.is_low_despite_agreement:
        yield paragraph(
            "Kappa is low although the raters mostly agree: one category is so common that they "
            "would often agree by chance. Report Gwet's AC1 or PABAK beside it.",
            "  ",
        )
    if kappa.n and len(result.categories) <= _MOST_SHOWN:
        rows = zip(result.categories, pair.confusion_matrix, strict=True)
        yield ""
        yield f"  Confusion matrix: {first} in rows, {second} in columns"
        yield from columns([["", *result.categories], *([c, *map(str, row)] for c, row in rows)])


def _spread(kappa: Kappa) -> tuple[str, str]:
    """Where raters never differ, an SE of 0 would pass for certainty."""
    se = kappa.se if kappa.se and kappa.se > 1e-7 else None
    return figure(se), interval(kappa.low, kappa.high)


def _coefficient_lines(coefficients: dict[str, Kappa]) -> list[str]:
    rows = [
        [name, f"undefined. {k.undefined}"]
        if k.value is None
        else [name, figure(k.value, _DIGITS), *_spread(k), f"{k.n:,}"]
        for name, k in coefficients.items()
    ]
    header = [["", "value", "SE", "95% interval", "n"]]
    return columns(header + rows)[all(k.value is None for k in coefficients.values()) :]
