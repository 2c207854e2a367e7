"""What the lead says about an upload. Whatever is left empty is worked out from the files."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tomlab.errors import InputError

_Label = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
_Repetition = Annotated[int, Field(ge=1, le=1_000_000)]

# What the preview calls each option. Messages name them so, and the command translates.
OPTIONS = {
    "language": "Language",
    "scores_by": "Scores by",
    "column": "Columns",
    "empty_means_blank": "Empty cells mean blank",
    "absent_not_asked": "Stories that are not in the file were not asked",
    "ignore_unknown": "Leave out rows that are not in the test",
    "fill_gaps": "Fill gaps in stored sittings",
    "identical_repetitions": "Identical repetitions",
}
IDENTICAL_REPETITIONS = {
    "one": "Count as one observation: the model was asked at temperature 0, or the like",
    "each": "Count singly: they are independent samples, or people, that happen to agree",
}


def option(name: str) -> str:
    return f"“{OPTIONS[name]}”"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class PartChoices(_Strict):
    """For one file or sheet. These come before what is said about the whole upload."""

    source: _Label = ""
    repetition: _Repetition | None = None
    leave_out: bool = False


class Choices(_Strict):
    source: _Label = ""
    kind: str = Field(default="", pattern="^(model|people|)$")
    language: _Label = ""
    repetition: _Repetition | None = None
    scores_by: _Label = ""
    factors: dict[_Label, _Label] = {}
    empty_means_blank: bool = False
    absent_not_asked: bool = False
    ignore_unknown: bool = False
    fill_gaps: bool = False
    identical_repetitions: str = Field(default="", pattern="^(one|each|)$")
    no_header: bool = False
    sheet: _Label = ""
    columns: dict[str, str] = {}  # a header -> its use, in every file
    shapes: dict[str, dict[str, str]] = {}  # the same, for the files with one set of headers
    parts: dict[int, PartChoices] = {}


def checked_choices(**values: Any) -> Choices:
    try:
        return Choices(**values)
    except ValidationError as error:
        raise InputError(
            *(
                f"{str(fault['loc'][0]).replace('_', ' ').capitalize()}: {fault['msg']}."
                for fault in error.errors()
            )
        ) from None
