import csv
import hashlib
import io
import random
import re
import subprocess
import zipfile

import docx
import pytest
from django.core.management import call_command

from runs.llm.connections import save_connection
from runs.llm.grids import GridPlan, Target, start_grid
from runs.llm.settings import CallSettings
from scoring.report.bundle import report_file, write_bundle
from scoring.report.chapters import Chapter
from scoring.report.sharing import Sharing
from scoring.results.blocks import ShownTable, plain_row
from scoring.results.comparisons import save_comparison
from scoring.results.designs import Design
from scoring.results.snapshots import LiveResults, Scope
from scoring.scores.exclusions import exclude
from tests import making
from tests.machine import lacking, program
from tests.mock_model import mock_model
from tests.rating import deal, decide_next, rate_all, rate_by_digits
from tests.scoring.results.scored import scored_run, with_totals
from tomlab.errors import InputError
from tomlab.jobs.leases import work
from tomlab.labs.audit import COMMAND


@pytest.fixture
def rated(study, rater, partner, by):
    """Three people and a model, rated twice; the raters differ on one answer."""
    test = making.small_test(study)
    people = {
        f"SECRET-{n}": [f"{v} OWN-WORDS {n}" for v in row]
        for n, row in enumerate(["1111", "1100", "1000", "0000"])
    }
    run = making.run(test, "Students", people)
    making.run(test, "<Model>\x01", {"1": "1110", "2": "1110", "3": "0110"})
    run.sittings.update(factors={"age": "21", "town": "HOME-TOWN"})
    study.sources.update(kind="model")
    study.sources.filter(label="Students").update(kind="people")
    deal(test, [rater, partner], with_scored=True)
    rate_all(study, rater, lambda text: int(text[0]))
    rate_all(study, partner, lambda text: int(text[0]) if text != "0" else 1)
    for _ in range(2):
        decide_next(study, by, 0)
    exclude(
        test,
        run.sittings.get(label="SECRET-3"),
        ground="attention",
        reason="SECRET-3 fell asleep.",
        by=by,
    )
    return test


def bundle(study, frozen=None, **sharing):
    out = io.BytesIO()
    write_bundle(Scope(study, snapshot=frozen), Sharing(**sharing), out=out, by=COMMAND)
    with zipfile.ZipFile(out) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def all_text(files):
    with zipfile.ZipFile(io.BytesIO(files["report.docx"])) as word:
        return b"".join([*files.values(), word.read("word/document.xml")]).decode(errors="replace")


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def test_the_methods_say_what_happened(rated):
    text = " ".join(Chapter(LiveResults(rated)).methods)
    for fact in (
        "2 stories with 4 questions",
        "4 participants (age: M = 21.0, SD = 0.0, range 21) took the test in English",
        "(3 sittings in English) were collected elsewhere",
        "κ = ",
        "Of Students, 1 sitting was excluded (failed attention checks).",
    ):
        assert fact in text


def test_a_collected_run_brings_its_settings_and_prompts_but_no_address(
    transactional_db, study, by, monkeypatch, quick_figures
):
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    test = making.small_test(study)
    with mock_model(lambda messages: "An answer") as server:
        connection = save_connection(
            name="LAB-SERVER", address=server.url, key="sk-k3y", by=COMMAND
        )
        targets = [Target(name, connection) for name in ("small", "large")]
        plan = GridPlan(
            test, targets, ["en"], repetitions=2, settings=CallSettings(temperature=0, seed=7)
        )
        for run in start_grid(plan, by=by):
            assert work(run.job_id)
    chapter = Chapter(LiveResults(test))
    assert re.search(
        r"small.* and large.* were asked on \d+ \w+ \d{4}, with 2 repetitions in English each "
        r"\(prompt version “open”; each question alone with its story; temperature 0; seed 7, "
        r"raised by 1 for each further repetition of a run\)",
        chapter.methods[0],
    )
    assert all(sitting.at_temperature_zero for sitting in chapter.dataset.sittings)
    files = bundle(study)
    assert files[f"prompts/run-{run.pk}-requests.jsonl"].count(b"Story 2 in en.") == 2
    assert not re.search("LAB-SERVER|sk-k3y|127.0.0.1", all_text(files))
    assert "Story 2 in" not in all_text(bundle(study, stories=False))


def test_the_html_and_word_reports_hold_the_same_numbers_and_names_as_text(
    rated, study, quick_figures
):
    page = report_file(Scope(study), "html", by=COMMAND).decode()
    assert "&lt;Model&gt;" in page and "<Model>" not in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert "Students reached 58.3% (<i>M</i> = 2.33, <i>SD</i> = 1.53, <i>n</i> = 3)" in page
    word = docx.Document(io.BytesIO(report_file(Scope(study), "docx", by=COMMAND)))
    assert (len(word.tables), len(word.inline_shapes)) == (page.count("<table"), page.count("<img"))
    assert 'w:instr="PAGE"' in word.sections[0].footer._element.xml
    tables = [[[cell.text for cell in row.cells][:4] for row in t.rows[1:]] for t in word.tables]
    assert [["<Model> ", "3", "2.67", "0.58"], ["Students", "3", "2.33", "1.53"]] in tables


def test_a_saved_comparison_that_no_longer_fits_is_reported_as_such(
    rated, study, by, quick_figures
):
    save_comparison(rated, Design(method="welch_t"), by=by)
    assert b"Welch&#x27;s t test showed" in report_file(Scope(study), "html", by=by)
    rated.runs.first().sittings.update(state="staged")
    assert b"no longer fits the data" in report_file(Scope(study), "html", by=by)


def test_the_bundle_names_no_participant_or_rater(rated, study, by, quick_figures):
    save_comparison(rated, Design(pairing="sitting"), by=by)
    files = bundle(study)
    text = all_text(files)
    assert not re.search("SECRET|HOME-TOWN|(First|Second) rater|(first|second)-rater", text)
    assert "OWN-WORDS" not in text and "Story 1 in en." in text
    assert [(r["sitting"], r["total"]) for r in rows(files["data/totals-wide.csv"])] == [
        *(("anon-001", "4"), ("anon-002", "2"), ("anon-003", "1")),
        *(("1", "3"), ("2", "3"), ("3", "2")),
    ]
    sums = files.pop("SHA256SUMS").decode().splitlines()
    assert sums == [f"{hashlib.sha256(data).hexdigest()}  {name}" for name, data in files.items()]


def test_the_lead_chooses_what_else_stays_out_or_goes_in(rated, study, quick_figures):
    files = bundle(study, stories=False, answers=False, details=("age",))
    assert not re.search(r"OWN-WORDS|HOME-TOWN|Story 1 in|Question 1\.1|Key 1", all_text(files))
    assert rows(files["data/totals-wide.csv"])[0]["age"] == "21"
    with pytest.raises(InputError, match="They have: age, town"):
        bundle(study, details=("height",))


def unpacked(study, folder, frozen=None):
    """Returns a function that runs the bundle's script."""
    rscript = program("Rscript")
    for name, content in bundle(study, frozen).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    command = [rscript, "recompute.R"]
    return lambda: subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_r_script_checks_the_bootstrap_and_a_mixed_model_or_says_that_it_cannot(
    study, rater, partner, by, tmp_path, quick_figures
):
    test = making.small_test(study, "faux-pas", kinds=["faux pas"] * 2)
    luck = random.Random(1)

    def answers(name):  # the raters differ on few cards, but there on most answers
        cards = [luck.choice([["10", "10", "01"], *[["11", "00", "11"]] * 3]) for _ in range(2)]
        return [f"{luck.choice(card) if at else '11'} {name}" for card in cards for at in range(8)]

    making.run(test, "a", {str(n): answers(n) for n in range(6)})
    deal(test, [rater, partner], with_scored=True)
    rate_by_digits(study, rater, partner)
    other = making.small_test(study, kinds=[""] * 6, name="other")
    for source, totals in (("a", [3, 5, 6, 9]), ("b", [10, 12, 11, 7]), ("perfect", [12])):
        scored_run(other, source, with_totals(totals, 12))
    save_comparison(other, Design(method="mixed_model"), by=by)
    run = unpacked(study, tmp_path)
    result = run()
    assert result.returncode == 0, result.stdout + result.stderr
    assert "bootstrapped by card" in result.stdout
    assert ("story_sd" in result.stdout) != ("SKIPPED: the mixed models" in result.stdout)
    # The interval that takes a card's answers as independent must not pass for it.
    file = tmp_path / "check/kappa.csv"
    by_card, plain = (row["low"].encode() for row in rows(file.read_bytes())[:2])
    file.write_bytes(file.read_bytes().replace(by_card, plain))
    assert "differ from the report" in run().stderr


def test_the_bundles_r_script_agrees_with_the_report_and_notices_a_change(
    rated, study, by, tmp_path, quick_figures
):
    test = making.small_test(study, kinds=[""] * 6, name="Größen")
    groups = [[3, 5, 6, 9], [4, 4, 8, 7], [10, 12, 11, 7], [1, 2, 0]]
    for at, totals in enumerate(groups):
        scored_run(test, "ÄB"[at // 2], with_totals(totals, 12), prompt="xy"[at % 2])
    methods = "two_way_anova one_way_anova welch_anova kruskal_wallis welch_t kolmogorov_smirnov"
    designs = [Design(method=method) for method in methods.split()]
    designs += [
        Design(method=m, pairing=p) for m in ("wilcoxon", "paired_t") for p in ("story", "sitting")
    ]
    for design in designs:
        save_comparison(test, design, by=by)
    run = unpacked(study, tmp_path)
    result = run()
    assert result.returncode == 0, result.stdout + result.stderr
    if "SKIPPED: the mixed models" in result.stdout:
        lacking("R's package lme4")
    assert all(word in result.stdout for word in ("Agreement", "games_howell", "All of these"))
    ratings = tmp_path / "data/ratings.csv"
    ratings.write_bytes(ratings.read_bytes().replace(b"person,score,1", b"person,score,0", 1))
    assert "differ from the report" in run().stderr


def test_the_command_writes_a_folder_and_replaces_its_own_old_figures(study, tmp_path):
    test = making.small_test(study)
    with pytest.raises(InputError, match="no responses yet"):
        call_command("report", study=study.slug, output=tmp_path)
    scored_run(test, "a", with_totals([1, 3], 4))
    (tmp_path / "figures").mkdir()
    for name in ("figure-9-dots.png", "mine.png"):
        (tmp_path / "figures" / name).touch()
    with pytest.raises(InputError, match='no detail "age"'):
        call_command(
            "report", study=study.slug, output=tmp_path, bundle=True, freeze="v1", detail=["age"]
        )
    call_command("report", study=study.slug, output=tmp_path, bundle=True, freeze="v1")
    assert {path.name for path in tmp_path.iterdir()} == {
        "report.html",
        "report.docx",
        "bundle.zip",
        "figures",
    }
    assert {path.stem for path in (tmp_path / "figures").iterdir()} == {
        *("mine", "figure-1-dots", "figure-2-means", "figure-3-stories")
    }
    assert "frozen as “v1”" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_wide_table_is_printed_in_even_parts():
    table = ShownTable("Wide", list("x1234567"), [plain_row(*"x1234567")], "")
    assert ["".join(part.columns) for part in table.in_parts(6)] == ["x1234", "x567"]
