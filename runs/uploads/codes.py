"""Closed questions that a file answers with numbers, as survey tools export them."""

import re
from collections import defaultdict
from dataclasses import replace
from string import ascii_uppercase

from runs.uploads.parts import option
from runs.uploads.questions import FileItem, Questions, is_among
from runs.uploads.sittings import FileSitting
from tomlab.core.precedence import giving_way
from tomlab.core.text import listed
from tomlab.errors import InputError
from tomlab.tables.cells import canonical, truth_of
from tomlab.tables.parts import FilePart

_CODE = re.compile(r"\s*-?\d{1,3}(\.0)?\s*")
_NO_ANSWER = "-"


def decode_answers(
    part: FilePart, sittings: list[FileSitting], questions: Questions, codes: dict[str, str]
) -> list[str]:
    """Put what the lead says each code means in its place, and tell what was replaced.

    1 is yes in one survey and no in the next, so a code is never guessed.
    """
    said = _by_question(codes, questions)
    given: dict[FileItem, set[str]] = defaultdict(set)
    for sitting in giving_way(sittings):
        for item, answer in sitting.answers.items():
            if answer.text and (item.is_closed or item in said):
                given[item].add(answer.text)
    meanings: dict[FileItem, dict[str, str]] = defaultdict(dict)
    unknown: dict[str, list[str]] = defaultdict(list)
    for item, texts in given.items():
        own, lacking = said.get(item, {}), set()
        for text in _codes_among(texts, item, part) | {t for t in texts if canonical(t) in own}:
            code = canonical(text)
            if meaning := own.get(code) or _if_fitting(code, said.get(None, {}).get(code), item):
                meanings[item][text] = meaning
            else:
                lacking.add(code)
        if lacking:
            unknown[listed(sorted(lacking, key=float))].append(item.name)
    if unknown:
        raise InputError(*(_question(part, found, names) for found, names in unknown.items()))
    for sitting in giving_way(sittings):
        for item in meanings.keys() & sitting.answers.keys():
            answer = sitting.answers[item]
            text = meanings[item].get(answer.text, answer.text)
            sitting.answers[item] = replace(answer, text="" if text == _NO_ANSWER else text)
    names = [item.name for item in meanings]
    return [f"Replaced the codes in {listed(names)} by what they mean."] if names else []


def _by_question(
    codes: dict[str, str], questions: Questions
) -> dict[FileItem | None, dict[str, str]]:
    """`1` is for every question, under None, and `S1.2:1` for one."""
    said: dict[FileItem | None, dict[str, str]] = defaultdict(dict)
    for written, meaning in codes.items():
        name, _, code = written.rpartition(":")
        found = questions.with_id(name) if name else []
        if name and len(found) != 1:
            raise InputError(
                f'"{written}" in {option("code")} does not name one question. Write it like '
                f"{questions.items[0].name}:{code.strip()}."
            )
        said[found[0] if name else None][canonical(code)] = meaning
    return dict(said)


def _codes_among(texts: set[str], item: FileItem, part: FilePart) -> set[str]:
    """A number among worded answers was typed, unless it is a survey tool's negative one."""
    if not item.is_closed or any(map(_CODE.fullmatch, item.options)):
        return set()
    numbers = set(filter(_CODE.fullmatch, texts))
    return numbers if numbers == texts else {n for n in numbers if part.tool and "-" in n}


def _if_fitting(code: str, meaning: str | None, item: FileItem) -> str | None:
    """What 1 means for the yes-or-no questions says nothing about a choice."""
    if not meaning or meaning in (code, _NO_ANSWER) or code.startswith("-"):
        return meaning
    if item.options:
        is_letter = meaning in list(ascii_uppercase[: len(item.options)])
        return meaning if is_letter or is_among(meaning, item.options) else None
    return None if truth_of(meaning) is None else meaning


def _question(part: FilePart, codes: str, names: list[str]) -> str:
    first = codes.partition(",")[0]
    return (
        f"{part.table.place} answers {listed(names)} with codes: {codes}. Export the answers as "
        f"text, or say what each code means with {option('code')}, such as {first}=Yes, or "
        f"{names[0]}:{first}=Yes for one question."
    )
