"""A test's results as they may leave the lab."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import yaml

from runs.models import Test
from scoring.results.accounting import Account, Materials
from scoring.results.dataset import Dataset, SittingRecord
from scoring.results.editions import Edition
from scoring.results.tables import Row
from scoring.results.widening import records


@dataclass(frozen=True)
class Sharing:
    stories: bool = True  # with their questions, keys and the requests that quote them
    answers: bool = True  # people's own words; models' always go in
    details: tuple[str, ...] = ()  # the factors of single participants that go in, such as age


@dataclass
class Withheld:
    """An edition whose tables have codes in place of participants' ids and raters' names."""

    edition: Edition
    sharing: Sharing
    people: dict[object, str]  # shared by a study's tests, so that their rows can be joined
    raters: dict[tuple[str, str], str]

    @property
    def test(self) -> Test | None:
        return self.edition.test

    @property
    def dataset(self) -> Dataset:
        return self.edition.dataset

    @property
    def account(self) -> Account:
        return self.edition.account

    @property
    def run_factors(self) -> dict[int, dict[str, Any]]:
        return self.edition.run_factors

    @property
    def materials(self) -> Materials:
        materials = self.edition.materials
        if not self.sharing.stories:
            return replace(materials, test_file="", requests={})
        if self.sharing.answers:
            return materials
        # Adjudication copies answers into the manual, and keeps no record of whose they were.
        document = _without_examples(yaml.safe_load(materials.test_file))
        text = yaml.safe_dump(document, allow_unicode=True, sort_keys=False)
        return replace(materials, test_file=text)

    def label(self, sitting: SittingRecord) -> str:
        if sitting.kind == "model":
            return sitting.label
        return self.people.setdefault(sitting.respondent, f"anon-{len(self.people) + 1:03}")

    def rows(self, table: str) -> Iterator[Row]:
        for record in records(self.edition, table):
            if table == "questions":
                hidden = () if self.sharing.stories else ("story", "question", "answer")
                record.update(dict.fromkeys(hidden, ""))
            elif not self._clear(record):
                continue
            yield tuple(record.values())

    def _clear(self, record: dict[str, Any]) -> bool:
        """Take out of a sitting's row what may not be shared. False if that is all of it."""
        sitting = self._sittings.get((record["run"], record["sitting"], record["language"]))
        if sitting is None:  # it arrived meanwhile
            return False
        record["sitting"] = self.label(sitting)
        if "rater" in record:
            record["rater"] = self.raters.get((record["rater_kind"], record["rater"]))
        if sitting.kind == "model":
            return True
        if "response" in record and not self.sharing.answers:
            record["response"] = ""
        factor = record.get("factor")
        return (
            not factor or factor in self.sharing.details or factor in self.run_factors[sitting.run]
        )

    @cached_property
    def _sittings(self) -> dict[Row, SittingRecord]:
        return {(s.run, s.label, s.language): s for s in self.dataset.all_sittings}


def _without_examples(part: Any) -> Any:
    if isinstance(part, list):
        return [_without_examples(one) for one in part]
    if not isinstance(part, dict):
        return part
    return {
        name: _without_examples(value)
        for name, value in part.items()
        if not (name == "examples" and isinstance(value, dict))
    }


def participant_details(editions: Sequence[Edition]) -> list[str]:
    """The factors that single participants carry."""
    found: dict[str, None] = {}
    for edition in editions:
        of_runs = edition.run_factors
        people = {
            sitting.run for sitting in edition.dataset.all_sittings if sitting.kind != "model"
        }
        for record in records(edition, "factors"):
            if record["run"] in people and record["factor"] not in of_runs[record["run"]]:
                found[record["factor"]] = None
    return list(found)
