"""What a test returns when the data do not allow it: a reason, never a plausible number."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Undefined:
    """The field is named as in `Kappa`, so a template can ask any result for `.undefined`."""

    undefined: str

    def __str__(self) -> str:
        return self.undefined
