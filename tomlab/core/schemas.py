"""What the API takes and gives, as pydantic models."""

from typing import Annotated, Any, TypeVar

from django.core.files.uploadedfile import UploadedFile
from pydantic import (
    AfterValidator,
    AliasPath,
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
)
from pydantic_core import ErrorDetails

from tomlab.errors import InputError


class Body(BaseModel):
    """A misspelt field is refused. `model_validate` also reads any object's attributes."""

    model_config = ConfigDict(extra="forbid", frozen=True, from_attributes=True)


_Body = TypeVar("_Body", bound=Body)


def _storable(text: str) -> str:
    if "\0" in text:  # PostgreSQL can neither store it nor search for it
        raise ValueError("it holds a NUL character")
    return text


Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True),
    Field(coerce_numbers_to_str=True),
    AfterValidator(_storable),
]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    Field(coerce_numbers_to_str=True),
    AfterValidator(_storable),
]
Remark = Annotated[str, Field(max_length=5000), AfterValidator(lambda text: text.replace("\0", ""))]
File = Annotated[InstanceOf[UploadedFile], WithJsonSchema({"type": "string", "format": "binary"})]


def taken_from(path: str, **options: Any) -> Any:
    """A reply's field that comes from another attribute, such as "user.username"."""
    return Field(validation_alias=AliasPath(*path.split(".")), **options)


def parse(model: type[_Body], data: Any) -> _Body:
    try:
        return model.model_validate(data, from_attributes=False)
    except ValidationError as error:
        raise InputError(*map(_sentence, error.errors())) from None


def _sentence(fault: ErrorDetails) -> str:
    where = ".".join(map(str, fault["loc"])) or "body"
    return f"{where}: {fault['msg'].removeprefix('Value error, ')}."
