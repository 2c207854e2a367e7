"""Numbers as the APA's style writes them."""

import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal

# A Latin symbol before its value or its degrees of freedom. Greek letters stay upright.
_SYMBOL = re.compile(r"(?<![\w./-])(Mdn|SD|SE|OR|[MFHUVWDNnptzrdb])(?=(?:\([\d., ]+\))? [=<>] )")


def number(value: float, digits: int = 2) -> str:
    """Halves round up, as by hand, and nothing is written as -0.00."""
    exact = Decimal(f"{value:.14g}")
    rounded = exact.quantize(Decimal(10) ** -digits, ROUND_HALF_UP, Context(prec=400))
    return f"{rounded if rounded else abs(rounded):f}"


def bounded(value: float, digits: int = 2) -> str:
    """For what cannot exceed 1, such as r or kappa: no leading zero."""
    return re.sub(r"^(-?)0\.", r"\1.", number(value, digits))


def degrees(df: float) -> str:
    return number(df, 1).removesuffix(".0")


def p_value(p: float) -> str:
    """For a table: ".023", "< .001" or "> .999"."""
    if p < 0.001:
        return "< .001"
    if p >= 0.9995:
        return "> .999"
    # A significant result must not read as p = .050.
    if 0.0495 <= p < 0.05:
        return bounded(p, 4) if p < 0.04995 else "< .05"
    return bounded(p, 3)


def p_phrase(p: float) -> str:
    """For a sentence: "p = .023" or "p < .001"."""
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def listed(names: Sequence[str], joint: str = "and") -> str:
    if len(names) < 3:
        return f" {joint} ".join(names)
    return f"{', '.join(names[:-1])}, {joint} {names[-1]}"


def emphasised(sentence: str) -> list[tuple[str, bool]]:
    """The sentence in pieces, each with whether it is a symbol to set in italics."""
    return [
        (piece, bool(index % 2)) for index, piece in enumerate(_SYMBOL.split(sentence)) if piece
    ]
