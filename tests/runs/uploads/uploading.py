"""Uploading in tests, and reading back what was stored."""

import csv
import io

import pytest
import xlsxwriter

from runs.definitions.outlines import Outline
from runs.definitions.tests import create_test
from runs.models import Response, Sitting
from runs.uploads import uploads
from runs.uploads.parts import checked_choices
from runs.uploads.uploads import plan_of
from tomlab.jobs.leases import work
from tomlab.labs.audit import AUTOMATIC, COMMAND

WIDE = "respondent,S1.1,S1.2,S2.1,S2.2\nP1,a,b,c,d\nP2,e,f,g,h\n"


def draft(test, files, source="People", **choices):
    """`files` is one file's content, or several by name."""
    named = files if isinstance(files, dict) else {"answers.csv": files}
    sent = [(name, d.encode() if isinstance(d, str) else d) for name, d in named.items()]
    return uploads.receive(test, sent, checked_choices(source=source, **choices), by=AUTOMATIC)


def upload(test, files, source="People", **choices):
    made = draft(test, files, source, **choices)
    work(uploads.confirm_upload(made, by=COMMAND).pk)
    made.refresh_from_db()
    if made.state != "stored":
        made.job.refresh_from_db()
        pytest.fail(made.job.message)
    return made


def problems(test, files, source="People", **choices):
    return "\n".join(plan_of(draft(test, files, source, **choices)).problems)


def remarks(made):
    return "\n".join(made.report["notes"] + made.report["warnings"])


def answers(test, source=None):
    """By sitting, in the test's order: an answer's text, or its status in angle brackets."""
    sittings = Sitting.objects.visible().filter(run__test=test)
    sittings = sittings.filter(run__source__label=source) if source else sittings
    order = ("wording__question__story__position", "wording__question__position")
    return {
        sitting.label: [
            response.text if response.status == "answered" else f"<{response.status}>"
            for response in Response.objects.filter(sitting=sitting).order_by(*order)
        ]
        for sitting in sittings
    }


def as_csv(rows, delimiter=","):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(rows)
    return out.getvalue()


def workbook(sheets):
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for top, row in enumerate(rows):
                for left, cell in enumerate(row):
                    sheet.write_string(top, left, cell)
    return out.getvalue()


def with_questions(study, stories, scheme="correct"):
    """A test from {story's id: {question's id: text}}."""
    outlined = [
        {
            "id": story,
            "text": {"en": f"What happened in {story}."},
            "questions": [
                {"id": code, "wordings": {"en": {"text": text}}} for code, text in asked.items()
            ],
        }
        for story, asked in stories.items()
    ]
    outline = Outline(name="Survey", scheme=scheme, stories=outlined)
    return create_test(study=study, outline=outline, by=COMMAND)
