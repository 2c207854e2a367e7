import io
import random
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import psycopg
import pytest
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.db import connection, migrations, models
from django.db.migrations.loader import MigrationLoader
from django.test import override_settings
from django.utils import timezone

from runs.llm.connections import key_of
from runs.models import Connection, Response, Sitting
from scoring.models import Rating
from tests import making
from tests.machine import serving, tomlab
from tests.tomlab.backups import filling
from tests.tomlab.backups.filling import everything_stored, exports, members_of, table_in
from tomlab.backups import backups, databases
from tomlab.backups.restore import checked_backup, restore
from tomlab.backups.study_files import import_study
from tomlab.core import versions
from tomlab.errors import InputError
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import prepare_database
from tomlab.labs.models import Audit, Study, User
from tomlab.labs.studies import create_study

pytestmark = pytest.mark.django_db

_CHANGED_BY_RESTORING = ("labs.Audit", "jobs.Job")
STARTS_FROM_NOTHING = True


def assert_is_like(original, folder):
    rows = everything_stored(without=_CHANGED_BY_RESTORING)
    assert rows == {label: original.rows[label] for label in rows}
    assert exports(Study.objects.get(), "csv") == original.exports
    assert (folder / "trails/abc/checkpoint.npz").read_bytes() == b"\x00half played"


def test_a_restored_installation_has_the_same_rows_files_and_exports(original, installation):
    assert b"007" in original.exports["live/responses"]
    assert original.exports["Submission/ratings"].count(b"\n") > 20
    with installation() as folder:
        restored = restore(original.backup, by=COMMAND)
        assert Audit.objects.count() == len(original.rows["labs.Audit"]) + 1
        assert_is_like(original, folder)
        assert User.objects.get(username="lead").check_password(making.PASSWORD)
        assert key_of(Connection.objects.get()) == filling.API_KEY
        assert (restored.replaced, restored.has_another_key) == (None, False)
        assert (restored.paused_jobs, Job.objects.get(kind="collect").state) == (1, "paused")


def test_a_backup_moves_a_lab_to_postgresql_and_back(
    original, installation, postgres_url, tmp_path
):
    with installation(url=postgres_url) as folder:
        restore(original.backup, by=COMMAND)
        assert connection.vendor == "postgresql"
        assert_is_like(original, folder)
        backups.back_up(tmp_path / "from-postgresql", by=COMMAND)
        assert create_study(name="Later", by=COMMAND).pk > Study.objects.get(slug="pilot").pk
        with psycopg.connect(postgres_url), pytest.raises(InputError, match="Stop the server"):
            restore(original.backup, replace=True, by=COMMAND)
        assert_backs_up_one_moment(original, tmp_path)
        restore(tmp_path / "from-postgresql", replace=True, by=COMMAND)
        assert_is_like(original, folder)
        assert_backs_up_tables_that_are_being_rewritten(postgres_url, tmp_path / "rewritten")
    with installation() as folder:
        restore(tmp_path / "from-postgresql", by=COMMAND)
        assert_is_like(original, folder)


def assert_backs_up_tables_that_are_being_rewritten(url, path):
    """As by an upgrade or a restore. To an earlier snapshot, PostgreSQL shows them empty."""
    database = dict(connection.settings_dict)

    def back_up():
        with databases.using(database):
            backups.write_backup(path)

    with ThreadPoolExecutor() as pool:
        with psycopg.connect(url) as other:
            other.execute("ALTER TABLE scoring_rating ALTER value TYPE bigint")
            backup = pool.submit(back_up)
            waiting = "SELECT 1 FROM pg_locks WHERE relation = 'scoring_rating'::regclass"
            while not (backup.done() or other.execute(f"{waiting} AND NOT granted").fetchone()):
                wait([backup], timeout=0.02)
        backup.result()
    assert len(table_in(path.read_bytes(), "scoring.rating")) == Rating.objects.count() > 0


def assert_backs_up_one_moment(original, tmp_path):
    database = dict(connection.settings_dict)

    def write():
        with databases.using(database):
            Response.objects.update(text="changed meanwhile")

    writer = threading.Thread(target=write)

    def after_the_first_rows(done, total):
        if writer.ident is None:
            writer.start()
            writer.join()

    backups.back_up(tmp_path / "during", by=COMMAND, progress=after_the_first_rows)
    assert set(Response.objects.values_list("text", flat=True)) == {"changed meanwhile"}
    held = table_in((tmp_path / "during").read_bytes(), "runs.response")
    assert held == table_in(original.backup.read_bytes(), "runs.response")


def test_a_backup_shows_one_moment_and_keeps_no_writer_waiting(original, installation, tmp_path):
    with installation():
        restore(original.backup, by=COMMAND)
        assert_backs_up_one_moment(original, tmp_path)


def test_the_id_of_a_deleted_row_is_not_given_out_again(original, installation, tmp_path):
    """Frozen results name sittings by id, so a new one with that id would be taken for the old."""
    with installation():
        restore(original.backup, by=COMMAND)
        gone = Sitting.objects.last()
        Sitting.objects.filter(pk=gone.pk).delete()
        backups.back_up(tmp_path / "backup", by=COMMAND)
    with installation():
        restore(tmp_path / "backup", by=COMMAND)
        assert Sitting.objects.create(run_id=gone.run_id, label="new").pk > gone.pk


def test_data_is_replaced_only_when_asked_and_is_then_kept(original, installation):
    with installation() as folder:
        create_study(name="Precious", by=COMMAND)
        Session.objects.create(session_key="k", session_data="", expire_date=timezone.now())
        before = everything_stored()
        with pytest.raises(InputError, match=r"already holds data.*--replace"):
            restore(original.backup, by=COMMAND)
        assert everything_stored() == before
        kept = restore(original.backup, replace=True, by=COMMAND).replaced
        assert_is_like(original, folder)
        assert not Session.objects.exists()
        restore(kept, replace=True, by=COMMAND)
        assert Study.objects.get().name == "Precious"
        assert not (folder / "trails").exists()


def test_a_ruined_database_is_set_aside(original, installation, head_start, tmp_path):
    (ruin := tmp_path / "ruin").write_bytes(b"not a database" * 500)
    with installation(database=ruin) as folder:
        with pytest.raises(InputError, match="--replace"):
            restore(original.backup, by=COMMAND)
        with pytest.raises(InputError, match="Nothing was changed"):
            restore(_with_an_orphan(original, tmp_path), replace=True, by=COMMAND)
        assert (folder / "tomlab.sqlite3").read_bytes() == ruin.read_bytes()
        assert not list(backups.folder().iterdir())
        kept = restore(original.backup, replace=True, by=COMMAND).replaced
        assert (kept / "tomlab.sqlite3").read_bytes() == ruin.read_bytes()
        assert_is_like(original, folder)


def test_what_a_restore_replaced_outlasts_any_number_of_restores(original, installation):
    """It may be the only copy of the latest work, while someone tries one backup after another."""
    with installation():
        create_study(name="Precious", by=COMMAND)
        for day in range(1, 7):
            name = f"before-restore-202001{day:02}-120000-{day}.tomlab-backup"
            backups.folder().mkdir(exist_ok=True)
            (backups.folder() / name).touch()
        restore(original.backup, replace=True, by=COMMAND)
        assert len(backups.stored_backups()) == 7


def _with_an_orphan(original, folder):
    orphaned = filling.with_cell(original.backup.read_bytes(), "runs.response", "sitting_id", 10**6)
    (folder / "orphaned").write_bytes(orphaned)
    return folder / "orphaned"


def _changed_answer(content):
    members, name = members_of(content), "tables/runs.response.jsonl"
    return filling.rezipped(members | {name: members[name].replace(b"007", b"008")})


def _with_file(content, name):
    checksum = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"  # of nothing
    added = filling.rezipped(members_of(content) | {name: b""})
    return filling.with_manifest(added, lambda m: m["sha256"].update({name: checksum}))


SPOILT = [
    (lambda c: b"", "not a tomlab backup"),
    (lambda c: c[: len(c) // 2], "cut short"),
    (_changed_answer, "runs.response.jsonl does not match its checksum"),
    (lambda c: filling.rezipped(dict(list(members_of(c).items())[1:])), "not those that it lists"),
    (lambda c: filling.with_manifest(c, lambda m: m.update(format=2)), "newer version"),
    (lambda c: filling.with_manifest(c, lambda m: m["migrations"].append(["runs", "9"])), "newer"),
    (lambda c: filling.with_manifest(c, lambda m: m.update(kind="study")), "import-study"),
    (lambda c: _with_file(c, "files/trails/../secret-key"), "should not have the file"),
]


def test_a_damaged_or_newer_file_is_refused_before_anything_is_touched(
    original, installation, tmp_path
):
    with installation(database=None) as folder:
        for spoil, complaint in SPOILT:
            (tmp_path / "spoilt").write_bytes(spoil(original.backup.read_bytes()))
            with pytest.raises(InputError, match=complaint):
                restore(tmp_path / "spoilt", replace=True, by=COMMAND)
        assert not list(folder.iterdir())


def test_a_flipped_bit_is_refused_or_harmless(original, tmp_path):
    chance, refusals, whole = random.Random(1), 0, original.backup.read_bytes()
    for _ in range(60):
        content = bytearray(whole)
        content[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
        (tmp_path / "flipped").write_bytes(content)
        try:
            with checked_backup(
                tmp_path / "flipped"
            ):  # then it hit the zip's own dates or the like
                assert members_of(content) == members_of(whole)
        except InputError:
            refusals += 1
    assert refusals > 30


def test_a_row_that_the_database_refuses_leaves_the_old_data(original, installation, tmp_path):
    with installation():
        create_study(name="Precious", by=COMMAND)
        before = everything_stored()
        with pytest.raises(InputError, match="Nothing was changed"):
            restore(_with_an_orphan(original, tmp_path), replace=True, by=COMMAND)
        assert everything_stored() == before


def test_a_failed_backup_leaves_the_earlier_file(original, installation, tmp_path):
    def fail(done, total):
        raise OSError(28, "No space left on device")

    (target := tmp_path / "out").mkdir()
    (target / "nightly").write_bytes(b"last night's")
    with installation():
        restore(original.backup, by=COMMAND)
        with pytest.raises(InputError, match="No space left"):
            backups.back_up(target / "nightly", by=COMMAND, progress=fail)
    with installation(database=None), pytest.raises(InputError, match="no data to back up"):
        backups.back_up(target / "nightly", by=COMMAND)
    assert [path.read_bytes() for path in target.iterdir()] == [b"last night's"]


def test_without_the_secret_key_a_backup_gives_no_api_key_away(original, installation, settings):
    everything = b"".join(members_of(original.backup.read_bytes()).values())
    assert filling.API_KEY.encode() not in everything
    assert settings.SECRET_KEY.encode() not in everything
    with installation(), override_settings(SECRET_KEY="another"):
        assert restore(original.backup, by=COMMAND).has_another_key
        with pytest.raises(InputError, match="type it again"):
            key_of(Connection.objects.get())


@pytest.fixture
def release(monkeypatch):
    """`release(*operations)` adds a throw-away migration, as a new version of tomlab would."""
    added, load = {}, MigrationLoader.load_disk

    def load_more(loader):
        load(loader)
        loader.disk_migrations |= added

    def add(*operations):
        migration = migrations.Migration(f"900{len(added)}_throw_away", "runs")
        migration.operations = operations
        migration.dependencies = MigrationLoader(None).graph.leaf_nodes()
        added["runs", migration.name] = migration
        return lambda: added.pop(("runs", migration.name))

    monkeypatch.setattr(MigrationLoader, "load_disk", load_more)
    return add


def _describe(apps, editor):
    apps.get_model("labs", "Study").objects.update(description="Migrated.")


def test_an_upgrade_first_backs_up_the_old_tables_and_that_backup_restores_into_the_new(
    original, installation, release
):
    def answers():
        return list(Response.objects.order_by("pk").values_list("text", flat=True))

    with installation() as folder:
        restore(original.backup, by=COMMAND)
        before = answers()
        gone = Sitting.objects.create(run=Sitting.objects.first().run, label="gone").pk
        Sitting.objects.filter(pk=gone).delete()
        # The old version calls the column "words"; the new one is today's, which calls it "text".
        release(migrations.RenameField("response", "text", "words"))
        versions.migrate()
        withdraw = release(
            migrations.RenameField("response", "words", "text"),
            migrations.AlterField("sitting", "label", models.CharField(max_length=999)),
            migrations.RunPython(_describe),
        )
        prepare_database()
        prepare_database()
        (automatic,) = backups.stored_backups()
        assert automatic.occasion == "before-upgrade" and answers() == before
        old = table_in(automatic.path.read_bytes(), "runs.response")
        assert [row["words"] for row in old] == before
        assert databases.last_id(Sitting) == gone  # though SQLite has made the table anew
        upgraded = folder / "tomlab.sqlite3"
    with installation():
        restore(automatic.path, by=COMMAND)
        assert answers() == before and Study.objects.get().description == "Migrated."
    withdraw()
    with installation(database=upgraded), pytest.raises(InputError, match="A newer version"):
        prepare_database()


def test_a_study_file_of_an_earlier_version_is_migrated_too(
    original, installation, head_start, release
):
    with installation():
        restore(original.backup, by=COMMAND)
        content = filling.study_file(Study.objects.get())
        release(migrations.RunPython(_describe))
        copy, _ = import_study(io.BytesIO(content), "old.tomlab-study", by=COMMAND)
        assert (copy.description, copy.tests.count()) == ("Migrated.", 2)
        assert Study.objects.get(slug="pilot").description == "A sample."
        spoilt = filling.with_cell(content, "runs.response", "text", [])
        with pytest.raises(InputError, match="do not fit"):
            import_study(io.BytesIO(spoilt), "old.tomlab-study", by=COMMAND)


def test_without_a_backup_there_is_no_upgrade(installation, release):
    with installation() as folder:
        create_study(name="Precious", by=COMMAND)
        (folder / "backups").write_text("a file is in the way")
        release(migrations.RunPython(_describe))
        with pytest.raises(InputError, match="only after a backup"):
            prepare_database()
        assert Study.objects.get().description == ""


def test_five_of_each_occasion_are_kept_and_repeats_crowd_out_none(own_folder):
    def made(occasion, day, mark):
        backups.folder().mkdir(exist_ok=True)
        path = backups.folder() / f"{occasion}-202001{day:02}-120000-{mark}.tomlab-backup"
        path.touch()
        return path

    other, renamed = made("requested", 1, "1"), made("mine", 1, "1")
    for day, state in enumerate("abcdefgggggg", 1):
        backups.prune(made("before-upgrade", day, state))
    upgrades = [one for one in backups.stored_backups() if one.occasion == "before-upgrade"]
    assert [(one.made_at.day, one.mark) for one in upgrades] == [
        (12, "g"), (6, "f"), (5, "e"), (4, "d"), (3, "c"),
    ]  # fmt: skip
    assert other.exists() and renamed.exists()


def test_the_commands_back_up_a_running_server_and_will_not_restore_under_it(
    original, installation, tmp_path
):
    def said(*arguments):
        call_command(*arguments, stdout=(out := io.StringIO()))
        return out.getvalue()

    file = tmp_path / "lab.tomlab-backup"
    with installation() as folder:
        restore(original.backup, by=COMMAND)
        with serving(folder):
            made = said("backup", file)
            assert "Backed up 1 study with 24 responses" in made
            assert f"Keep a copy of {folder / 'secret-key'}" in made
            connection.close()  # so that only the server is in the way
            refused = tomlab(folder, "restore", file, "--replace", check=False)
            assert refused.returncode == 1 and "Stop the server" in refused.stderr
        Response.objects.update(text="spoilt")
        assert "is kept in" in said("restore", file, "--replace")
        assert exports(Study.objects.get(), "csv") == original.exports


def test_no_command_writes_its_file_over_the_database_or_the_key(study, own_folder):
    (key := own_folder / "secret-key").write_text("precious")
    for command in (["backup"], ["export_study", "--study=pilot", "-o"], ["export_log", "-o"]):
        with pytest.raises(InputError, match="keeps its own data"):
            call_command(*command, key)
    assert key.read_text() == "precious"
