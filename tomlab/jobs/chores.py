"""Small upkeep that the sweeper does about once a minute. Two processes may do a chore at once."""

import logging

from django.utils.module_loading import import_string

_log = logging.getLogger(__name__)
_chores: set[str] = set()


def register_chore(dotted_path: str) -> None:
    """Name a quick function without arguments that is safe to repeat."""
    _chores.add(dotted_path)


def do_chores() -> None:
    for chore in sorted(_chores):
        try:
            import_string(chore)()
        except Exception as error:  # the other chores, and the sweeper, must outlive it
            _log.warning("The chore %s failed: %s", chore, error)
