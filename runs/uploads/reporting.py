"""An upload's report, in a sentence."""

from typing import Any

from runs.uploads.parts import listed
from tomlab.web.tags import counted


def additions(report: dict[str, Any]) -> str:
    """Such as "36 responses in 1 sitting and 36 scores"; empty if the upload adds nothing."""
    added = []
    if report["responses"]:
        sittings = counted(report["sittings"], "sitting")
        unfinished = f" ({report['unfinished']:,} unfinished)" if report["unfinished"] else ""
        added.append(f"{counted(report['responses'], 'response')} in {sittings}{unfinished}")
    elif report["sittings"] > report["totals"]:
        added.append(counted(report["sittings"], "sitting"))
    added += [
        counted(report[f"{noun}s"], noun) for noun in ("score", "total") if report[f"{noun}s"]
    ]
    return " and ".join(filter(None, [", ".join(added[:-1]), *added[-1:]]))


def summary(report: dict[str, Any], verb: str = "Stored") -> str:
    added, known = additions(report), report["already_stored"]
    sentence = f"{verb} {added} from {listed(report['sources'])}." if added else "Nothing new."
    if known:
        sentence += f" {counted(known, 'sitting was,sittings were')} already stored."
    return sentence
