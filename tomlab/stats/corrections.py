"""Allow for making several tests."""

from collections.abc import Sequence


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's (1979) adjusted p-values, in the order given. None stays None and is not counted."""
    ordered = sorted((p, position) for position, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for step, (p, position) in enumerate(ordered):
        floor = max(floor, min((len(ordered) - step) * p, 1.0))
        adjusted[position] = floor
    return adjusted
