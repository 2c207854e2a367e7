"""Import 50,000 responses with `tomlab import-responses`, from its start to its exit."""

import csv
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.yardstick import report, yardstick
from tests.machine import tomlab

STORIES, QUESTIONS, PEOPLE = 25, 4, 500
TARGET, TURNS = 2500, 3
ITEMS = [(f"S{s}", str(q)) for s in range(1, STORIES + 1) for q in range(1, QUESTIONS + 1)]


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
        "a row per respondent": write(
            folder / "wide.csv", ["respondent", *map(".".join, ITEMS)], wide
        ),
        "a row per answer, with scores": write(
            folder / "long.csv",
            ["respondent", "story_id", "question_id", "response", "score"],
            long,
        ),
    }


def main():
    with tempfile.TemporaryDirectory() as name, yardstick() as stick:
        folder = Path(name)
        questions = ([s, f"Story {s}.", q, f"Question {s}.{q}?", "There"] for s, q in ITEMS)
        header = ["story_id", "story", "question_id", "question", "answer"]
        test = write(folder / "test.csv", header, questions)
        tomlab(folder / "data", "import-test", test, "--study", "s", "--name", "t")
        for layout, path in files(folder).items():
            seconds, units = [], []
            for turn in range(TURNS):
                options = ["--study=s", "--test=t", f"--source={path.stem}{turn}", "--scores-by=R"]
                units.append(stick.median())
                start = time.perf_counter()
                said = tomlab(folder / "data", "import-responses", path, *options).stdout
                seconds.append(time.perf_counter() - start)
                assert said.startswith("Stored 50,000 responses"), said
            unit = statistics.median([*units, stick.median()])
            report(f"import 50,000 responses, {layout}", statistics.median(seconds), unit, TARGET)


if __name__ == "__main__":
    main()
