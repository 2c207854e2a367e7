"""The `tomlab` command on a machine where something is amiss."""

import io
import subprocess
import sys

import pytest

from tests.machine import environment, tomlab
from tomlab.cli import main
from tomlab.core.environment import secret_key

STARTS_FROM_NOTHING = True


def complaint(data_dir, **variables):
    result = tomlab(data_dir, "export", "totals", "--study", "x", check=False, **variables)
    assert result.returncode == 1 and "Traceback" not in result.stderr
    return result.stderr


@pytest.mark.parametrize(
    "name, value, named",
    [
        ("TOMLAB_TIME_ZONE", "Berlin", "Berlin"),
        ("DATABASE_URL", "postgress://localhost/tomlab", "postgress"),
        ("TOMLAB_PUBLIC_URL", "lab.example.org", "https://"),
    ],
)
def test_a_mistyped_setting_is_one_message(tmp_path, name, value, named):
    assert named in complaint(tmp_path, **{name: value})


def test_a_damaged_database_is_one_message(tmp_path):
    (tmp_path / "tomlab.sqlite3").write_text("not a database\n" * 100)
    assert "file is not a database" in complaint(tmp_path)


def test_output_is_utf8_whatever_the_systems_encoding(transactional_db, monkeypatch):
    # What Windows uses when output goes to a file.
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", output)
    monkeypatch.setattr(
        "sys.argv", ["tomlab", "import-test", "library:sct", "--study", "s", "--name", "Łódź"]
    )
    main()
    assert "Łódź" in output.buffer.getvalue().decode()


def test_a_secret_key_that_a_power_cut_left_empty_is_made_again(tmp_path):
    (tmp_path / "secret-key").touch()
    key = secret_key(tmp_path)
    assert len(key) >= 50 and secret_key(tmp_path) == key


def test_loading_the_urls_imports_no_heavy_library(tmp_path):
    script = (
        "import django, sys\n"
        "django.setup()\n"
        "import tomlab.urls\n"
        "print(*{'openai', 'scipy', 'matplotlib', 'sklearn'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=environment(tmp_path)) == b""
