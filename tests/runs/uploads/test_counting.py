"""The count that is made while files are read refuses nothing that the plan would take."""

import json

import pytest

from runs.uploads.uploads import plan_of
from tests.runs.uploads.uploading import draft
from tomlab.errors import InputError


@pytest.fixture(autouse=True)
def _twelve_responses_at_most(monkeypatch):
    """That is three sittings of the test's four questions."""
    monkeypatch.setattr("runs.uploads.files.MAX_RESPONSES_PER_UPLOAD", 12)
    monkeypatch.setattr("tomlab.tables.delimited._LARGE", 12)


LINES = (json.dumps({"id": name, "S1.1": "a", "gaze": [1] * 300}) for name in ("P1", "P2", "P3"))
FULL = {
    "trials.csv": "respondent,S1.1,S1.2\nP1,a,\nP1,,b\nP2,c,\nP2,,d\nP3,e,\nP3,,f\n",
    "visits.csv": "seen,S1.1,S1.2\n1,a,b\n2,,\n3,c,d\n4,,\n5,e,f\n",
    "gaze.jsonl": "\n".join(LINES),
}


@pytest.mark.parametrize("name", FULL)
def test_an_upload_at_the_limit_is_taken(test, name):
    assert plan_of(draft(test, {name: FULL[name]})).report()["responses"] == 12


@pytest.mark.parametrize("first", ["respondent", "seen"])
def test_questions_that_a_file_lacks_count_too(test, first):
    with pytest.raises(InputError, match="at least 20 responses"):
        draft(test, f"{first},S1.1,S1.2\n" + "".join(f"P{n},a,b\n" for n in range(5)))
