"""Import 50,000 responses: through a server's API, and by the command from start to exit."""

import csv
import json
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from tests.benchmarks.yardstick import report, yardstick
from tests.machine import serving, tomlab

STORIES, QUESTIONS, PEOPLE = 25, 4, 500
TARGET, TURNS = 2000, 7
ITEMS = [(f"S{s}", str(q)) for s in range(1, STORIES + 1) for q in range(1, QUESTIONS + 1)]
TOKEN = (
    "from tests import making; from tomlab.labs import audit, models, tokens; "
    "lead = making.member(models.Study.objects.get(), 'lead', lead=True); "
    "print(tokens.create_token(lead, name='benchmark', by=audit.COMMAND))"
)


def answer(person, story, question):
    return f"She thinks that it is still where she left it, says {person} of {story}.{question}."


def write(path, header, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def files(folder):
    people = [f"P{number}" for number in range(PEOPLE)]
    wide = ([person, *(answer(person, *item) for item in ITEMS)] for person in people)
    long = ([p, *item, answer(p, *item), len(p) % 2] for p in people for item in ITEMS)
    return {
        "wide": write(folder / "wide.csv", ["respondent", *map(".".join, ITEMS)], wide),
        "long, with scores": write(
            folder / "long.csv",
            ["respondent", "story_id", "question_id", "response", "score"],
            long,
        ),
    }


def by_command(data, path, source):
    options = ["--study=s", "--test=t", f"--source={source}", "--scores-by=R"]
    said = tomlab(data, "import-responses", path, *options).stdout
    assert said.startswith("Stored 50,000 responses"), said


def sheet(folder):
    rows = (
        [f"P{p}", ".".join(item), answer(p, *item), p % 2, (p + (at % 12 == 0)) % 2]
        for p in range(PEOPLE)
        for at, item in enumerate(ITEMS)
    )
    return write(folder / "sheet.csv", ["respondent", "question", "answer", "R1", "R2"], rows)


def as_sheet(data, path, study):
    said = tomlab(data, "import-sheet", path, f"--study={study}").stdout
    assert "Stored 50,000 responses in 500 sittings and 100,000 scores" in said, said


def by_api(server, token, path, source, test=1, raters=""):
    """From sending the file until the upload is stored."""

    def call(address, body=None):
        kind = "multipart/form-data; boundary=next-part"
        headers = {"Authorization": f"Bearer {token}", "Content-Type": kind}
        request = Request(f"{server.url}/api/v1/studies/s/uploads/{address}", body, headers)
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    fields = {"test": test, "source": source, "confirm": "true"}
    fields |= {"raters": raters} if raters else {"scores_by": "R"}
    parts = [f'name="{name}"\r\n\r\n{value}' for name, value in fields.items()]
    parts.append(f'name="files"; filename="{path.name}"\r\n\r\n{path.read_text("utf-8")}')
    body = "".join(f"--next-part\r\nContent-Disposition: form-data; {part}\r\n" for part in parts)
    upload = call("", f"{body}--next-part--\r\n".encode())
    while upload["state"] == "storing":
        time.sleep(0.1)
        upload = call(f"{upload['id']}/")
    assert (upload["state"], upload["report"]["responses"]) == ("stored", 50_000), upload


def measure(stick, title, importer, *arguments, target=TARGET):
    seconds, units = [], [stick.median()]
    for turn in range(TURNS):
        start = time.perf_counter()
        importer(*arguments, f"{title} {turn}")
        seconds.append(time.perf_counter() - start)
        units.append(stick.median())
    work = f"import 50,000 responses: {title}"
    report(work, statistics.median(seconds), statistics.median(units), target)


def main():
    with tempfile.TemporaryDirectory() as name, yardstick() as stick:
        folder, data = Path(name), Path(name, "data")
        questions = ([s, f"Story {s}.", q, f"Question {s}.{q}?", "There"] for s, q in ITEMS)
        header = ["story_id", "story", "question_id", "question", "answer"]
        test = write(folder / "test.csv", header, questions)
        tomlab(data, "import-test", test, "--study", "s", "--name", "t")
        token = tomlab(data, "shell", "-c", TOKEN).stdout.split()[-1]
        layouts, rated = files(folder), sheet(folder)
        with serving(data) as server:
            for layout, path in layouts.items():
                measure(stick, f"API, {layout}", by_api, server, token, path)
            with_raters = partial(by_api, server, token, rated, raters="R1,R2")
            measure(stick, "API, two raters", with_raters, target=2 * TARGET)
        for layout, path in layouts.items():
            measure(stick, f"command, {layout}", by_command, data, path)
        measure(stick, "a sheet with two raters", as_sheet, data, rated, target=2 * TARGET)


if __name__ == "__main__":
    main()
