"""How long a large upload may keep SQLite's one write lock."""

import time

from runs.hooks import scoring
from tomlab.bulk import let_others_write

_ROWS_BESIDE_RATERS = 400
_ROWS_OTHERWISE = 6000
_SECONDS_BETWEEN_PAUSES = 0.25  # with nobody rating; a page can wait that long unnoticed


class Pace:
    """Short turns while anyone is rating, and long ones otherwise."""

    def __init__(self) -> None:
        self._beside_raters = scoring().is_anyone_rating()
        self._rested = time.monotonic()

    @property
    def rows(self) -> int:
        """For the next transaction."""
        return _ROWS_BESIDE_RATERS if self._beside_raters else _ROWS_OTHERWISE

    def rest(self) -> None:
        """Call between transactions."""
        if self._beside_raters or time.monotonic() - self._rested > _SECONDS_BETWEEN_PAUSES:
            let_others_write()
            self._beside_raters = self._beside_raters or scoring().is_anyone_rating()
            self._rested = time.monotonic()
