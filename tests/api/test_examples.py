"""The examples in docs/programmers/api.md, as they stand there."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests import making
from tests.machine import lacking, program
from tests.rating import deal, decide_next, one_question, rate_by_digits
from tomlab.labs.tokens import create_token
from tomlab.web.api import Paging

DOCS = Path(__file__).parents[2] / "docs/programmers/api.md"


def _r():
    command = [program("Rscript"), "-e"]
    if subprocess.run([*command, "library(httr)"], capture_output=True).returncode:
        lacking("R's httr and jsonlite")
    return [command[0]]


@pytest.mark.parametrize("language", ["python", "r"])
def test_the_example_prints_kappa_and_means(
    language, live_server, study, lead, rater, partner, by, monkeypatch, tmp_path
):
    # The raters agree on 6 of 8, and by chance on half: kappa is (.75 - .5) / .5.
    answers = [f"{scores} {n}" for n, scores in enumerate(["11"] * 3 + ["00"] * 3 + ["10", "01"])]
    deal(one_question(study, answers), [rater, partner])
    rate_by_digits(study, rater, partner)
    for value in (1, 0):  # so four of the eight have the point
        decide_next(study, by, value)
    making.small_test(study, name="Unrated")
    monkeypatch.setattr(Paging, "page_size", 4)  # the first page alone would give a mean of .75

    code = re.search(rf"```{language}\n(.*?)```", DOCS.read_text(), re.S)[1]
    code = code.replace("http://127.0.0.1:8000", live_server.url).replace("/demo", "/pilot")
    (script := tmp_path / "example").write_text(code)
    variables = {"TOMLAB_TOKEN": create_token(lead, name="Script", by=by), "no_proxy": "*"}
    command = [sys.executable] if language == "python" else _r()
    ran = subprocess.run(
        [*command, script], env=os.environ | variables, capture_output=True, text=True, timeout=120
    )
    assert ran.returncode == 0, ran.stderr
    lines = [" ".join(line.split()) for line in ran.stdout.splitlines()]
    assert lines[0] == "correct score 0.5" and lines[-1].endswith("correct a 0.5")
