"""Errors that are the user's to fix. Pages, the API and commands all show them as they are."""

MOST_PROBLEMS_SHOWN = 50


class InputError(Exception):
    """Bad input. Each problem names the file, row, column or field, and what to do."""

    def __init__(self, *problems: str) -> None:
        shown = list(problems[:MOST_PROBLEMS_SHOWN])
        if hidden := len(problems) - len(shown):
            shown.append(f"There are {hidden:,} more problems; fix these first.")
        super().__init__(*shown)
        self.problems = shown

    def __str__(self) -> str:
        return "\n".join(self.problems)


class ConflictError(InputError):
    """The request was sound, but something changed in the meantime."""
