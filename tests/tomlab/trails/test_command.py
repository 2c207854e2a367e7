import csv
import io
import json
import re
import signal
import subprocess
import sys
from statistics import mean

import pytest
from django.core.management import call_command

from tomlab.errors import InputError

TINY = ["warm_up_games=5", "self_play_games=5", "runs=2", "games_per_run=3", "turn_cap=10"]


def sets(*settings):
    return [word for setting in settings for word in ("--set", setting)]


def trails(*arguments):
    out = io.StringIO()
    call_command("trails", "--workers", "1", *sets(*TINY), *arguments, stdout=out)
    return out.getvalue()


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def test_the_table_goes_to_standard_output_and_progress_to_standard_error(capsys):
    printed = trails("--seed", "4", "--board", "2", "--board", "random")
    assert "seed 4: 2 boards" in printed
    assert len(re.findall(r"^[2B] +(ToM,|Control:)", printed, re.MULTILINE)) == 12
    assert "92/92" in capsys.readouterr().err


def test_a_folder_gets_figures_and_tables_that_agree_with_the_json(tmp_path):
    summary = json.loads(trails("--json", "-o", str(tmp_path), "--set", "controls=random"))
    games = rows(tmp_path / "games.csv")
    assert (len(games), len(rows(tmp_path / "runs.csv"))) == (4 * 2 * 3, 4 * 2)
    assert len(rows(tmp_path / "self-play-games.csv")) == 5
    for row, line in zip(summary["conditions"], rows(tmp_path / "summary.csv"), strict=True):
        own = [game for game in games if game["condition"] == row["condition"]]
        gain = mean(int(game["responder_gain"]) for game in own)
        assert row["responder_gain"]["mean"] == float(line["responder_gain"]) == pytest.approx(gain)
        assert row["acceptance_rate"] == mean(game["outcome"] == "accepted" for game in own)
        assert (line["belief"] == "") == row["is_control"]
    for figure in ("self-play", "scores", "control-scores", "belief"):
        for kind, mark in {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF"}.items():
            assert (tmp_path / f"{figure}.{kind}").read_bytes().startswith(mark)
    assert "Chance (1/12)" in (tmp_path / "belief.svg").read_text(encoding="utf-8")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_stops_cleanly_and_says_how_to_resume(tmp_path):
    command = [sys.executable, "-m", "tomlab", "trails", "--preset", "paper", "--workers", "1"]
    with subprocess.Popen([*command, "-o", tmp_path], stderr=subprocess.PIPE) as process:
        try:
            said = b""
            while b"games/s" not in said and process.poll() is None:
                said += process.stderr.read1()
            process.send_signal(signal.SIGINT)
            said += process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert process.returncode == 130
    assert b"same command again" in said
    assert b"Traceback" not in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--board", "wwwww/bbbbb"], "boards: Board 1 of 1: It has 2 rows"),
        (["--seed", "x"], 'seed: Give a whole number from 0 to 4294967295, not "x"'),
        (["--set", "runs"], "NAME=VALUE"),
        (["--set", "run=3"], "Did you mean runs"),
        (["--workers", "0"], "--workers"),
        (["-o", __file__], "cannot write to"),
    ],
)
def test_bad_options_get_a_clear_error(arguments, message):
    with pytest.raises(InputError, match=message):
        trails(*arguments)


def test_the_listing_shows_the_values_that_would_be_used():
    assert re.search(r"^gamma +0\.5 ", trails("--set", "gamma=.5", "--list-parameters"), re.M)
