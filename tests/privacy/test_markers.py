import io

import pytest

from scoring.report.bundle import report_file, write_bundle
from scoring.report.sharing import Sharing
from scoring.results.exports import export
from scoring.results.snapshots import Scope
from tests import making
from tests.machine import serving, tomlab
from tests.privacy.installation import erase, found_in_folder, withdraw
from tests.privacy.markers import found_in, plant
from tests.tomlab.backups.filling import everything_stored, upload
from tomlab.backups.backups import write_backup
from tomlab.labs.audit import COMMAND
from tomlab.labs.tokens import create_token


@pytest.fixture
def planted(study, by):
    return plant(study, by=by)


def test_every_marker_is_stored(planted):
    stored = repr(everything_stored()).encode()
    assert found_in(stored, planted.markers) == set(planted.markers)


def test_the_search_looks_inside_packed_files(planted):
    export(Scope(planted.study), "factors", format="xlsx", out=(out := io.BytesIO()), by=COMMAND)
    assert planted.uploaded.markers["uploaded: id"].encode() not in out.getvalue()
    assert found_in(out.getvalue(), planted.markers) == {
        *("uploaded: id", "uploaded: attribute", "bystander: id", "bystander: attribute")
    }


def bundle(scope, **sharing):
    write_bundle(scope, Sharing(**sharing), out=(out := io.BytesIO()), by=COMMAND)
    return out.getvalue()


def test_no_marker_is_published_and_none_outlives_an_erasure(planted, by, tmp_path):
    for frozen in (None, planted.study.snapshots.get()):
        scope = Scope(planted.study, snapshot=frozen)
        assert found_in(bundle(scope), planted.markers) == set()
        for format in ("html", "docx"):
            assert found_in(report_file(scope, format, by=COMMAND), planted.markers) == set()

    token = create_token(by.user, name="Erasing", by=by)
    write_backup(backup := tmp_path / "lab.tomlab-backup")
    tomlab(folder := tmp_path / "data", "restore", backup)
    staying = set(planted.bystander.markers)
    with serving(folder) as server:
        assert found_in_folder(folder, planted.markers) == set(planted.markers)
        withdraw(server, planted.online.sitting)
        erase(server, planted.uploaded.sitting, token)
        assert found_in_folder(folder, planted.markers) == staying
    assert found_in_folder(folder, planted.markers) == staying
    assert "Erased 2 participants again" in tomlab(folder, "restore", backup, "--replace").stdout
    assert found_in_folder(folder, planted.markers) == staying


def test_a_bundle_holds_just_what_the_lead_puts_in(planted):
    content = bundle(Scope(planted.study), answers=True, details=("town",))
    assert found_in(content, planted.markers) == {
        *(name for name in planted.markers if ": answer" in name),
        *("uploaded: attribute", "bystander: attribute"),
    }


def test_the_search_would_find_a_marker_in_either_report(planted):
    planted.study.sources.filter(label="Students").update(label=planted.markers["uploaded: id"])
    for format in ("html", "docx"):
        content = report_file(Scope(planted.study), format, by=COMMAND)
        assert found_in(content, planted.markers) == {"uploaded: id"}


@pytest.mark.parametrize("kind", ["people", ""])
def test_the_name_of_one_person_s_file_becomes_no_source(study, kind):
    """Reports and bundles name sources."""
    test, head = making.small_test(study, kinds=[""]), "respondent,S1.1,S1.2\n"
    anna = {"Anna_Meier.csv": head + "K8,a,b\n"}
    with pytest.raises(pytest.fail.Exception, match="Name the source"):
        upload(test, anna, "", kind=kind)
    upload(test, anna, "Pupils", kind=kind)
    upload(test, {"Pupils.csv": head + "K9,c,d\n"}, "", kind=kind)
    upload(test, {"Adults.csv": head + "A1,e,f\nA2,g,h\n"}, "", kind=kind)
    assert {source.label for source in study.sources.all()} == {"Pupils", "Adults"}
    assert not found_in(bundle(Scope(study)), {"file name": "anna_meier"})
