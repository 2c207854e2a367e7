import csv
import json
import sqlite3
import subprocess
import time
from contextlib import closing
from io import StringIO

import pytest
from django.core.management import call_command
from python_calamine import CalamineWorkbook

from runs.models import Sitting, Upload
from tests import making
from tests.machine import TOMLAB, environment, tomlab
from tests.runs.uploads.uploading import answers, as_csv, upload
from tomlab.errors import InputError


@pytest.fixture
def run_command(test, tmp_path):
    def run(content, *arguments):
        (path := tmp_path / "answers.csv").write_text(content, encoding="utf-8")
        out, where = StringIO(), ["--study", test.study.slug, "--test", test.name]
        call_command("import_responses", path, *where, "--source", "M", *arguments, stdout=out)
        return out.getvalue()

    return run


def test_the_command_says_what_it_stored_and_names_its_own_options(run_command, test):
    said = run_command(
        "ID,Answer 1,Score 1,age\nS1,a,1,9", "--repetition=2", "--column=age=attribute"
    )
    assert said.startswith("Stored 4 responses in 1 sitting from M.\n")
    assert "name who gave them with --scores-by." in said
    assert answers(test) == {"2": ["a", "<missing>", "<missing>", "<missing>"]}
    assert Sitting.objects.get().factors == {"age": "9"}


def test_a_dry_run_stores_nothing(run_command):
    assert run_command("id,S1.1\nP1,a", "--dry-run").startswith("Would store 4 responses")
    assert not Upload.objects.exists()


def test_the_command_makes_no_source_of_one_respondent_s_file(test, tmp_path):
    (path := tmp_path / "Anna_Meier.csv").write_text("id,S1.1\nP1,a", encoding="utf-8")
    with pytest.raises(InputError, match=r"Name the source with --source.*set --kind to model"):
        call_command("import_responses", path, "--study", test.study.slug, "--test", test.name)
    assert not test.study.sources.exists()


def test_a_bad_row_at_the_end_stores_nothing(run_command):
    with pytest.raises(InputError, match=r'row 3, column "question_id".*--ignore-unknown'):
        run_command("question_id,response\nS1.1,a\nS7.1,b")
    assert not Sitting.objects.exists()
    assert not Upload.objects.exists()


def exported_responses(path):
    """Read without tomlab's own readers."""
    if path.suffix == ".json":
        return [row["response"] for row in json.loads(path.read_bytes())]
    if path.suffix == ".xlsx":
        header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    else:
        header, *rows = csv.reader(StringIO(path.read_bytes().decode("utf-8-sig"), newline=""))
    return [row[header.index("response")] for row in rows]


@pytest.mark.parametrize("format", ["csv", "xlsx", "json"])
def test_awkward_answers_survive_upload_export_and_uploading_that(study, tmp_path, format):
    texts = ["None", "NA", "007", "=1+1", "Größe", "🙂", "one\ntwo", ' "so", she said ']
    test, path = making.small_test(study, questions=4), tmp_path / f"out.{format}"
    upload(test, as_csv([["respondent", *(f"Q{n}" for n in range(1, 9))], ["007", *texts]]))
    call_command("export", "responses", study=study.slug, output=path, stderr=StringIO())
    guarded = ["'=1+1" if text == "=1+1" and format == "csv" else text for text in texts]
    assert exported_responses(path) == guarded
    upload(test, {path.name: path.read_bytes()}, "Again")
    assert answers(test, "Again") == {"007": texts}


def test_a_killed_import_shows_nothing_and_the_next_one_stores_all_once(tmp_path):
    data, test, file = tmp_path / "data", tmp_path / "test.csv", tmp_path / "answers.csv"
    test.write_text("story_id,story,question_id,question,answer\nS,Once.,1,Where?,Here")
    file.write_text("respondent,S.1\n" + "".join(f"P{n},here\n" for n in range(4000)))
    tomlab(data, "import-test", test, "--study", "s", "--name", "t")
    arguments = ["import-responses", str(file), "--study", "s", "--test", "t", "--source", "P"]

    def states():
        with closing(sqlite3.connect(data / "tomlab.sqlite3", timeout=20)) as database:
            return dict(database.execute("SELECT state, COUNT(*) FROM runs_sitting GROUP BY 1"))

    with subprocess.Popen([*TOMLAB, *arguments], env=environment(data)) as process:
        while not states() and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    assert list(states()) == ["staged"]
    assert tomlab(data, *arguments).stdout.startswith("Stored 4,000 responses")
    assert states() == {"ended": 4000}
