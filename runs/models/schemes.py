"""Schemes: the criteria that raters apply, and the rules that turn scores into totals.

A scheme is data, described in docs/leads/schemes.md. No code branches on a scheme's name.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, model_validator

from runs.models.vocabulary import QuestionType
from tomlab.errors import InputError

DEFAULT_SCHEME = "correct"
MAIN_SCALE = "total"
_DESK_KEYS = frozenset("abfsz?")  # the desk's own shortcuts

_FOLDER = Path(__file__).parent / "built_in_schemes"
_Name = Annotated[str, Field(min_length=1, max_length=50)]


class _SchemePart(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Selection(_SchemePart):
    """Which questions something applies to. An empty field restricts nothing."""

    roles: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    types: tuple[QuestionType, ...] = ()
    tags: dict[str, str] = {}

    def includes(self, *, role: str, kind: str, type: str, tags: Mapping[str, str]) -> bool:
        return (
            (not self.roles or role in self.roles)
            and (not self.kinds or kind in self.kinds)
            and (not self.types or type in self.types)
            and self.tags.items() <= tags.items()
        )


class Level(_SchemePart):
    value: int = Field(ge=0, le=1000)
    label: str = Field(min_length=1)
    key: str = Field(default="", pattern=r"^[a-z0-9]?$")
    description: str = ""


class Criterion(_SchemePart):
    name: _Name
    label: str = Field(min_length=1)
    description: str = ""
    levels: tuple[Level, ...] = Field(min_length=2, max_length=11)
    ordered: bool = False
    marker: bool = False  # at its first level unless the rater presses the second level's key
    optional: bool = False  # rated only where the test switches it on
    applies_to: Selection = Selection()

    @property
    def values(self) -> tuple[int, ...]:
        return tuple(level.value for level in self.levels)

    @model_validator(mode="after")
    def _check_levels(self) -> Self:
        if list(self.values) != sorted(set(self.values)):
            raise ValueError("give the levels different values, from the lowest to the highest")
        if self.marker and len(self.levels) != 2:
            raise ValueError("a marker has two levels: absent and present")
        pressed = self.levels[1:] if self.marker else self.levels
        keys = [level.key for level in pressed]
        if not all(keys) or len(set(keys)) < len(keys):
            raise ValueError("give each level a key of its own, such as 0 or 1")
        if taken := _DESK_KEYS.intersection(keys):
            raise ValueError(f"the desk itself uses the key {min(taken)}; choose another")
        return self


class Scale(_SchemePart):
    name: _Name
    label: str = Field(min_length=1)
    criterion: str = "score"
    select: Selection = Selection()
    # By story: "all right" gives a point, and "first right" one for each chance that was left.
    reduce: Literal["sum", "all right", "first right", "count"] = "sum"
    value: int | None = None  # the level that "count" counts
    gate: str = ""  # a role: where its answer is wrong, the story scores 0
    per_tag: bool = False  # one scale for each value of each tag


class SkipRule(_SchemePart):
    """After a "no" to the question with the role `after`, people skip those with `roles`."""

    after: str
    roles: tuple[str, ...]
    right_in: tuple[str, ...] = ()  # story kinds in which "no", and so skipping, is right


class Scheme(_SchemePart):
    name: _Name
    title: str = Field(min_length=1)
    description: str = ""
    card: Literal["answer", "story"] = "answer"
    kinds: tuple[_Name, ...] = ()
    roles: tuple[_Name, ...] = ()  # in the order in which a story asks them
    control_roles: tuple[str, ...] = ()  # their agreement is reported apart
    skip: SkipRule | None = None
    criteria: tuple[Criterion, ...] = Field(min_length=1)
    scales: tuple[Scale, ...] = Field(min_length=1)

    @property
    def main_criterion(self) -> Criterion:
        return self.criteria[0]

    @property
    def has_further_chances(self) -> bool:
        """Then a story's later questions give the answer away, and must not be seen sooner."""
        return any(scale.reduce == "first right" for scale in self.scales)

    def chances_left(self, scale: Scale, role: str) -> int:
        """What a story earns if its first right answer is to the question with this role."""
        chances = [one for one in self.roles if one in (scale.select.roles or self.roles)]
        return len(chances) - chances.index(role) if role in chances else 0

    @property
    def is_built_in(self) -> bool:
        built_in = built_in_schemes().get(self.name)
        return built_in is not None and built_in.model_dump() == self.model_dump()

    def as_document(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def criterion(self, name: str) -> Criterion | None:
        return next((criterion for criterion in self.criteria if criterion.name == name), None)

    def without_optional(self, keep: Iterable[str] = ()) -> "Scheme":
        """This scheme less the optional criteria that are not in `keep`, and less their scales."""
        criteria = tuple(c for c in self.criteria if not c.optional or c.name in keep)
        names = {criterion.name for criterion in criteria}
        scales = tuple(scale for scale in self.scales if scale.criterion in names)
        return self.model_copy(update={"criteria": criteria, "scales": scales})

    @model_validator(mode="after")
    def _check_criteria(self) -> Self:
        _require_distinct("criteria", [criterion.name for criterion in self.criteria])
        _require_distinct("kinds", list(self.kinds))
        main = self.main_criterion
        if main.marker or main.optional or main.applies_to != Selection():
            raise ValueError(
                "the first criterion is rated for every answer, so it cannot be a marker, "
                "optional or limited to some questions"
            )
        marker_keys = [c.levels[1].key for c in self.criteria if c.marker]
        level_keys = {level.key for c in self.criteria if not c.marker for level in c.levels}
        _require_distinct("keys", [*marker_keys, *level_keys])
        for criterion in self.criteria:
            self._check_names(criterion.applies_to.roles, criterion.applies_to.kinds)
        self._check_names(self.control_roles, ())
        if self.skip:
            self._check_names((self.skip.after, *self.skip.roles), self.skip.right_in)
            if self.card != "story":
                raise ValueError("a skip rule needs one card per story")
        return self

    @model_validator(mode="after")
    def _check_scales(self) -> Self:
        _require_distinct("scales", [scale.name for scale in self.scales])
        if MAIN_SCALE not in (scale.name for scale in self.scales):
            raise ValueError(f'one scale must be named "{MAIN_SCALE}"')
        for scale in self.scales:
            criterion = self.criterion(scale.criterion)
            if criterion is None:
                raise ValueError(f'scale "{scale.name}": there is no criterion "{scale.criterion}"')
            if scale.name == MAIN_SCALE and (scale.per_tag or criterion.optional):
                raise ValueError(
                    f'scale "{scale.name}": every sitting needs one, so it cannot be split by tag '
                    "or rest on an optional criterion. Add another scale for that"
                )
            if scale.reduce == "count" and scale.value not in criterion.values:
                raise ValueError(f'scale "{scale.name}": say which level\'s value it counts')
            if scale.reduce == "first right" and not self.roles:
                raise ValueError(f'scale "{scale.name}": list the chances under roles, in order')
            gates = (scale.gate,) if scale.gate else ()
            self._check_names(scale.select.roles + gates, scale.select.kinds)
        return self

    def _check_names(self, roles: Iterable[str], kinds: Iterable[str]) -> None:
        for noun, used, declared in (("role", roles, self.roles), ("kind", kinds, self.kinds)):
            if unknown := set(used) - set(declared):
                raise ValueError(f'the {noun} "{min(unknown)}" is not listed under {noun}s')


def _require_distinct(plural: str, names: list[str]) -> None:
    if repeated := {name for name in names if names.count(name) > 1}:
        raise ValueError(f'two {plural} are both "{min(repeated)}"')


@cache
def built_in_schemes() -> dict[str, Scheme]:
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # ten times as fast, where it is built
    documents = (yaml.load(path.read_bytes(), loader) for path in sorted(_FOLDER.glob("*.yaml")))
    return {document["name"]: Scheme.model_validate(document) for document in documents}


def built_in_scheme(name: str) -> Scheme:
    try:
        return built_in_schemes()[name]
    except KeyError:
        known = ", ".join(built_in_schemes())
        raise InputError(f'There is no scheme "{name}". The schemes are: {known}.') from None
