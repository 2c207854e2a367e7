"""Templates in a table: a row per scenario and a column per slot."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from runs.definitions.columns import OPTION_SEPARATORS, named_column, split_cell, whole_numbers
from runs.definitions.experiments import NAME, slots_in
from runs.models.experiments import Experiment
from tomlab.core.text import listed
from tomlab.errors import InputError
from tomlab.tables import Row, Table, header_key, read_document
from tomlab.tables.grid import quoted

REST = "test_experiment"  # in an export's first row: all that is not a scenario, in YAML
_PREFIXED = re.compile(r"(slot|wording)\s*:(.+)", re.IGNORECASE | re.DOTALL)
_BLANK = "____"


@dataclass
class Templates:
    document: dict[str, Any]  # of an experiment, unchecked
    notes: list[str] = field(default_factory=list)


def holds_templates(table: Table) -> bool:
    """Whether most of its stories have a slot that another column fills."""
    if table.column(REST) is not None:
        return True
    if (text := _meaning(table, "story")) is None:
        return False
    keys = {header_key(_slot_name(header)) for header in table.headers if not named_column(header)}
    slotted = (any(header_key(n) in keys for n in slots_in(r.cells[text])) for r in table.rows)
    return 2 * sum(slotted) > len(table.rows)


def template_types(table: Table) -> dict[str, int]:
    """How many templates there are of each type, where a file has a column for that."""
    at = _meaning(table, "some type")
    return {} if at is None else dict(Counter(_type(row, at) for row in table.rows))


def read_templates(table: Table, language: str, only_type: str = "") -> Templates:
    text = _meaning(table, "story")
    if text is None:
        raise InputError(f'{table.place} has no column "story". Put each template in one.')
    found = Templates({"language": language})
    rows = _rows(table, only_type, found.notes)
    rest = table.column(REST)
    written = [row.cells[rest] for row in table.rows if row.cells[rest]] if rest is not None else []
    columns = _slot_columns(table, text, is_export=bool(written))
    scenarios: list[dict[str, Any]] = [
        {
            "id": id,
            "text": row.cells[text] if written else _unwrapped(row.cells[text]),
            "slots": {name: row.cells[at].strip() for name, at in columns.items()},
        }
        for id, row in zip(_ids(table, rows, found.notes), rows, strict=True)
    ]
    if written:
        document = read_document(written[0].encode(), f'{table.place}, column "{REST}".yaml')
        found.document |= document if isinstance(document, dict) else {}
        _add_wordings(table, rows, scenarios, found.document)
    else:
        found.document |= _questions(table, rows, scenarios, found.notes)
    found.document["scenarios"] = scenarios
    return found


def rows_of(experiment: Experiment) -> list[dict[str, str]]:
    return [
        {
            "story_id": scenario.id,
            "story": scenario.text,
            **{f"slot: {name}": value for name, value in scenario.slots.items()},
            **{
                f"wording: {modification.name}": modification.by_hand[scenario.id]
                for modification in experiment.modifications
                if scenario.id in modification.by_hand
            },
        }
        for scenario in experiment.scenarios
    ]


def rest_of(experiment: Experiment) -> dict[str, Any]:
    elsewhere: Any = {"scenarios": True, "modifications": {"__all__": {"by_hand"}}}
    rest = experiment.model_dump(mode="json", exclude_defaults=True, exclude=elsewhere)
    return {"language": experiment.language, **rest}


def _meaning(table: Table, *meanings: str) -> int | None:
    named = [named_column(header) for header in table.headers]
    plain = [(at, c.meaning) for at, c in enumerate(named) if c and c.number is None]
    return next((at for meaning in meanings for at, own in plain if own == meaning), None)


def _type(row: Row, at: int) -> str:
    return " ".join(row.cells[at].split())


def _rows(table: Table, only_type: str, notes: list[str]) -> list[Row]:
    types, at = template_types(table), _meaning(table, "some type")
    known = listed((f"{quoted(name)} ({count})" for name, count in types.items()), 20)
    if not only_type:
        if len(types) > 1:
            notes.append(f"Templates of all types are read: {known}. You can choose one type.")
        return table.rows
    wanted = header_key(only_type)
    rows = [row for row in table.rows if at is not None and header_key(row.cells[at]) == wanted]
    if not rows:
        raise InputError(
            f"{table.place} has no template of the type {quoted(only_type)}. "
            f"Its types are: {known or 'none'}."
        )
    return rows


def _ids(table: Table, rows: list[Row], notes: list[str]) -> list[str]:
    at, kind = _meaning(table, "story_id", "some id"), _meaning(table, "some type")
    if at is not None:
        ids = [row.cells[at].strip() for row in rows]
        if table.column(REST) is None:
            ids = whole_numbers(ids)
        typed = [
            f"{_type(row, kind)[:30]} {id}" if kind is not None else id
            for id, row in zip(ids, rows, strict=True)
        ]
        for candidates in (ids, typed):
            if all(ids) and len(set(candidates)) == len(rows):
                return candidates
        notes.append(
            f"The column {quoted(table.headers[at])} does not give each scenario an id of its own, "
            "so they are numbered in order."
        )
    return [str(number) for number in range(1, len(rows) + 1)]


def _slot_name(header: str) -> str:
    prefixed = _PREFIXED.fullmatch(header)
    return (prefixed[2] if prefixed and prefixed[1].lower() == "slot" else header).strip(" []")


def _slot_columns(table: Table, text: int, *, is_export: bool) -> dict[str, int]:
    """By the slot's name. A header's case need not be that of the slot in the texts."""
    used = slots_in(*(cell for row in table.rows for cell in row.cells))
    spelt = {header_key(name): name for name in sorted(used)}
    columns: dict[str, int] = {}
    for at, header in enumerate(table.headers):
        name, column = _slot_name(header), named_column(header)
        is_free = not is_export and (not column or column.number is not None)
        if name == header.strip(" []"):
            own_name = "_".join(name.lower().split()) if is_free else ""
            name = spelt.get(header_key(name), own_name)
        if at != text and re.fullmatch(NAME, name) and columns.setdefault(name, at) != at:
            raise InputError(f"{table.place}: two columns fill the slot [{name}]. Keep one.")
    return columns


def _unwrapped(text: str) -> str:
    """Benchmarks that were written as source code have its line breaks and indentation."""
    return re.sub(r"[ \t]*\r?\n[ \t]+", " ", text)


def _add_wordings(
    table: Table, rows: list[Row], scenarios: list[dict[str, Any]], document: dict[str, Any]
) -> None:
    given = document.get("modifications")
    entries = [one for one in given if isinstance(one, dict)] if isinstance(given, list) else []
    by_name = {str(entry.get("name")): entry for entry in entries}
    for at, header in enumerate(table.headers):
        if (prefixed := _PREFIXED.fullmatch(header)) and prefixed[1].lower() == "wording":
            if (name := prefixed[2].strip()) not in by_name:
                raise InputError(
                    f"{table.place}, column {quoted(header)}: there is no such modification. "
                    "Correct its name, or delete the column."
                )
            pairs = zip(scenarios, rows, strict=True)
            by_name[name]["by_hand"] = {s["id"]: row.cells[at] for s, row in pairs if row.cells[at]}


def _questions(
    table: Table, rows: list[Row], scenarios: list[dict[str, Any]], notes: list[str]
) -> dict[str, Any]:
    """The question templates and the swap, from what the columns hold."""
    question, answer = _meaning(table, "question"), _meaning(table, "answer")
    for row, scenario in zip(rows, scenarios, strict=True):
        for name, at in (("question", question), ("answer", answer)):
            if at is not None:
                scenario["slots"][name] = row.cells[at].strip()
    keys = _key_slots(scenarios)
    if question is not None and answer is not None:
        questions = [{"id": "1", "text": "[question]", "key": "[answer]"}]
    elif {"belief", "truth"} & set(keys):
        questions = _benchmark_questions(scenarios[0]["slots"], keys, notes)
    else:
        raise InputError(
            f'{table.place} holds templates, but no question. Add the columns "question" and '
            '"answer", which may use slots too, and if you like "options".'
        )
    options = _options(table, rows, scenarios, keys)
    for asked in questions:
        for name in (name for name in ("text", "key") if asked[name] in ("[question]", "[answer]")):
            asked[name] = _shared(scenarios, asked[name].strip("[]"))
    is_pair = len(options) == 2 and all(f"[{''.join(slots_in(o))}]" == o for o in options)
    swap = slots_in(*options) if is_pair and options[0] != "[option1]" else []
    notes.append(
        f"{options[0]} and {options[1]} trade places in half of the versions; keys follow."
        if swap
        else "No slots are swapped. You can choose two under “Questions and counterbalancing”."
    )
    return {"questions": [asked | {"options": options} for asked in questions], "swap": swap}


def _key_slots(scenarios: list[dict[str, Any]]) -> list[str]:
    """The columns that name a slot in every row, as "o1" or "[o1]". They get its brackets."""
    keys = [
        name
        for name in scenarios[0]["slots"]
        if all(s["slots"][name].strip("[]") in s["slots"].keys() - {name} for s in scenarios)
    ]
    for scenario in scenarios:
        scenario["slots"] |= {name: f"[{scenario['slots'][name].strip('[]')}]" for name in keys}
    return keys


def _shared(scenarios: list[dict[str, Any]], name: str) -> str:
    """What all rows have in common is the question's own; otherwise each keeps it in a slot."""
    if len({scenario["slots"][name] for scenario in scenarios}) > 1:
        return f"[{name}]"
    (shared,) = {scenario["slots"].pop(name) for scenario in scenarios}
    return str(shared)


def _options(
    table: Table, rows: list[Row], scenarios: list[dict[str, Any]], keys: list[str]
) -> list[str]:
    if (at := _meaning(table, "options")) is None:
        if {"o1", "o2"} <= scenarios[0]["slots"].keys():
            return ["[o1]", "[o2]"]
        named = sorted({scenario["slots"][name] for scenario in scenarios for name in keys})
        return named if len(named) > 1 else []
    lists = [split_cell(row.cells[at], OPTION_SEPARATORS) for row in rows]
    for row, own in zip(rows, lists, strict=True):
        if len(own) != len(lists[0]):
            raise InputError(
                f"{table.where(row, at)}: give every scenario {len(lists[0])} options."
            )
    if all(sorted(own) == sorted(lists[0]) for own in lists):
        return lists[0]
    for scenario, own in zip(scenarios, lists, strict=True):
        scenario["slots"] |= {f"option{number}": text for number, text in enumerate(own, 1)}
    return [f"[option{number}]" for number in range(1, len(lists[0]) + 1)]


def _benchmark_questions(
    slots: dict[str, str], keys: list[str], notes: list[str]
) -> list[dict[str, str]]:
    """Such files give a key for belief and for truth, and at most the end of a question."""
    container = "[ctr]" if "ctr" in slots else "container"
    stems = {"belief": f"The person who comes upon the {container} believes that it holds"}
    if "q3" in slots:
        stems["belief"] = f"The person who comes upon the {container} is pleased, and [q3]"
    stems["truth"] = f"What is really in the {container} is"
    notes.append(
        "The file has no whole questions, so tomlab has worded them; their keys are the file's. "
        "Read each scenario with its questions before you run them."
    )
    return [
        {"id": name, "text": f"{stem} {_BLANK}", "key": f"[{name}]"}
        for name, stem in stems.items()
        if name in keys
    ]
