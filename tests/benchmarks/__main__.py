"""`make bench`: each benchmark in a process of its own. Name some to run only those."""

import subprocess
import sys
from pathlib import Path

NAMES = sorted(
    path.stem for path in Path(__file__).parent.glob("[a-z]*.py") if path.stem != "yardstick"
)

for name in sys.argv[1:] or sorted(NAMES, key=lambda name: name != "scoring"):
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name}. They are: {', '.join(NAMES)}.")
    print(f"\n== {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
