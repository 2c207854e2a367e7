import pytest
from django.core.management import call_command

from runs.models import Test
from tomlab.errors import InputError
from tomlab.labs.models import Audit, Study

pytestmark = pytest.mark.django_db

SCHEME = """name: clarity
title: Clarity
criteria:
  - name: score
    label: Score
    levels: [{value: 0, label: No, key: 0}, {value: 3, label: Yes, key: 3}]
scales: [{name: total, label: Total}]
"""


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text("story,question,answer\nMia hides a key.,Where?,In the jar\n")
    return path


def import_test(file, *options):
    call_command("import_test", str(file), "--study", "New study", "--name", "t", *options)


def test_importing_twice_makes_one_study_and_one_test(file, capsys):
    import_test(file)
    entries = Audit.objects.count()
    import_test(file)
    assert (Study.objects.get().tests.get().name, Audit.objects.count()) == ("t", entries)
    first, second = capsys.readouterr().out.splitlines()
    assert "1 story, 1 question" in first
    assert second.startswith("Nothing changed")


def test_another_test_under_the_same_name_is_refused(file):
    import_test(file)
    with pytest.raises(InputError, match="different test"):
        import_test("library:sct")


@pytest.mark.parametrize(
    "source, scheme, complaint",
    [
        ("library:sct", "ssq", "each story has a kind"),
        ("library:nothing", "sct", "It has: false-belief"),
        ("library:sct", "fauxpas", "The schemes are"),
        ("library:sct", "absent.yaml", "There is no file"),
    ],
)
def test_a_failed_import_makes_no_study(source, scheme, complaint):
    with pytest.raises(InputError, match=complaint):
        import_test(source, "--scheme", scheme)
    assert not Study.objects.exists()


def test_a_scheme_comes_from_a_yaml_file(file, tmp_path):
    path = tmp_path / "scheme.yaml"
    path.write_text(SCHEME.replace("name: total", "name: sum"))
    with pytest.raises(InputError, match=r'scheme\.yaml: one scale must be named "total"'):
        import_test(file, "--scheme", path)
    path.write_text(SCHEME)
    import_test(file, "--scheme", path)
    levels = Test.objects.get().scheme.main_criterion.levels
    assert [(level.value, level.label) for level in levels] == [(0, "No"), (3, "Yes")]


def test_an_export_is_the_same_test_to_import_test(tmp_path, capsys):
    import_test("library:sct")
    path = tmp_path / "out.xlsx"
    call_command("export_test", "--study", "new-study", "--test", "t", "-o", path)
    import_test(path)
    assert path.read_bytes().startswith(b"PK")
    assert "Nothing changed" in capsys.readouterr().out


@pytest.mark.parametrize("total", ["per_tag: true", "criterion: extra"])
def test_a_scheme_whose_total_could_vanish_is_refused(file, tmp_path, total):
    extra = """  - name: extra
    label: Extra
    optional: true
    levels: [{value: 0, label: No, key: 0}, {value: 1, label: Yes, key: 1}]
"""
    path = tmp_path / "scheme.yaml"
    path.write_text(SCHEME.replace("scales:", extra + "scales:").replace("Total}", f"T, {total}}}"))
    with pytest.raises(InputError, match='scale "total": every sitting needs one'):
        import_test(file, "--scheme", path)


def test_an_export_into_a_pipe_has_no_byte_order_mark(file, capsysbinary):
    import_test(file)
    capsysbinary.readouterr()
    call_command("export_test", "--study", "new-study", "--test", "t", "--format", "csv")
    assert capsysbinary.readouterr().out.startswith(b"story_id,")


def test_an_export_is_not_written_under_another_formats_ending(file, tmp_path):
    import_test(file)
    export = ["export_test", "--study", "new-study", "--test", "t", "-o"]
    with pytest.raises(InputError, match="--format"):
        call_command(*export, tmp_path / "out.tsv")
    call_command(*export, tmp_path / "out.yml")
    assert [path.name for path in tmp_path.glob("out.*")] == ["out.yml"]
