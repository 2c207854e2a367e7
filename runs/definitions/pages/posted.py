"""The text of an editor's fields, to and from lists and tags."""

import json

from runs.definitions.cells import join_cell, split_cell
from tomlab.errors import InputError
from tomlab.tables.grid import quoted


def lines_of(text: str) -> list[str]:
    return split_cell(text.replace("\r\n", "\n"), "\n")


def as_lines(items: list[str]) -> str:
    return join_cell(items, "\n")


def names_of(text: str) -> list[str]:
    return split_cell(text, ",")


def as_names(items: list[str]) -> str:
    text = ", ".join(items)
    return text if names_of(text) == items else json.dumps(items, ensure_ascii=False)


def tags_of(entries: list[str], place: str) -> dict[str, str]:
    tags = {}
    for entry in entries:
        name, _, value = map(str.strip, entry.partition(":"))
        if not (name and value) or name in tags:
            raise InputError(
                f'{place}: {quoted(entry)} is not a tag. Give each once, like "order: second".'
            )
        tags[name] = value
    return tags


def as_tags(tags: dict[str, str]) -> list[str]:
    return [f"{name}: {value}" for name, value in tags.items()]
