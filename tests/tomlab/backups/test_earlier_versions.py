"""Each released version's database, backup and study file still give the same exports."""

import gzip
import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from django.utils import timezone

from runs.llm.lists import stored_lists
from runs.models import Participant, Run
from scoring.machine_help.audits import audits_of
from scoring.models import Assignment, Generation, Judge, Proposal
from scoring.results.generation.splits import reply_ids
from scoring.results.plan.record import circumstances
from tests.runs.portal.taking import Visitor
from tests.tomlab.backups.filling import as_rows, comparable, exports, members_of
from tests.tomlab.backups.preserving import BACKUP, DATABASE, EXPORTS, STUDY_FILE, VERSIONS
from tomlab.backups.restore import restore
from tomlab.backups.study_files import import_study
from tomlab.core.versions import kept_models
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import prepare_database
from tomlab.labs.models import Study

pytestmark = pytest.mark.django_db


@pytest.fixture(params=sorted(VERSIONS.iterdir()), ids=lambda folder: folder.name)
def release(request):
    return request.param


def then_and_now(release):
    """A later version may add tables and columns, and so change the codebook."""
    then = json.loads(gzip.decompress((release / EXPORTS).read_bytes()))
    then = {name: rows for name, rows in then.items() if not name.endswith("codebook")}
    now = as_rows(exports(Study.objects.get()))
    assert len(then["live/ratings"]) > 20
    if release.name == "0.1.0":
        # Models' runs have gained this factor; a test below checks its levels.
        asked = {str(run.pk) for run in Run.objects.exclude(condition=None)}
        now["live/factors"] = [
            row
            for row in now["live/factors"]
            if row["factor"] != "condition" or str(row["run"]) not in asked
        ]
    return then, {
        name: [{column: row[column] for column in rows[0]} if rows else row for row in now[name]]
        for name, rows in then.items()
    }


def rows_lacking(file):
    """A migration that drops rows on purpose, or renames a model, has to be allowed for here."""
    tables = json.loads(members_of(file.read_bytes())["manifest.json"])["tables"]
    then = Counter({label: table["rows"] for label, table in tables.items()})
    del then["scoring.seal"]  # now a flag on the card's assignments
    for label in ("auditedanswer", "prediction", "verdict"):
        then["scoring.proposal"] += then.pop(f"scoring.{label}", 0)
    then["scoring.rating"] += then.pop("scoring.importedrating", 0)
    return then - Counter({m._meta.label_lower: m._base_manager.count() for m in kept_models()})


def test_its_database_opens(release, installation, tmp_path):
    (tmp_path / "old").write_bytes(gzip.decompress((release / DATABASE).read_bytes()))
    with installation(database=tmp_path / "old"):
        prepare_database()
        assert not rows_lacking(release / BACKUP)
        then, now = then_and_now(release)
        # A link that is already out still leads to the end.
        under_way = Participant.objects.filter(state="answering")
        under_way.update(seen_at=timezone.now())
        sitting = Visitor(under_way.get().path).finish().participant.sitting
        assert (sitting.state, sitting.factors["finished"]) == ("ended", "yes")
        assert set(sitting.responses.values_list("status", flat=True)) == {"answered"}
    assert now == then


def test_ratings_of_a_locked_or_sealed_card_of_the_first_release_stay_locked(
    installation, tmp_path
):
    (tmp_path / "old").write_bytes(gzip.decompress((VERSIONS / "0.1.0" / DATABASE).read_bytes()))
    with closing(sqlite3.connect(tmp_path / "old")) as old, old:
        locked, sealed, _free = old.execute("SELECT id FROM scoring_card LIMIT 3").fetchall()
        old.execute("UPDATE scoring_card SET locked_at = iif(id = ?, '2026-01-01', NULL)", locked)
        old.execute("UPDATE scoring_seal SET card_id = ?", sealed)
    with installation(database=tmp_path / "old"):
        prepare_database()
        dealt = Assignment.objects.filter(card__round__imported_test=None)
        assert set(dealt.filter(is_locked=True).values_list("card")) == {locked, sealed}


@pytest.mark.parametrize("name", [BACKUP, STUDY_FILE])
def test_a_machine_rater_of_the_first_release_goes_on_with_people_s_answers(installation, name):
    with installation(), (path := VERSIONS / "0.1.0" / name).open("rb") as file:
        restore(path, by=COMMAND) if name == BACKUP else import_study(file, name, by=COMMAND)
        assert {judge.settings["with_answers"] for judge in Judge.objects.all()} == {True}


def test_what_machines_said_in_the_first_release_is_kept_as_proposals(installation):
    with installation():
        restore(VERSIONS / "0.1.0" / BACKUP, by=COMMAND)
        kept = Proposal.objects.order_by("pk")
        assert list(kept.values_list("producer", "value", "chances", "reason", "slot")) == [
            ("classifier", 1, '{"0": 0.25, "1": 0.75}', "", None),
            ("model", 1, "", "It is the key.", None),
            ("strict", 0, "", "", 21),
            ("strict", 1, "", "", 22),
        ]
        (audit,) = audits_of(kept.last().test)
        assert (audit.mode, audit.checked + audit.waiting) == ("strict", 2)


def test_a_generation_s_replies_keep_the_ids_of_the_first_release(installation, settings):
    with installation():
        restore(VERSIONS / "0.1.0" / BACKUP, by=COMMAND)
        settings.SECRET_KEY = "a fixed key"
        assert list(reply_ids(Generation.objects.get())) == ["106c3df64448"]


def test_runs_of_the_first_release_pool_only_where_they_were_sent_the_same(installation, tmp_path):
    (tmp_path / "old").write_bytes(gzip.decompress((VERSIONS / "0.1.0" / DATABASE).read_bytes()))
    with closing(sqlite3.connect(tmp_path / "old")) as old, old:
        ((first,),) = old.execute("SELECT min(run_id) FROM runs_collection")
        instructed = "json_set(settings, '$.phrases.en.instruction', 'Be brief.')"
        for pk, settings in ((901, "settings"), (902, instructed)):
            for table, key, changed in (("run", "id", settings), ("collection", "run_id", "")):
                old.execute(
                    f"CREATE TEMP TABLE copy AS SELECT * FROM runs_{table} WHERE {key} = {first}"
                )
                old.execute(
                    f"UPDATE copy SET {key} = {pk}" + (changed and f", settings = {changed}")
                )
                old.execute(f"INSERT INTO runs_{table} SELECT * FROM copy")
                old.execute("DROP TABLE copy")
    with installation(database=tmp_path / "old"):
        prepare_database()
        run, equal, other = (Run.objects.get(pk=pk) for pk in (first, 901, 902))
        assert run.condition == equal.condition != other.condition
        assert other.condition.label.endswith("own prompt")
        asked = run.sittings.get(label="1", language="en").responses.order_by("pk")
        assert [i.wording_id for i in stored_lists(run)["en"][0]] == [r.wording_id for r in asked]


def test_no_plan_claims_that_results_of_the_first_release_were_unseen(installation):
    with installation(), (VERSIONS / "0.1.0" / STUDY_FILE).open("rb") as file:
        import_study(file, STUDY_FILE, by=COMMAND)
        said = " ".join(circumstances(Study.objects.get()))
    assert "an earlier version of tomlab kept no record" in said and "shown nobody" not in said


def test_its_backup_restores(release, installation):
    with installation():
        restore(release / BACKUP, by=COMMAND)
        assert not rows_lacking(release / BACKUP)
        then, now = then_and_now(release)
    assert now == then


def test_its_study_file_imports(release, installation):
    with installation(), (release / STUDY_FILE).open("rb") as file:
        import_study(file, STUDY_FILE, by=COMMAND)
        assert not rows_lacking(release / STUDY_FILE)
        then, now = then_and_now(release)
    assert comparable(now) == comparable(then)
