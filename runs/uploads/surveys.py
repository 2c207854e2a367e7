"""What survey tools add to a table of answers: header rows, trial runs and codes of their own."""

import re
from collections.abc import Callable

from runs.uploads.parts import Part, distinct, drop_rows
from tomlab.tables import header_key

BOOKKEEPING = "bookkeeping"

_IMPORT_ID = re.compile(r"""\{\s*['"]ImportId['"]""")
_CODE_AND_TEXT = re.compile(r"(\S+?)\. (.*)", re.DOTALL)
_TRIAL_RUN = "a preview or test of the survey"
_QUALTRICS_OWN = """StartDate EndDate Status Progress Duration(inseconds) RecordedDate ResponseSet
    DistributionChannel""".split()  # noqa: SIM905
_SOSCI_OWN = re.compile(
    r"SERIAL|REF|QUESTNNR|MODE|STARTED|TIME_?(\d+|SUM|RSI)|MAILSENT|LASTDATA|STATUS|Q_VIEWER"
    r"|LASTPAGE|MAXPAGE|MISSING|MISSREL|DEG_TIME"
)
_LIME_OWN = re.compile(r"lastpage|seed|startdate|datestamp|interviewtime|groupTime\d+")
_GOOGLE_TIME = {"timestamp", "zeitstempel", "horodateur", "marcatemporal", "tijdstempel"}
_REDCAP_STATES = {"", "0", "1", "2", "Incomplete", "Unverified", "Complete"}
_OF_A_LOG = {"questionid", "storyid", "question", "story"}
_MICROSOFT_TIMES = {
    *("starttime", "completiontime", "lastmodifiedtime"),
    *("startzeit", "fertigstellungszeit", "zeitpunktderletztenänderung"),
}


def tidy_survey(part: Part) -> None:
    """If a survey tool wrote this part, leave one header row and a row per respondent."""
    for tool, tidy in _TOOLS.items():
        if tidy(part):
            part.tool = tool
            return


def _qualtrics(part: Part) -> bool:
    table = part.table
    top = table.rows[:2]
    ids = [row for row in top if any(map(_IMPORT_ID.match, row.cells))]
    is_legacy = bool(top) and table.headers[0] == "V1" and top[0].cells[0] == "ResponseID"
    has_own_columns = {"responseid", "startdate", "finished"} <= set(map(header_key, table.headers))
    if not (ids or is_legacy or has_own_columns):
        return False
    labels = [row for row in top[:1] if row not in ids]
    if labels and not (ids or is_legacy):
        labels = [
            row for row in labels if re.fullmatch(r"\D+", _cell(part, row.cells, "StartDate"))
        ]
    for row in labels:
        if is_legacy:
            renamed = zip(table.headers, row.cells, strict=True)
            table.headers = distinct([b if re.fullmatch(r"V\d+", a) else a for a, b in renamed])
        part.labels.update(zip(table.headers, row.cells, strict=True))
    drop_rows(part, labels + ids, "further header rows")
    drop_rows(part, [row for row in part.table.rows if _is_trial(part, row.cells)], _TRIAL_RUN)
    _suggest(part, ResponseId="respondent", Finished="finished", UserLanguage="language")
    _suggest(part, **dict.fromkeys(_QUALTRICS_OWN, BOOKKEEPING))
    part.blank_codes = ["-99"]
    return True


def _is_trial(part: Part, cells: list[str]) -> bool:
    status = _cell(part, cells, "Status").casefold()
    return (
        status in ("1", "2", "17")  # a preview, a generated test response, an offline preview
        or any(word in status for word in ("preview", "vorschau", "test"))
        or _cell(part, cells, "DistributionChannel") in ("preview", "test")
    )


def _sosci(part: Part) -> bool:
    table = part.table
    if "CASE" not in table.headers or not any(
        name == "FINISHED" or _SOSCI_OWN.fullmatch(name) for name in table.headers
    ):
        return False
    if not all(_cell(part, row.cells, "CASE").isdecimal() for row in table.rows[1:2]):
        return False
    labels = [row for row in table.rows[:1] if not _cell(part, row.cells, "CASE").isdecimal()]
    for row in labels:
        part.labels.update(zip(table.headers, row.cells, strict=True))
    drop_rows(part, labels, "a second header row")
    modes = ("pretest", "admin", "debug")
    trials = [row for row in part.table.rows if _cell(part, row.cells, "MODE") in modes]
    drop_rows(part, trials, _TRIAL_RUN)
    part.suggested.update(dict.fromkeys(filter(_SOSCI_OWN.fullmatch, table.headers), BOOKKEEPING))
    _suggest(part, CASE="respondent", FINISHED="finished", LANGUAGE="language")
    part.blank_codes = ["-9"]
    return True


def _limesurvey(part: Part) -> bool:
    split = [_CODE_AND_TEXT.fullmatch(header) for header in part.table.headers]
    codes = [m[1] if m else header for m, header in zip(split, part.table.headers, strict=True)]
    if {"id", "submitdate"} <= set(codes):
        part.table.headers = distinct(codes)
        part.labels = {code: m[2] for code, m in zip(part.table.headers, split, strict=True) if m}
    elif not {"Response ID", "Date submitted"} <= set(codes):
        return False
    timers = [code.partition("[")[0] + "Time" for code in codes]
    own = [*filter(_LIME_OWN.fullmatch, codes), *timers, "Last page", "Seed", "Date started"]
    _suggest(part, **dict.fromkeys([*own, "Date last action"], BOOKKEEPING))
    _suggest(part, id="respondent", submitdate="finished", startlanguage="language")
    _suggest(part, ResponseID="respondent", DateSubmitted="finished", StartLanguage="language")
    return True


def _redcap(part: Part) -> bool:
    headers = part.table.headers
    forms = [name for name in headers if name.endswith("_complete") or name.startswith("Complete?")]
    states = {row.cells[headers.index(name)] for name in forms[:1] for row in part.table.rows}
    # REDCap's "complete" is 2. A 1 with no 2 beside it is somebody's own way of saying yes.
    has_forms = forms and states <= _REDCAP_STATES and ("2" in states or "1" not in states)
    if not has_forms and not any(name.startswith("redcap_") for name in headers):
        return False
    own = [name for name in headers if name.startswith("redcap_") or name.endswith("_timestamp")]
    part.suggested.update(dict.fromkeys(own, BOOKKEEPING))
    part.suggested.update(dict.fromkeys(forms, "finished"))
    part.suggested[headers[0]] = "respondent"
    _suggest(part, redcap_event_name="repetition")
    return True


def _microsoft_forms(part: Part) -> bool:
    times = [name for name in part.table.headers if header_key(name) in _MICROSOFT_TIMES]
    if header_key(part.table.headers[0]) != "id" or len(times) < 2:
        return False
    part.suggested.update(
        dict.fromkeys(times, BOOKKEEPING), **{part.table.headers[0]: "respondent"}
    )
    return True


def _google_forms(part: Part) -> bool:
    table = part.table
    keys = set(map(header_key, table.headers))
    if header_key(table.headers[0]) not in _GOOGLE_TIME or keys & _OF_A_LOG:
        return False
    # With no id, the time of sending is what a later export still has in common with this one.
    times = distinct([row.cells[0].strip() for row in table.rows])
    for row, time in zip(table.rows, times, strict=True):
        row.cells[0] = time if row.cells[0].strip() else ""
    part.suggested[table.headers[0]] = "respondent"
    return True


def _cell(part: Part, cells: list[str], header: str) -> str:
    headers = part.table.headers
    position = headers.index(header) if header in headers else part.table.column(header)
    return "" if position is None else cells[position].strip()


def _suggest(part: Part, /, **uses: str) -> None:
    by_key = {header_key(name): use for name, use in uses.items()}
    for header in part.table.headers:
        if use := by_key.get(header_key(header)):
            part.suggested[header] = use


_TOOLS: dict[str, Callable[[Part], bool]] = {
    "Qualtrics": _qualtrics,
    "SoSci Survey": _sosci,
    "LimeSurvey": _limesurvey,
    "REDCap": _redcap,
    "Microsoft Forms": _microsoft_forms,
    "Google Forms": _google_forms,
}
