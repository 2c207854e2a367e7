"""Hypothesis strategies that spoil a sound file a little: random bytes seldom get past a header."""

import copy
import csv
import io
import json
import os
import re
import zipfile

import xlsxwriter
import yaml
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

AWKWARD = [
    *("", " ", "0", "1", "-1", "2", "1.5", "1,5", "-99", "1e999", "nan", "inf", "²", "٣", "9" * 30),
    *("9" * 5000, "x" * 300, "ß" * 200, "yes", "no", "null", "en", "de", "=1+1", "a|b", "a\nb"),
    *("[", "{", "[1]", "{}", '{"a": [null]}', '["a", "a"]', '{"a": "\\u0000"}', '{"a": "\\ud800"}'),
    *("{0}", "%s", "(", "😀", "\u200b", "<b>", "2024-13-45", "a@example.org"),
]
TABLE_FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "yaml")
_TOKEN = re.compile(rb'(?<==")[^"]*|(?<=>)[^<]+|<[^>]+>')
_AWKWARD_XML = [
    *(b"", b"0", b"-1", b"A0", b"ZZZZZZZ1", b"A4294967297", b"B9:A1", b"A1:XFD1048576", b"1e999"),
    *(b"99999999999", b"s", b"e", b"d", b"b", b"hidden", b"_x0000_", b"_xD800_", b"&#0;", b"<"),
    *(b"<c><v>1</v></c>", b"<row/>", b"<f>A1</f>", b'<text:s text:c="-9"/>'),
]


def examples(count):
    """TOMLAB_TEST_EFFORT=20 tries twenty times as many."""
    effort = int(os.environ.get("TOMLAB_TEST_EFFORT", "1"))
    return settings(max_examples=count * effort, suppress_health_check=list(HealthCheck))


def _one_of(draw, items):
    return draw(st.sampled_from(list(items)))


@st.composite
def tables(draw, rows, words=()):
    """These rows with a few cells, rows or columns changed. `words` are headers worth trying."""
    rows = [list(row) for row in rows]
    own = sorted({cell for row in rows for cell in row})
    texts = st.one_of(st.sampled_from(pool) for pool in (AWKWARD, own, list(words)) if pool)
    for _ in range(draw(st.integers(1, 4))):
        row, column = _one_of(draw, range(len(rows))), _one_of(draw, range(len(rows[0])))
        change = _one_of(draw, ["cell"] * 4 + ["header", "fill", "add", "drop", "copy", "cut"])
        if change in ("cell", "header"):
            rows[row if change == "cell" else 0][column] = draw(texts)
        elif change in ("fill", "add"):
            text, header = draw(texts), _one_of(draw, words or AWKWARD)
            for cells in rows[1:]:
                cells[column : column + (change == "fill")] = [text]
            rows[0][column:column] = [header] if change == "add" else []
        elif change == "drop" and len(rows[0]) > 1:
            rows = [cells[:column] + cells[column + 1 :] for cells in rows]
        elif change == "copy":
            rows.append(list(rows[row]))
        elif len(rows) > 1:
            del rows[row]
    return rows


def _places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key])


@st.composite
def documents(draw, document):
    """This document with a few values replaced, removed, renamed or copied from elsewhere."""
    document = copy.deepcopy(document)
    others = [None, [], {}, [[]], [None], {"a": {}}, True, -1, 1.5]
    values = st.sampled_from(AWKWARD) | st.sampled_from(others).map(copy.deepcopy)
    for _ in range(draw(st.integers(1, 3))):
        if not (places := list(_places(document))):
            break
        parent, key = places[_one_of(draw, range(len(places)))]
        change = _one_of(draw, ["replace", "replace", "remove", "rename", "copy"])
        if change == "replace":
            parent[key] = draw(values)
        elif change == "copy":
            source, name = places[_one_of(draw, range(len(places)))]
            parent[key] = copy.deepcopy(source[name])
        elif change == "remove":
            del parent[key]
        elif isinstance(parent, dict):
            parent[_one_of(draw, AWKWARD)] = parent.pop(key)
        else:
            parent.append(copy.deepcopy(parent[key]))
    return document


@st.composite
def archives(draw, data):
    """This zipped workbook, still a sound archive, with a few tags or values changed inside."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    read = [name for name in parts if re.search(r"sheet1|shared|workbook|content\.xml", name)]
    for _ in range(draw(st.integers(1, 2))):
        name = _one_of(draw, read)
        start, end = _one_of(draw, (token.span() for token in _TOKEN.finditer(parts[name])))
        parts[name] = parts[name][:start] + _one_of(draw, _AWKWARD_XML) + parts[name][end:]
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return out.getvalue()


def written(rows, format):
    """A table as a file, written without tomlab's code."""
    entries = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    if format == "xlsx":
        with xlsxwriter.Workbook(out := io.BytesIO(), {"in_memory": True}) as book:
            sheet = book.add_worksheet()
            for top, row in enumerate(rows):
                for left, cell in enumerate(row):
                    sheet.write_string(top, left, cell)
        return out.getvalue()
    if format in ("csv", "tsv"):
        csv.writer(text := io.StringIO(), delimiter="," if format == "csv" else "\t").writerows(
            rows
        )
        return text.getvalue().encode()
    if format == "jsonl":
        return "\n".join(map(json.dumps, entries)).encode()
    dump = json.dumps if format == "json" else lambda rows: yaml.safe_dump(rows, sort_keys=False)
    return dump(entries).encode()
