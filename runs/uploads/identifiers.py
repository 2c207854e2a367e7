"""Keeping names, addresses and the like out of the database."""

import re

from django.utils.crypto import salted_hmac

from runs.uploads.cells import row_named
from runs.uploads.parts import Part
from runs.uploads.questions import Questions, text_key
from runs.uploads.surveys import BOOKKEEPING
from tomlab.tables.grid import quoted

_NAMES, _MAIL, _PANEL = "names", "e-mail addresses", "panel ids"
_IP = "IP addresses"
_HEADERS = {
    _NAMES: (
        r"(recipient|participant|respondent|child|student|whatis)?(your)?"
        r"(first|last|full|given|family|sur|user|vor|nach|benutzer)?name"
    ),
    _MAIL: r".*e?mail(address|adresse)?\d*",
    _IP: r"ip|ipaddr(ess)?|ipadresse|remoteaddr",
    "locations": (
        r"(location)?(latitude|longitude)|location(accuracy)?|(home|street|postal)?address"
        r"|adresse|anschrift|street|(zip|post|postal)code|zip|plz|postleitzahl|city|wohnort|gps"
    ),
    "telephone numbers": r"(tele|mobile|cell)?phone(number)?\d*|telefon(nummer)?",
    "dates of birth": r"dob|dateofbirth|birthdate|birthday|geburtsdatum",
    _PANEL: (
        r".*(prolificp?|mturk(worker)?)id.*|workerid|assignmentid|external(data)?reference|token"
        r"|redcapsurveyidentifier|refurl|serial"
    ),
}
_VALUES = {
    _MAIL: re.compile(r"[^@\s]+@[^@\s]+\.\w{2,}"),
    _IP: re.compile(r"\d{1,3}(\.\d{1,3}){3}|([0-9a-f]{0,4}:){3,7}[0-9a-f]{1,4}", re.IGNORECASE),
}
_SAMPLE_ROWS = 200
# These can still tell respondents apart, under a code that does not lead back to them.
CODED = (_NAMES, _MAIL, _PANEL)


def withhold_identifiers(part: Part, questions: Questions) -> None:
    for position, header in enumerate(part.table.headers):
        label = part.labels.get(header, header)
        if not part.has_header or questions.with_id(header) or questions.with_text(label):
            continue
        if kind := _by_header(part, header, label) or _by_values(part, position):
            part.withheld[header] = kind
            for row in part.table.rows:
                value = row.cells[position].strip() if kind in CODED else ""
                if value and row_named(value) not in ("key", "summary"):
                    value = _code(value, questions.test.study_id)
                row.cells[position] = value


def code_addresses(part: Part, position: int, study: int) -> None:
    """In a column of ids, some people give their e-mail address. The others keep their ids."""
    rows = [row for row in part.table.rows if "@" in row.cells[position]]
    for row in rows:
        row.cells[position] = _code(row.cells[position].strip(), study)
    if rows:
        part.notes.append(
            f"Replaced the {_MAIL} in {quoted(part.table.headers[position])} by codes."
        )


def identifies(header: str) -> str | None:
    """The kind of identifier that a column with this header holds, if any."""
    key = text_key(header)
    return next((kind for kind, pattern in _HEADERS.items() if re.fullmatch(pattern, key)), None)


def _by_header(part: Part, header: str, label: str) -> str | None:
    if part.suggested.get(header) == BOOKKEEPING and header.endswith("Time"):
        return None
    return identifies(header) or identifies(label)


def _by_values(part: Part, position: int) -> str | None:
    cells = (row.cells[position].strip() for row in part.table.rows[:_SAMPLE_ROWS])
    values = [cell for cell in cells if cell]
    for kind, pattern in _VALUES.items():
        if sum(len(v) < 255 and bool(pattern.fullmatch(v)) for v in values) > len(values) / 2:
            return kind
    return None


def _code(value: str, study: int) -> str:
    keyed = salted_hmac(f"respondent of study {study}", value.casefold(), algorithm="sha256")
    return "R-" + keyed.hexdigest()[:10]
