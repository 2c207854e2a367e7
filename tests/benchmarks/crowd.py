"""50 raters and 200 participants at once during a run and imports, on both databases.

Web server and worker are killed on the way, and Redis is restarted. Exits non-zero if anybody
gets an error, or if anything acknowledged is lost or doubled.

    python -m tests.benchmarks.crowd [sqlite|postgresql]
"""

import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.crowd.installation import Installation
from tests.crowd.playing import Play, Size
from tests.servers import RedisServer, postgres_server


def holds_on(database):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        servers = [postgres_server(), RedisServer()] if database == "postgresql" else []
        site = stack.enter_context(Installation(folder, *map(stack.enter_context, servers)))
        play = Play(site, Size())
        try:
            results = play.perform()
        except BaseException:
            print(site.log.read_text()[-5000:] if site.log.exists() else "", file=sys.stderr)
            raise
    print(f"{database}: {len(play.raters)} raters and {len(play.people)} participants")
    for note in play.notes:
        print("      ", note)
    for claim, held in results:
        print("held  " if held else "FAILED", claim, flush=True)
    return all(held for _, held in results)


if __name__ == "__main__":
    outcomes = [holds_on(database) for database in sys.argv[1:] or ("sqlite", "postgresql")]
    sys.exit(not all(outcomes))
