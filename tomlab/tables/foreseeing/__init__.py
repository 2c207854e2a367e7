"""Large tables' first rows and their lengths, so that a file can be refused before it is in memory.

Where a file is odd or damaged, nothing is foreseen: reading it whole says what is wrong.
"""

from collections.abc import Callable
from typing import NamedTuple

from tomlab.tables.grid import Sheet

FIRST_ROWS = 200


class Glimpse(NamedTuple):
    first: Sheet
    later: int  # at least so many filled rows follow


# Gets a file's tables as far as they are known, perhaps several times, and may raise.
Foresight = Callable[[list[Glimpse]], None]
