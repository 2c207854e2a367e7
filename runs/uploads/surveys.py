"""What survey tools and jsPsych add to a table of answers."""

import json
import re
from collections.abc import Callable, Iterator

from runs.uploads.parts import FilePart, distinct, drop_rows
from tomlab.core.text import digest
from tomlab.tables import Row, Table, header_key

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
    "starttime", "completiontime", "lastmodifiedtime",
    "startzeit", "fertigstellungszeit", "zeitpunktderletztenänderung",
}  # fmt: skip

_IDS = ("subjectid", "participantid", "subject", "participant", "prolificpid", "runid", "workerid")
_UNNAMED = re.compile(r"Q(\d+)")
_OWN_KEYS = {
    "rt", "response", "responses", "trialtype", "trialindex", "timeelapsed", "internalnodeid",
    "stimulus", "questionorder", "pluginversion", "storyid", "questionid", "success", "timeout",
}  # fmt: skip
_Trial = dict[str, str]


def tidy_survey(part: FilePart) -> None:
    """If a survey tool wrote this part, leave one header row and a row per respondent."""
    for tool, tidy in _TOOLS.items():
        if tidy(part):
            part.tool = tool
            return


def is_jspsych(table: Table) -> bool:
    return {"trialtype", "trialindex"} <= set(map(header_key, table.headers))


def jspsych_part(table: Table) -> FilePart:
    keys = list(map(header_key, table.headers))
    named = next((key for key in _IDS if key in keys), None)
    names = dict(zip(keys, table.headers, strict=True))
    id_header = names[named] if named else "respondent"
    people = []
    for number, trials in _sittings(table, keys, named):
        pairs = [pair for trial in trials for pair in _answers(trial)]
        cells = dict(zip(distinct([name for name, _ in pairs]), (t for _, t in pairs), strict=True))
        for key in keys:  # what the experiment added to every trial, such as a condition
            if key not in _OWN_KEYS and len({trial[key] for trial in trials}) == 1:
                cells.setdefault(names[key], trials[0][key])
        # The first trials' times, to the millisecond, tell people apart where nothing else does.
        cells[id_header] = trials[0][named] if named else digest(trials[:3])[:8]
        people.append((number, cells))
    headers = list(dict.fromkeys([id_header, *(name for _, cells in people for name in cells)]))
    rows = [Row(number, [cells.get(name, "") for name in headers]) for number, cells in people]
    wide = Table(table.filename, table.sheet, headers, rows, table.unit)
    return FilePart(wide, tool="jsPsych", suggested={id_header: "respondent"})


def _qualtrics(part: FilePart) -> bool:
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


def _is_trial(part: FilePart, cells: list[str]) -> bool:
    status = _cell(part, cells, "Status").casefold()
    return (
        status in ("1", "2", "17")  # a preview, a generated test response, an offline preview
        or any(word in status for word in ("preview", "vorschau", "test"))
        or _cell(part, cells, "DistributionChannel") in ("preview", "test")
    )


def _sosci(part: FilePart) -> bool:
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


def _limesurvey(part: FilePart) -> bool:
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


def _redcap(part: FilePart) -> bool:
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


def _microsoft_forms(part: FilePart) -> bool:
    times = [name for name in part.table.headers if header_key(name) in _MICROSOFT_TIMES]
    if header_key(part.table.headers[0]) != "id" or len(times) < 2:
        return False
    part.suggested.update(
        dict.fromkeys(times, BOOKKEEPING), **{part.table.headers[0]: "respondent"}
    )
    return True


def _google_forms(part: FilePart) -> bool:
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


def _cell(part: FilePart, cells: list[str], header: str) -> str:
    headers = part.table.headers
    position = headers.index(header) if header in headers else part.table.column(header)
    return "" if position is None else cells[position].strip()


def _suggest(part: FilePart, /, **uses: str) -> None:
    by_key = {header_key(name): use for name, use in uses.items()}
    for header in part.table.headers:
        if use := by_key.get(header_key(header)):
            part.suggested[header] = use


_TOOLS: dict[str, Callable[[FilePart], bool]] = {
    "Qualtrics": _qualtrics,
    "SoSci Survey": _sosci,
    "LimeSurvey": _limesurvey,
    "REDCap": _redcap,
    "Microsoft Forms": _microsoft_forms,
    "Google Forms": _google_forms,
}


def _sittings(table: Table, keys: list[str], named: str | None) -> list[tuple[int, list[_Trial]]]:
    sittings: dict[object, tuple[int, list[_Trial]]] = {}
    passes, last_index, person = 0, -1, ""
    for row in table.rows:
        trial = dict(zip(keys, row.cells, strict=True))
        if trial["trialindex"].isdecimal():
            if int(trial["trialindex"]) <= last_index:
                passes, person = passes + 1, ""
            last_index = int(trial["trialindex"])
        sittings.setdefault(passes, (row.number, []))[1].append(trial)
        if named and trial[named].strip() not in ("", person):
            if person:
                moved = sittings[passes][1].pop()
                passes += 1
                sittings[passes] = row.number, [moved]
            person = trial[named].strip()
    for _, trials in sittings.values() if named else ():
        assert named
        trials[0][named] = next((trial[named] for trial in trials if trial[named].strip()), "")
    return list(sittings.values())


def _answers(trial: _Trial) -> Iterator[tuple[str, str]]:
    """A trial's answers, each under the best name that the trial offers."""
    text = trial.get("response") or trial.get("responses", "")
    story, question = trial.get("storyid", ""), trial.get("questionid", "")
    try:
        answers = json.loads(text, parse_float=str, parse_int=str)
    except (ValueError, RecursionError):
        answers = None
    if not isinstance(answers, dict):
        answers = {question: text} if question else {}
    for name, answer in answers.items():
        unnamed = _UNNAMED.fullmatch(name)
        if question and len(answers) == 1:
            name = question
        elif story and unnamed:
            name = str(int(unnamed[1]) + ("Q0" in answers))  # else they were named Q1, Q2
        elif unnamed and name != "Q0" and "Q0" in answers:
            name += " (unnamed)"  # jsPsych counts from 0, so its Q1 is not question 1
        if not isinstance(answer, str):
            answer = "" if answer is None else json.dumps(answer, ensure_ascii=False)
        yield f"{story}.{name}" if story and not name.startswith(story + ".") else name, answer
