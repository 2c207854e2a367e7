"""The one check that every test passes through, from a file, the API or the editor."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase

from runs.definitions.findings import Findings, Place, by_ids, listed
from runs.definitions.fitting import fit_to_scheme
from runs.definitions.outline import Outline, QuestionOutline, StoryOutline, WordingOutline
from runs.definitions.schemes import Scheme
from runs.definitions.vocabulary import QUESTION_TYPES, language_code, term_for
from tomlab.characters import UNSTORABLE
from tomlab.tables.grid import quoted

LONGEST_TEXT = 30_000  # so that a test always fits the cells of a workbook
MOST_WORDINGS = 50_000
_LONGEST_CODE = 100
_LONGEST_NAME = 200
_LETTERED = re.compile(r"\(?([A-Za-z])(?:[.:)]\s*(.*))?", re.DOTALL)


def validated(outline: Outline, findings: Findings | None = None) -> Outline:
    """A tidy copy in the scheme's own words, or an InputError with every problem at once.

    `outline` may be unchecked (from `model_construct`). Validating the result changes nothing.
    """
    findings = findings or Findings(by_ids(outline))
    scheme = outline.resolved_scheme()
    _check_size(outline, findings)
    stories = [
        _story(story, scheme, Place(position), findings)
        for position, story in enumerate(outline.stories)
    ]
    _check_story_ids(stories, findings)
    _check_story_texts(stories, findings)
    fit_to_scheme(stories, scheme, findings)
    head = {
        "name": _code(outline.name, Place(field="name"), findings, _LONGEST_NAME),
        "description": _text(outline.description, Place(field="description"), findings),
        "provenance": _text(outline.provenance, Place(field="provenance"), findings),
        "optional_criteria": _optional_criteria(outline, scheme, findings),
    }
    findings.raise_problems()
    return outline.model_copy(update={**head, "scheme": scheme, "stories": stories})


def _check_size(outline: Outline, findings: Findings) -> None:
    count = sum(len(asked.wordings) for story in outline.stories for asked in story.questions)
    if count > MOST_WORDINGS:
        findings.problem(
            Place(), f"a test holds at most {MOST_WORDINGS:,} questions. Split it into several."
        )
        findings.raise_problems()
    if not outline.stories:
        findings.problem(Place(), "there is no story. A test needs at least one.")


def _optional_criteria(outline: Outline, scheme: Scheme, findings: Findings) -> list[str]:
    offered = [criterion.name for criterion in scheme.criteria if criterion.optional]
    for name in outline.optional_criteria:
        if name not in offered:
            findings.problem(
                Place(field="optional criteria"),
                f"the scheme has no optional criterion {quoted(name)}. "
                f"It offers: {listed(offered) or 'none'}.",
            )
    if outline.drop_failed_controls and not scheme.control_roles:
        findings.problem(
            Place(field="drop failed controls"),
            "the scheme has no control questions. Switch this setting off.",
        )
    return [name for name in offered if name in outline.optional_criteria]


def _story(story: StoryOutline, scheme: Scheme, place: Place, findings: Findings) -> StoryOutline:
    texts = {
        code: _text(story.text[given], place._replace(language=given, field="text"), findings)
        for given, code in _languages(story.text, place, findings).items()
    }
    questions = [
        _question(question, scheme, place._replace(question=position), findings)
        for position, question in enumerate(story.questions)
    ]
    if not questions:
        findings.problem(place, "the story has no question. Give it at least one.")
    seen: set[str] = set()
    for position, question in enumerate(questions):
        here = place._replace(question=position)
        if question.id.casefold() in seen:
            findings.problem(
                here.at("id"),
                f"this story already has a question {quoted(question.id)}. Give each its own id.",
            )
        seen.add(question.id.casefold())
        _check_languages(texts, question, here, findings)
    return StoryOutline.model_construct(
        id=_code(story.id, place.at("id"), findings),
        kind=_code(story.kind, place.at("kind"), findings, required=False),
        tags=_tags(story.tags, place.at("tags"), findings),
        text=texts,
        questions=questions,
    )


def _check_languages(
    texts: dict[str, str], question: QuestionOutline, place: Place, findings: Findings
) -> None:
    if lacking := [language for language in texts if language not in question.wordings]:
        findings.problem(
            place.at("text"),
            f"the story is there in {listed(lacking)}, but this question is not. Add its wording.",
        )
    if surplus := [language for language in question.wordings if language not in texts]:
        findings.problem(
            place.at("text"),
            f"this question is there in {listed(surplus)}, but its story is not. Add the story.",
        )


def _check_story_ids(stories: Sequence[StoryOutline], findings: Findings) -> None:
    seen: set[str] = set()
    for position, story in enumerate(stories):
        if story.id and story.id.casefold() in seen:
            findings.problem(
                Place(position, field="id"),
                f"another story has the id {quoted(story.id)}. Give each its own.",
            )
        seen.add(story.id.casefold())


def _check_story_texts(stories: Sequence[StoryOutline], findings: Findings) -> None:
    # A test of bare prompts has no story texts at all; a gap among others is a slip.
    if not any(text for story in stories for text in story.text.values()):
        return
    for position, story in enumerate(stories):
        for language in (language for language, text in story.text.items() if not text):
            findings.problem(Place(position, None, language, "text"), "write the story's text.")


def _question(
    question: QuestionOutline, scheme: Scheme, place: Place, findings: Findings
) -> QuestionOutline:
    type_ = _type(question, place.at("type"), findings)
    wordings = {
        code: validated_wording(
            question.wordings[given], type_, scheme, place._replace(language=given), findings
        )
        for given, code in _languages(question.wordings, place, findings).items()
    }
    return QuestionOutline.model_construct(
        id=_code(question.id, place.at("id"), findings),
        role=_code(question.role, place.at("role"), findings, required=False),
        type=type_,
        tags=_tags(question.tags, place.at("tags"), findings),
        wordings=wordings,
    )


def _type(question: QuestionOutline, place: Place, findings: Findings) -> str:
    if "type" not in question.model_fields_set or not question.type:
        return "choice" if any(worded.options for worded in question.wordings.values()) else "open"
    type_ = term_for(question.type, QUESTION_TYPES)
    if type_ is None:
        findings.problem(
            place, f"{quoted(question.type)} is no question type. Use {listed(QUESTION_TYPES)}."
        )
    return type_ or ""


def validated_wording(
    worded: WordingOutline, type_: str, scheme: Scheme, place: Place, findings: Findings
) -> WordingOutline:
    text = _text(worded.text, place.at("text"), findings)
    if not text:
        findings.problem(place.at("text"), "write the question.")
    options = _texts(worded.options, place.at("options"), findings)
    key = _text(worded.key, place.at("key"), findings)
    if type_ == "choice" or (type_ == "blank" and options):
        options, key = _choice(options, key, place, findings)
    elif options and type_ == "open":
        findings.problem(
            place.at("options"),
            f'a question of the type "{type_}" has no options. Delete them, or make it "choice".',
        )
    return WordingOutline.model_construct(
        text=text,
        options=options,
        key=key,
        alternatives=_texts(worded.alternatives, place.at("alternatives"), findings),
        guidance=_text(worded.guidance, place.at("guidance"), findings),
        examples=_examples(worded.examples, scheme, place, findings),
    )


def _choice(given: list[str], key: str, place: Place, findings: Findings) -> tuple[list[str], str]:
    """The options without their letters, and the key as the full text of its option."""
    if not 2 <= len(given) <= len(ascii_uppercase):
        findings.problem(place.at("options"), "a multiple-choice question needs 2 to 26 options.")
        return given, key
    options = _without_letters(given)
    if len(set(options)) < len(options):
        findings.problem(place.at("options"), "two options are the same. Reword or delete one.")
    position = _position_of_key(key, options, given) if key else None
    if key and position is None:
        findings.problem(
            place.at("key"),
            f"{quoted(key)} is none of the options. Give the right option's text or its letter "
            f"(A to {ascii_uppercase[len(options) - 1]}).",
        )
    return options, key if position is None else options[position]


def _without_letters(options: list[str]) -> list[str]:
    matches = [_LETTERED.fullmatch(option) for option in options]
    bare = [m[2] for m, a in zip(matches, ascii_uppercase, strict=False) if m and m[1].upper() == a]
    return _without_letters(bare) if len(bare) == len(options) and all(bare) else options


def _position_of_key(key: str, options: list[str], given: list[str]) -> int | None:
    for spell in (str, lambda text: text.casefold().rstrip(".")):
        for candidates in (options, given):
            spelt = [spell(candidate) for candidate in candidates]
            if spell(key) in spelt:
                return spelt.index(spell(key))
    if not (match := _LETTERED.fullmatch(key)):
        return None
    position = ascii_uppercase.index(match[1].upper())
    if position < len(options) and (match[2] or "").casefold() in (
        "",
        options[position].casefold(),
    ):
        return position
    return None


def _examples(
    examples: dict[int, list[str]], scheme: Scheme, place: Place, findings: Findings
) -> dict[int, list[str]]:
    values = scheme.main_criterion.values
    tidy = {}
    for value in sorted(examples, reverse=True):
        here = place.at(f"examples {value}")
        if answers := _texts(examples[value], here, findings):
            tidy[value] = answers
            if value not in values:
                findings.problem(
                    here,
                    f"the scheme has no score {value}, only {listed(map(str, values))}. "
                    "Move or delete these examples.",
                )
    return tidy


def _languages(given: Iterable[str], place: Place, findings: Findings) -> dict[str, str]:
    codes: dict[str, str] = {}
    for word in given:
        code = language_code(word)
        here = place._replace(language=word, field="language")
        if code is None:
            findings.problem(here, f"{quoted(word)} is no language. Use a code such as en or de.")
        elif code in codes.values():
            findings.problem(here, f"the language {code} is given twice. Keep one.")
        codes[word] = code or word
    return codes


def _tags(tags: dict[str, str], place: Place, findings: Findings) -> dict[str, str]:
    return {
        _code(name.replace(":", " "), place, findings): _code(value, place, findings, _LONGEST_NAME)
        for name, value in tags.items()
        if value.strip()
    }


def _code(
    text: str, place: Place, findings: Findings, most: int = _LONGEST_CODE, *, required: bool = True
) -> str:
    code = " ".join(_text(text, place, findings, most).split())
    if required and not code:
        findings.problem(place, "this is empty. Fill it in.")
    return code


def _texts(texts: Iterable[str], place: Place, findings: Findings) -> list[str]:
    return [tidy for text in texts if (tidy := _text(text, place, findings))]


def _text(text: str, place: Place, findings: Findings, most: int = LONGEST_TEXT) -> str:
    # Browsers send CRLF for every line end; that alone must not make a new revision.
    tidy = text.replace("\r\n", "\n").replace("\r", "\n").strip()
    if len(tidy) > most:
        findings.problem(place, f"this has {len(tidy):,} characters. Shorten it to {most:,}.")
    if UNSTORABLE.search(tidy):
        findings.problem(place, "this holds an invisible, broken character. Type it again.")
    return UNSTORABLE.sub("", tidy)
