"""Processor time to write and read 50,000 responses in each format: the best of three."""

import io
import random
import time

from tomlab.tables import read_table, write_table

ROWS = 50_000
COLUMNS = ["respondent", "story_id", "question_id", "response", "score"]
WORDS = ["she", "thinks", "the", "key", "is", "still", "in", "drawer,", "because", "Tür", '"no"']


def best_time(work, *arguments, **options):
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work(*arguments, **options)
        times.append(time.process_time() - start)
    return min(times), result


def written(rows, format):
    out = io.BytesIO()
    write_table(COLUMNS, rows, format=format, out=out)
    return out.getvalue()


def main():
    draw = random.Random(0)
    rows = [
        [f"P{n // 60}", n // 6 % 10, n % 6, " ".join(draw.choices(WORDS, k=25)), n % 2]
        for n in range(ROWS)
    ]
    for format in ("csv", "json", "xlsx"):
        writing, data = best_time(written, rows, format)
        reading, table = best_time(read_table, data, f"responses.{format}")
        print(f"{format:<5} {len(table.rows):,} rows: write {writing:.2f} s, read {reading:.2f} s")


if __name__ == "__main__":
    main()
