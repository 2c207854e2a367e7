"""How rounds and results fare when a study is moved: see `tomlab.backups.rules`."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from runs.models import Person, Question, Run, Sitting, Test, Wording
from scoring import models
from scoring.models import (
    Card,
    FrozenSitting,
    FrozenTest,
    Generation,
    Judge,
    MarkerList,
    Printout,
    Round,
    Slot,
    SplitCheck,
)
from scoring.models.results import discard_printouts
from scoring.rating.deals import require_whole_rounds
from scoring.rating.fingerprints import DraftSlot, fingerprint_of
from scoring.results.dataset import RUN
from scoring.results.designs import Design
from scoring.results.snapshots import CARD_TABLES, PackedSitting, PackedTest, unpack
from tomlab.backups.rules import RULES, Ids, Row, carry
from tomlab.backups.study_files import deflated, inflated
from tomlab.errors import ConflictError
from tomlab.labs.models import Study

# In the tables that frozen results hold.
_ID_COLUMNS = {"run": Run, "answer_id": Slot, "card": Card}


def _whole(rows: Iterator[Row], study: Study) -> Iterator[Row]:
    require_whole_rounds(study)
    for row in rows:
        if row["is_staged"]:
            raise ConflictError("A round is being opened, or results frozen. Try again shortly.")
        yield row


def _round(row: Row, ids: Ids) -> None:
    if row["is_staged"]:
        raise ValueError("No export holds half a round.")
    settings = row["settings"]
    for pick in settings.get("picks", ()):
        pick.update(test=ids.of(Test, pick["test"]), runs=ids.each(Run, pick["runs"]))
    if "masked" in settings:
        settings["masked"] = ids.keys(Test, settings["masked"])


def _design(design: dict[str, Any], ids: Ids) -> None:
    """Its reference has a level of each factor, as in "Adults/run 3"."""
    if RUN in design.get("by", ()) and design.get("reference"):
        levels = design["reference"].split("/")
        is_clear = len(levels) == len(design["by"])  # or else a level has a slash of its own
        for at in [design["by"].index(RUN)] if is_clear else range(len(levels)):
            if named := re.fullmatch(rf"{RUN} (\d+)", levels[at]):
                levels[at] = f"{RUN} {ids.of(Run, int(named[1]))}"
        design["reference"] = "/".join(levels)


def _comparison(row: Row, ids: Ids) -> None:
    _design(row["design"], ids)
    row["digest"] = Design(**row["design"]).digest()


def _frozen_test(row: Row, ids: Ids) -> None:
    row["original_test_id"] = ids.of(Test, row["original_test_id"])
    head = inflated(row["packed"])
    dataset, materials = head["dataset"], head["materials"]
    dataset["items"] = ids.keys(Question, dataset["items"])
    dataset["wordings"] = ids.keys(Wording, dataset["wordings"])
    materials["requests"] = ids.keys(Run, materials["requests"])
    for run in head["account"]["runs"]:
        run["id"] = ids.of(Run, run["id"])
    for design in (*head["account"]["designs"], *head["account"].get("planned", ())):
        _design(design, ids)
    ids.notes[FrozenTest, row["id"]] = head["columns"]
    row["packed"] = deflated(head)
    unpack(PackedTest, base64.b64decode(row["packed"]))


def _frozen_sitting(row: Row, ids: Ids) -> None:
    content, columns = inflated(row["packed"]), ids.notes[FrozenTest, row["frozen_test_id"]]
    record = content["record"]
    row["sitting_id"] = record["id"] = ids.of(Sitting, record["id"])
    record["run"] = ids.of(Run, record["run"])
    record["person"] = ids.of(Person, record.get("person"))
    record["factors"][RUN] = str(record["run"])
    for reply in record["replies"]:
        reply[:2] = ids.of(Question, reply[0]), ids.of(Wording, reply[1])
    for table, rows in content["rows"].items():
        for place, name in enumerate(columns[table], start=table in CARD_TABLES):
            for cells in rows if name in _ID_COLUMNS else ():
                cells[place] = ids.of(_ID_COLUMNS[name], cells[place])
    row["packed"] = deflated(content)
    unpack(PackedSitting, base64.b64decode(row["packed"]))


def _renew_fingerprints(study: Study) -> tuple[str, list[tuple[str, int]]]:
    """They are made from wordings' ids. Cards that shared one take that of the first of them."""
    prints = dict(Card.objects.filter(round__study=study).values_list("pk", "fingerprint"))
    firsts = {old: card for card, old in sorted(prints.items(), reverse=True)}
    slots = Slot.objects.filter(card__round__study=study).order_by("card_id", "position")
    rows = slots.values_list("card", *DraftSlot._fields).iterator()
    renewed: dict[int, str] = defaultdict(lambda: fingerprint_of([]))
    for card, own in groupby(rows, itemgetter(0)):
        renewed[card] = fingerprint_of(DraftSlot(*row[1:]) for row in own)
    return "fingerprint", [(renewed[firsts[old]], card) for card, old in prints.items()]


carry(Round, "settings", leaving=_whole, arriving=_round)
carry(models.Snapshot, leaving=_whole, arriving=lambda row, ids: row.update(is_staged=False))
carry(Card, arrived=_renew_fingerprints)
carry(models.Post, "values")
carry(models.PracticeCard, "reference")
carry(models.PracticeRating, "values")
carry(models.SavedComparison, "design", arriving=_comparison)
carry(FrozenTest, "packed", "original_test_id", arriving=_frozen_test)
carry(FrozenSitting, "packed", "sitting_id", arriving=_frozen_sitting)
carry(MarkerList, "words")
carry(Judge, "settings", "served_as")
carry(Generation, "brief")
carry(SplitCheck, "before", "after")

RULES.left_out[Printout] = "It only waits to be downloaded, and can be made again."
RULES.before_deleting.append(lambda study, by: discard_printouts(study.pk))
RULES.named_ids["rule"] = models.results.ExclusionRule
RULES.named_ids |= {"round": None, "comparison": models.SavedComparison, "norm": models.OwnNorm}
