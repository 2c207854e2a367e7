"""The one check that every experiment passes, from a file, the API or the editor."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

from runs.definitions.experiments import (
    NAME,
    SLOT,
    filled,
    fit_of,
    ids_by_state,
    slots_in,
    stories_of,
    swapped,
    unfilled,
    value_of,
    version_count,
)
from runs.definitions.outlines import Outline
from runs.models.experiments import ORIGINAL, Experiment, Modification, QuestionTemplate, Scenario
from runs.models.vocabulary import language_code
from tomlab.core.text import UNSTORABLE, listed
from tomlab.errors import InputError
from tomlab.tables.grid import quoted

_MOST_QUESTIONS = 20_000  # in all versions together
_MOST_MODIFICATIONS = 50
_LONGEST_NAME = 40
_LONGEST_TEMPLATE = 5_000


def with_experiment(outline: Outline, experiment: Experiment, place: str = "") -> Outline:
    """The outline with this experiment, checked, and with the stories that it makes."""
    experiment = checked(experiment, place)
    return outline.model_copy(update={"experiment": experiment, "stories": stories_of(experiment)})


def checked(experiment: Experiment, place: str = "") -> Experiment:
    """A tidy copy, or an InputError with every problem at once."""
    tidy = Experiment.model_validate(_tidied(experiment.model_dump()))
    tidy.language = language_code(tidy.language) or tidy.language
    for scenario in tidy.scenarios:
        scenario.slots = {name: value for name, value in scenario.slots.items() if value}
    for modification in tidy.modifications:
        modification.by_hand = {id: text for id, text in modification.by_hand.items() if text}
    problems = list(dict.fromkeys(_problems(tidy)))
    if problems:
        raise InputError(*(f"{place}, {p}" if place else p[0].upper() + p[1:] for p in problems))
    return tidy


def cautions(experiment: Experiment) -> list[str]:
    """What is allowed, but may not be meant."""
    found = []
    for modification in experiment.modifications:
        if ids := ids_by_state(experiment, modification)["misfit"]:
            found.append(
                f"The edit of “{modification.name}” does not fit: {listed(ids, 30)}. Word them by "
                "hand or leave them out; until then they are not asked under it."
            )
    if ids := [s.id for s in experiment.scenarios if _spells_out(s, experiment)]:
        found.append(
            "The value of a swapped slot is also written out in a wording or a question, where it "
            f"is not swapped, in: {listed(ids, 30)}."
        )
    if ids := [s.id for s in experiment.scenarios if _ignores_swap(s, experiment)]:
        found.append(
            "Swapping the slots changes the key but not the text, in some wording of: "
            f"{listed(ids, 30)}. Use the slots there."
        )
    return found


def _tidied(part: object) -> object:
    if isinstance(part, dict):
        return {_tidied(name): _tidied(value) for name, value in part.items()}
    if isinstance(part, list):
        return [_tidied(value) for value in part]
    if isinstance(part, str):  # composed, so that an edit's typed words find a file's accents
        return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", part).strip())
    return part


def _texts(part: object) -> Iterator[str]:
    if isinstance(part, dict | list):
        for inner in [*part, *part.values()] if isinstance(part, dict) else part:
            yield from _texts(inner)
    elif isinstance(part, str):
        yield part


def _problems(experiment: Experiment) -> Iterator[str]:
    if obstacles := list(_obstacles(experiment)):
        yield from obstacles
        return
    for question in experiment.questions:
        if not (question.text and question.key):
            yield f"question {quoted(question.id)}: write the question and its key."
        if len(question.options) == 1 or len(question.options) > 26 or "" in question.options:
            yield f"question {quoted(question.id)}: give 2 to 26 options, or none."
    for scenario in experiment.scenarios:
        for problem in _of_scenario(scenario, experiment):
            yield f"scenario {quoted(scenario.id)}: {problem}"
    scenarios = {scenario.id: scenario for scenario in experiment.scenarios}
    for modification in experiment.modifications:
        for problem in _of_modification(modification, scenarios):
            yield f"modification {quoted(modification.name)}: {problem}"


def _obstacles(experiment: Experiment) -> Iterator[str]:
    """What makes further checks pointless, or too dear."""
    texts = list(_texts(experiment.model_dump()))
    if any(map(UNSTORABLE.search, texts)):
        yield "experiment: a text holds an invisible, broken character. Type it again."
        return
    for text in (text for text in texts if len(text) > _LONGEST_TEMPLATE):
        yield f"{quoted(text)}: shorten this to {_LONGEST_TEMPLATE:,} characters."
    if language_code(experiment.language) is None:
        yield f"language: {quoted(experiment.language)} is none. Use a code such as en or de."
    if experiment.swap and (len(experiment.swap), len(set(experiment.swap))) != (2, 2):
        yield "swap: name two different slots, or none."
    if not (experiment.scenarios and experiment.questions):
        yield "experiment: it needs at least one scenario and one question."
    yield from _of_names("scenario", (scenario.id for scenario in experiment.scenarios))
    yield from _of_names("question", (question.id for question in experiment.questions))
    yield from _of_names("modification", [ORIGINAL, *(m.name for m in experiment.modifications)])
    if len(experiment.modifications) > _MOST_MODIFICATIONS:
        yield f"experiment: it can have at most {_MOST_MODIFICATIONS} modifications."
    cells = len(experiment.scenarios) * (len(experiment.modifications) + 1)
    if (size := cells * version_count(experiment) * len(experiment.questions)) > _MOST_QUESTIONS:
        yield (
            f"experiment: its versions would hold {size:,} questions, and the limit is "
            f"{_MOST_QUESTIONS:,}. Split it into several."
        )


def _of_names(noun: str, names: Iterable[str]) -> Iterator[str]:
    seen: Counter[str] = Counter()
    for name in names:
        seen[name.casefold()] += 1
        is_plain = name.isprintable() and "/" not in name and "  " not in name
        if not (0 < len(name) <= _LONGEST_NAME and is_plain):
            yield (
                f"{noun} {quoted(name)}: give it a name of 1 to {_LONGEST_NAME} characters, "
                "without a slash or double spaces."
            )
        elif seen[name.casefold()] > 1:
            yield f"{noun} {quoted(name)}: another {noun} has this name. Give each its own."


def _of_scenario(scenario: Scenario, experiment: Experiment) -> Iterator[str]:
    slots = scenario.slots
    if not scenario.text:
        yield "write its text."
    for name, value in slots.items():
        if not re.fullmatch(NAME, name):
            yield f"{quoted(name)} cannot name a slot. Use one word that begins with a letter."
        if any(SLOT.search(value_of(inner, slots) or "") for inner in slots_in(value)):
            yield f"the slot [{name}] names a slot that names yet another. Write that one out."
            return
    used = [scenario.text, *(f"[{name}]" for name in experiment.swap)]
    used += [text for q in experiment.questions for text in (q.text, q.key, *q.options)]
    if any(_filled_length(text, slots) > 4 * _LONGEST_TEMPLATE for text in used):
        yield "with its slots filled in, it is too long. Shorten it."
    elif lacking := [slot for text in used for slot in unfilled(text, slots)]:
        yield f"give a value for {listed(lacking)}. For text in brackets, use round ones."
    elif not all(name in slots and not SLOT.search(slots[name]) for name in experiment.swap):
        yield "give each of the two slots that are swapped a plain value of its own."
    elif len({slots[name] for name in experiment.swap}) == 1:
        yield "the two slots that are swapped have the same value. Change one."
    else:
        for question in experiment.questions:
            yield from _of_key(question, slots, experiment.swap)


def _filled_length(text: str, slots: dict[str, str], depth: int = 2) -> int:
    counts = Counter(SLOT.findall(text)) if depth else {}
    values = ((n, value_of(name, slots) or "") for name, n in counts.items())
    return len(text) + sum(n * _filled_length(value, slots, depth - 1) for n, value in values)


def _of_key(question: QuestionTemplate, slots: dict[str, str], swap: list[str]) -> Iterator[str]:
    name, places = f"question {quoted(question.id)}", set()
    for values in (slots, swapped(slots, swap)) if question.options and question.key else ():
        options, key = [filled(o, values) for o in question.options], filled(question.key, values)
        if len({option.casefold() for option in options}) < len(options):
            yield f"two options of {name} are the same. Reword one."
        elif key not in options:
            yield f"the key of {name}, {quoted(key)}, is none of its options ({listed(options)})."
        else:
            places.add(options.index(key))
    if len(places) > 1:
        yield f"the key of {name} would not follow the swap. Write it as a slot, like its option."


def _of_modification(modification: Modification, scenarios: dict[str, Scenario]) -> Iterator[str]:
    if not modification.find and (modification.text or not modification.by_hand):
        yield "give the words to find."
    if modification.edit != "replace" and modification.find and not modification.text:
        yield "give the words to insert."
    for id in (*modification.by_hand, *modification.left_out):
        if id not in scenarios:
            yield f"there is no scenario {quoted(id)}."
    for id, text in modification.by_hand.items():
        if id in scenarios and (lacking := unfilled(text, scenarios[id].slots)):
            yield f"scenario {quoted(id)} has no value for {listed(lacking)}."
        elif id in scenarios and text.split() == scenarios[id].text.split():
            yield (
                f"the wording for scenario {quoted(id)} is the same as the original. Change it, "
                "or leave the scenario out."
            )


def _ignores_swap(scenario: Scenario, experiment: Experiment) -> bool:
    own, other = scenario.slots, swapped(scenario.slots, experiment.swap)
    texts = _wordings(scenario, experiment)
    moves_key = any(filled(q.key, own) != filled(q.key, other) for q in experiment.questions)
    return moves_key and any(filled(text, own) == filled(text, other) for text in texts)


def _spells_out(scenario: Scenario, experiment: Experiment) -> bool:
    texts = [*_wordings(scenario, experiment), *(q.text for q in experiment.questions)]
    marked = scenario.slots | dict.fromkeys(experiment.swap, "|")  # what is left is written out
    bare = "\n".join(filled(text, marked) for text in texts)
    values = (re.escape(scenario.slots[name]) for name in experiment.swap)
    return any(re.search(rf"\b{value}\b", bare, re.I) for value in values)


def _wordings(scenario: Scenario, experiment: Experiment) -> list[str]:
    """The templates in which it is asked."""
    modified = (fit_of(scenario, modification).text for modification in experiment.modifications)
    return [scenario.text, *filter(None, modified)]
