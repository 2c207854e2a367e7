"""What is over a limit is refused in words, under a cap on memory and on processor time."""

import http.client
import json
import shutil
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from tests.machine import environment, serving, tomlab
from tests.mock_model import mock_model
from tests.tomlab.tables.test_workbooks import written

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")

MB = 2**20
PREPARE = """
from runs.llm.connections import save_connection
from tests import making
from tomlab.labs import audit, commands, studies, tokens
commands.prepare_database()
study = studies.create_study(name="s", by=audit.COMMAND)
making.small_test(study, kinds=[""] * 10, questions=10, name="t")
save_connection(name="c", address="{url}", by=audit.COMMAND)
print(tokens.create_token(making.member(study, "lead", lead=True), name="t", by=audit.COMMAND))
"""
QUESTIONS = [f"S{story}.{number}" for story in range(1, 11) for number in range(1, 11)]


def capped(seconds):
    """The command `tomlab`, with 700 MB of address space and so much processor time."""
    caps = f"r.setrlimit(r.RLIMIT_AS, [{700 * MB}] * 2); r.setrlimit(r.RLIMIT_CPU, [{seconds}] * 2)"
    return [sys.executable, "-c", f"import resource as r; {caps}; import tomlab.cli as c; c.main()"]


# Otherwise each thread reserves 64 MB of address space that it never uses.
FEW_ARENAS = {"MALLOC_ARENA_MAX": "1"}


def sparse(path):
    with path.open("wb") as file:
        file.truncate(101 * MB)


def zip_bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/workbook.xml", "w") as part,
    ):
        for _ in range(501):
            part.write(b" " * MB)


def text(make):
    return lambda path: path.write_text(make())


def wide(people):
    row = ",no" * len(QUESTIONS) + "\n"
    return f"respondent,{','.join(QUESTIONS)}\n" + "".join(f"P{n}{row}" for n in range(people))


def long(rows):
    own = [f",{question.replace('.', ',')},no\n" for question in QUESTIONS]
    people = (f"P{n // 100}".join(["", *own[: rows - n]]) for n in range(0, rows, 100))
    return "respondent,story_id,question_id,response\n" + "".join(people)


def entries(people):
    answers = json.dumps(dict.fromkeys(QUESTIONS, "no"), separators=",:")[1:]
    return "[" + ",".join(f'{{"respondent":"P{n}",{answers}' for n in range(people)) + "]"


FILES = {
    "large.csv": (sparse, "larger than 100 MB"),
    "bomb.xlsx": (zip_bomb, "unpacks to more than 500 MB"),
    "shared-text.xlsx": (
        lambda path: path.write_bytes(written([["x" * 32_000] * 200] * 100)),
        "unpacks to more than 500 MB",
    ),
    "responses-wide.csv": (text(lambda: wide(10_001)), "takes 1,000,000 at a time"),
    "responses-widest.csv": (text(lambda: wide(120_000)), "takes 1,000,000 at a time"),
    "responses-long.csv": (text(lambda: long(1_000_001)), "takes 1,000,000 at a time"),
    "responses-widest.json": (text(lambda: entries(80_000)), "takes 1,000,000 at a time"),
    "responses-keyed.json": (
        text(lambda: f'{{"data": {entries(80_000)}}}'),
        "takes 1,000,000 at a time",
    ),
    "columns.csv": (text(lambda: "ab," * 20_001), "more than 20,000 columns"),
    "columns-late.csv": (text(lambda: "a,b\n" * 300 + "ab," * 15_000_000), "20,000 columns"),
    "columns.json": (
        text(lambda: json.dumps([dict.fromkeys(range(20_001), "")])),
        "more than 20,000 columns",
    ),
    "answer.csv": (
        text(lambda: "respondent,S1.1\nP1," + "x" * 50_001),
        "at most 50,000 characters",
    ),
    "answer-longest.csv": (
        text(lambda: "respondent,S1.1\nP1," + "x" * 99 * MB),
        "50,000 characters",
    ),
    "nested.json": (text(lambda: "[" * 51 + "]" * 51), "nested more than 50 deep"),
    "nested-deepest.json": (text(lambda: "[" * MB + "]" * MB), "nested more than 50 deep"),
    "nested-deepest.yaml": (text(lambda: "- " * MB + "a"), "nested more than 50 deep"),
}
BY_COMMAND = [
    "large.csv",
    "bomb.xlsx",
    "responses-wide.csv",
    "columns.csv",
    "answer.csv",
    "nested-deepest.json",
]
TOO_MANY_CALLS = "That makes 1,000,100 calls, and the limit is 1,000,000."


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (make, _) in FILES.items():
        make(folder / name)
    with mock_model() as model:
        data = folder / "data"
        token = tomlab(data, "shell", "-c", PREPARE.format(url=model.url)).stdout.split()[-1]
        yield SimpleNamespace(folder=folder, data=data, token=token, model=model)
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def _nothing_is_stored_or_asked(lab):
    yield
    with closing(sqlite3.connect(lab.data / "tomlab.sqlite3", timeout=20)) as database:
        tables = ("runs_upload", "runs_run", "runs_test")
        counts = [database.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables]
    assert (counts, lab.model.requests) == ([0, 0, 1], [])


def refusal(lab, *arguments):
    command = [*capped(seconds=20), *map(str, arguments), "--study=s"]
    variables = environment(lab.data, **FEW_ARENAS)
    result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=600)
    assert (result.returncode, result.stderr[:7]) == (1, "Error: "), result.stderr
    return result.stderr


@pytest.mark.parametrize("name", BY_COMMAND)
def test_the_command_refuses_responses_over_a_limit(lab, name):
    assert FILES[name][1] in refusal(lab, "import-responses", lab.folder / name, "--test=t")


def test_the_command_refuses_a_test_over_a_limit(lab):
    name = "nested-deepest.yaml"
    assert FILES[name][1] in refusal(lab, "import-test", lab.folder / name)


def test_the_command_refuses_too_many_calls(lab):
    options = ["--test=t", "--model=m", "--repetitions=10001", f"--base-url={lab.model.url}"]
    assert TOO_MANY_CALLS in refusal(lab, "collect", *options)


@pytest.fixture(scope="module")
def post(lab):
    """Returns the refusal. One server gets all the files, so it must outlive each."""
    with serving(lab.data, command=capped(seconds=90), **FEW_ARENAS) as server:

        def refused(path, body, kind):
            headers = {"Authorization": f"Bearer {lab.token}", "Content-Type": kind}
            address = urlsplit(server.url).netloc
            with closing(http.client.HTTPConnection(address, timeout=600)) as line:
                line.request("POST", f"/api/v1/studies/s/{path}", body, headers)
                reply = line.getresponse()
                assert reply.status == 400
                return " ".join(json.load(reply)["problems"])

        yield refused


def form(field, path, **others):
    heads = [f'name="{name}"\r\n\r\n{value}\r\n' for name, value in others.items()]
    heads.append(f'name="{field}"; filename="{path.name}"\r\n\r\n')
    start = "".join(f"--part\r\nContent-Disposition: form-data; {head}" for head in heads)
    body = b"".join([start.encode(), path.read_bytes(), b"\r\n--part--\r\n"])
    return body, "multipart/form-data; boundary=part"


@pytest.mark.parametrize("name", FILES)
def test_the_server_refuses_responses_over_a_limit(lab, post, name):
    sent = form("files", lab.folder / name, test=1, confirm="true")
    assert FILES[name][1] in post("uploads/", *sent)


@pytest.mark.parametrize("name", ["bomb.xlsx", "columns.csv", "nested.json"])
def test_the_server_refuses_a_test_over_a_limit(lab, post, name):
    assert FILES[name][1] in post("tests/import/", *form("file", lab.folder / name))


def test_the_server_refuses_too_many_calls(post):
    sent = {"test": 1, "models": [{"connection": "c", "model": "m"}], "repetitions": 10_001}
    assert TOO_MANY_CALLS in post("grids/", json.dumps(sent), "application/json")
