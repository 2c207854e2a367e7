"""Keeping names, addresses and the like out of the database."""

import re

from django.utils.crypto import salted_hmac

from runs.uploads.parts import Part
from runs.uploads.questions import Questions, text_key
from runs.uploads.surveys import BOOKKEEPING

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
        r"prolific(pid|id)|(mturk)?workerid|assignmentid|external(data)?reference|token"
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
                row.cells[position] = value and _code(value, questions.test.study_id)


def _by_header(part: Part, *names: str) -> str | None:
    if part.suggested.get(names[0]) == BOOKKEEPING and names[0].endswith("Time"):
        return None
    keys = set(map(text_key, names))
    for kind, pattern in _HEADERS.items():
        if any(re.fullmatch(pattern, key) for key in keys):
            return kind
    return None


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
