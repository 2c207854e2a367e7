"""API bodies that are described by pydantic models."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from tomlab.errors import InputError


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


_Body = TypeVar("_Body", bound=Body)

# PostgreSQL cannot store the NUL character.
Remark = Annotated[str, Field(max_length=5000), AfterValidator(lambda text: text.replace("\0", ""))]


def parse(model: type[_Body], data: Any) -> _Body:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise InputError(
            *(f"{'.'.join(map(str, e['loc'])) or 'body'}: {e['msg']}." for e in error.errors())
        ) from None
