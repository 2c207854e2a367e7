"""The scheme editor's form, to and from the data of a scheme's YAML file."""

from collections.abc import Callable
from typing import Any

from django.http import QueryDict

from runs.definitions.documents import scheme_from
from runs.definitions.pages.posted import as_names, as_tags, names_of, tags_of
from runs.definitions.schemes import Scheme

_Part = dict[str, Any]  # a field's name -> its text; "criteria", "levels", "scales" -> parts

_SELECTION = ("roles", "kinds", "types", "tags")
_SKIP = ("skip_after", "skip_roles", "skip_right_in")
_TEXTS = {
    "scheme": ("name", "title", "description", "card", "kinds", "roles", "control_roles", *_SKIP),
    "criteria": ("name", "label", "description", *_SELECTION),
    "levels": ("value", "label", "key", "description"),
    "scales": ("name", "label", "criterion", "reduce", "value", "gate", *_SELECTION),
}
_SWITCHES = {"criteria": ("ordered", "marker", "optional"), "scales": ("per_tag",)}
_LISTS = {"scheme": ("criteria", "scales"), "criteria": ("levels",)}


def typed_of(scheme: Scheme) -> _Part:
    """The scheme as the text in the form's fields."""
    data = scheme.model_dump(mode="json")
    skip = {f"skip_{name}": value for name, value in (data["skip"] or {}).items()}
    return _typed(data | skip, "scheme")


def _typed(data: _Part, kind: str) -> _Part:
    data = data | data.get("applies_to", {}) | data.get("select", {})
    return {
        **{name: _as_text(data.get(name)) for name in _TEXTS[kind]},
        **{name: data.get(name, False) for name in _SWITCHES.get(kind, ())},
        **{name: [_typed(item, name) for item in data[name]] for name in _LISTS.get(kind, ())},
    }


def _as_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return as_names(as_tags(value) if isinstance(value, dict) else value)
    return "" if value is None else str(value)


def typed_in(data: QueryDict, kind: str = "scheme", prefix: str = "") -> _Part:
    def items(name: str) -> list[_Part]:
        return [typed_in(data, name, f"{prefix}{key}-") for key in data.getlist(prefix + name)]

    return {
        **{n: data.get(prefix + n, "").replace("\r\n", "\n").strip() for n in _TEXTS[kind]},
        **{name: prefix + name in data for name in _SWITCHES.get(kind, ())},
        **{name: items(name) for name in _LISTS.get(kind, ())},
    }


def scheme_of(typed: _Part) -> Scheme:
    data = {name: value for name, value in typed.items() if name not in _SKIP}
    data |= {name: names_of(typed[name]) for name in ("kinds", "roles", "control_roles")}
    if any(typed[name] for name in _SKIP):
        roles, right_in = names_of(typed["skip_roles"]), names_of(typed["skip_right_in"])
        data["skip"] = {"after": typed["skip_after"], "roles": roles, "right_in": right_in}
    data["criteria"] = [_selecting(criterion, "applies_to") for criterion in typed["criteria"]]
    data["scales"] = [
        _selecting(scale, "select") | {"value": scale["value"] or None} for scale in typed["scales"]
    ]
    return scheme_from(data, "The scheme")


def _selecting(typed: _Part, field: str) -> _Part:
    selection: _Part = {name: names_of(typed[name]) for name in _SELECTION}
    selection["tags"] = tags_of(selection["tags"], f'The tags of "{typed["name"]}"')
    return {name: value for name, value in typed.items() if name not in _SELECTION} | {
        field: selection
    }


def fields_of(typed: _Part, kind: str = "scheme", prefix: str = "") -> _Part:
    """What the template needs: each field's name and text, and a blank item for each list."""
    names = (*_TEXTS[kind], *_SWITCHES.get(kind, ()))
    fields: _Part = {n: {"name": prefix + n, "value": typed.get(n, "")} for n in names}
    for name in _LISTS.get(kind, ()):
        item = _item_maker(name, prefix)
        fields[name] = [item(f"{name}{at}", own) for at, own in enumerate(typed.get(name, ()))]
        fields[f"new_{name}"] = item(f"__{name}__", _BLANK[name])
    return fields


def _item_maker(name: str, prefix: str) -> Callable[[str, _Part], _Part]:
    def item(key: str, typed: _Part) -> _Part:
        listing = {"list": prefix + name, "item": key}
        return fields_of(typed, name, f"{prefix}{key}-") | listing

    return item


_BLANK: dict[str, _Part] = {
    "criteria": {
        "levels": [
            {"value": "0", "label": "No", "key": "0"},
            {"value": "1", "label": "Yes", "key": "1"},
        ]
    },
    "levels": {},
    "scales": {"criterion": "score"},
}
