"""An upload's report, in a sentence."""

from typing import Any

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
    nouns = {
        "filled": "response that was missing,responses that were missing",
        "scores": "score",
        "totals": "total",
        "attributes": "attribute",
    }
    added += [counted(report[name], noun) for name, noun in nouns.items() if report.get(name)]
    return " and ".join(filter(None, [", ".join(added[:-1]), *added[-1:]]))


def summary(report: dict[str, Any], verb: str = "Stored") -> str:
    added, known = additions(report), report["already_stored"]
    sources = report["sources"]
    whose = " and ".join(sources) if len(sources) < 3 else counted(len(sources), "source")
    sentence = f"{verb} {added} from {whose}." if added else "Nothing new."
    if known:
        sentence += f" {counted(known, 'sitting was,sittings were')} already stored."
    return sentence
