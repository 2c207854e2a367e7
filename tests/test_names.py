"""One class name means one thing. In the API's schema, one model would hide its namesake."""

import ast
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Django looks for `Command` and `Migration`. Backups and study files name both `Experiment` models.
SHARED = {"Command", "Migration", "Experiment"}


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for root in ("tomlab", "runs", "scoring"):
        for path in (ROOT / root).rglob("*.py"):
            for node in ast.parse(path.read_text("utf-8")).body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    homes[node.name].append(path.relative_to(ROOT))
    assert {name for name, paths in homes.items() if len(paths) > 1} == SHARED
