"""Each machine against the final scores of people, beside the raters' own kappa."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from runs.models import Question, Test
from runs.models.schemes import Criterion
from scoring.agreement.kappa import agreement_of
from scoring.agreement.pairs import Cells, distinct_cells, kappa_of
from scoring.blinding.leads import story_codes
from scoring.blinding.locks import hidden_ids
from scoring.machine_help.predictions import predictions_of
from scoring.machine_raters.verdicts import standing_verdicts
from scoring.models import Look
from scoring.models.machines import finished_look
from scoring.scores.finals import NOWHERE, Array, Finals, firsts, is_on, numbers
from tomlab.labs.models import User
from tomlab.stats.agreement import Kappa

CLASSIFIER = "Classifier"
# A label, a machine rater's id, and by criterion: responses, and its values for them.
_Source = tuple[str, int | None, Mapping[str, Sequence[Array]]]
_ByQuestion = dict[tuple[int, str], Cells]  # by question and criterion


@dataclass(frozen=True)
class Machine:
    label: str
    rater_id: int | None  # None for the classifier
    distinct: _ByQuestion
    by_response: _ByQuestion


@dataclass(frozen=True)
class Line:
    label: str
    story_id: str  # these two are empty on the line that pools the others
    question_id: str
    raters: Kappa  # one rater against the other
    machines: list[Kappa]

    @property
    def kappas(self) -> list[Kappa]:
        return [self.raters, *self.machines]


@dataclass(frozen=True)
class KappaTable:
    """One criterion, on the control questions or on the others."""

    criterion: Criterion
    controls: bool
    pooled: Line
    by_response: Line
    questions: list[Line]

    @property
    def what(self) -> str:
        return _what(self.criterion, self.controls)


@dataclass(frozen=True)
class MachineComparison:
    machines: list[Machine]
    sheets: list[KappaTable]


def comparison_of(test: Test, reader: User | None = None) -> MachineComparison:
    sources = list(_sources(test))
    if not sources:
        return MachineComparison([], [])
    machines = _machines(test, Finals(test, hidden_ids(test, reader)), sources)
    raters = Machine("", None, defaultdict(Counter), defaultdict(Counter))
    for agreement in agreement_of(test, reader):
        for count in agreement.counts:
            place = count.asked.question, count.criterion
            raters.distinct[place] += distinct_cells([count])
            raters.by_response[place][count.cell] += count.responses
    questions = Question.objects.filter(story__test=test).select_related("story")
    in_order = list(questions.order_by("story__position", "position"))
    codes, sheets = story_codes(test, reader), []
    for controls in (False, True):
        for criterion in test.scheme.criteria:
            if asked := [
                question
                for question in in_order
                if (question.role in test.scheme.control_roles) == controls
                and any((question.pk, criterion.name) in m.distinct for m in (raters, *machines))
            ]:
                sheets.append(_sheet(criterion, controls, asked, codes, [raters, *machines]))
    return MachineComparison(machines, sheets)


def classifier_kappas(look: Look, finals: Finals) -> list[tuple[str, Kappa]]:
    """Its part of the comparison's pooled lines, each with what it is of."""
    scheme = look.test.scheme
    (machine,) = _machines(look.test, finals, [_classifier(look)])
    roles = {wording.question_id: wording.question.role for wording in finals.asked.values()}
    pooled: dict[tuple[bool, str], Cells] = defaultdict(Counter)
    for (question, name), cells in machine.distinct.items():
        pooled[roles[question] in scheme.control_roles, name].update(cells)
    return [
        (_what(criterion, controls), kappa_of(cells, criterion))
        for controls in (False, True)
        for criterion in scheme.criteria
        if (cells := pooled[controls, criterion.name])
    ]


def _what(criterion: Criterion, controls: bool) -> str:
    return f"{criterion.label} of the control questions" if controls else criterion.label


def _sources(test: Test) -> Iterator[_Source]:
    said: dict[int, dict[str, list[list[Any]]]] = defaultdict(lambda: defaultdict(list))
    given = standing_verdicts(test).exclude(value=None)
    for rater_id, name, *verdict in given.values_list("judge", "criterion", "response", "value"):
        said[rater_id][name].append(verdict)
    for rater in test.judges.all():
        columns = {name: zip(*own, strict=True) for name, own in said[rater.pk].items()}
        yield rater.label, rater.pk, {name: [*map(numbers, own)] for name, own in columns.items()}
    if look := finished_look(test):
        yield _classifier(look)


def _classifier(look: Look) -> _Source:
    return CLASSIFIER, None, {name: own[:2] for name, own in predictions_of(look).items()}


def _distinct_answers(test: Test, finals: Finals) -> Array:
    """As the raters' kappa counts: a story's card as a whole."""
    stories = {pk: wording.story_text_id for pk, wording in finals.asked.items()}
    on_card: dict[tuple[int, int], dict[int, str]] = defaultdict(dict)
    if test.scheme.card == "story" and finals.is_imported.any():
        places = firsts(finals.responses)
        whose = finals.sittings[places].tolist(), finals.wordings[places].tolist()
        for sitting, wording, text in zip(*whose, finals.texts(places), strict=True):
            on_card[sitting, stories[wording]][wording] = text.strip()
    words = {card: frozenset(texts.items()) for card, texts in on_card.items()}
    return finals.answers(lambda sitting, wording: words.get((sitting, stories[wording])))


def _machines(test: Test, finals: Finals, sources: Iterable[_Source]) -> list[Machine]:
    answers, machines = _distinct_answers(test, finals), []
    is_first = ~is_on(finals.slots, test.cards.filter(is_repeat=True))
    for label, rater, said in sources:
        machines.append(
            machine := Machine(label, rater, defaultdict(Counter), defaultdict(Counter))
        )
        for name, (responses, values) in said.items():
            places = finals.places_of(name, responses)
            places, values = places[places != NOWHERE], values[places != NOWHERE]
            _count(machine.by_response, finals, name, places, values)
            places, values = places[is_first[places]], values[is_first[places]]
            # A twin that came later had a call of its own: the first verdict counts.
            distinct = firsts(answers[places])
            _count(machine.distinct, finals, name, places[distinct], values[distinct])
    return machines


def _count(table: _ByQuestion, finals: Finals, name: str, places: Array, values: Array) -> None:
    import numpy as np

    columns = finals.wordings[places], values, finals.values[places]
    shape = [column.max(initial=0) + 1 for column in columns]
    kinds, counts = np.unique(np.ravel_multi_index(columns, shape), return_counts=True)
    found = (column.tolist() for column in (*np.unravel_index(kinds, shape), counts))
    for wording, value, final, count in zip(*found, strict=True):
        table[finals.asked[wording].question_id, name][value, final] += count


def _sheet(
    criterion: Criterion,
    controls: bool,
    questions: list[Question],
    story_codes: Mapping[int, str],
    sides: list[Machine],
) -> KappaTable:
    def line(label: str, asked: list[Question], tables: list[_ByQuestion], *codes: str) -> Line:
        kappas = []
        for table in tables:
            cells: Cells = Counter()
            for question in asked:
                cells.update(table.get((question.pk, criterion.name), ()))
            kappas.append(kappa_of(cells, criterion))
        story_id, question_id = codes or ("", "")
        return Line(label, story_id, question_id, kappas[0], kappas[1:])

    distinct, by_codes = [side.distinct for side in sides], defaultdict(list)
    for question in questions:
        by_codes[story_codes[question.story_id], question.code].append(question)
    return KappaTable(
        criterion,
        controls,
        line("All questions", questions, distinct),
        line("Weighted by responses", questions, [side.by_response for side in sides]),
        [
            line(f"{story}, question {code}", asked, distinct, story, code)
            for (story, code), asked in by_codes.items()
        ],
    )
