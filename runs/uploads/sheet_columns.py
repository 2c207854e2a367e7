"""What the columns of a sheet hold, where no test says what to look for."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from runs.models.vocabulary import is_known_language
from runs.uploads.columns import ADDRESSES_THE_READER, CODED, HEADER_NAMES, IGNORE, Use
from runs.uploads.parts import UploadChoices
from runs.uploads.questions import id_key, text_key
from runs.uploads.raters import is_named
from tomlab.core.memory import remembering
from tomlab.tables import Row, header_key, parse_number
from tomlab.tables.cells import canonical, is_missing_mark, is_worded, row_named, truth_of
from tomlab.tables.parts import FilePart
from tomlab.tables.raters import RATER, rater_columns

OF_THE_ROW = ("story", "story-text", "question", "question-text")
SCORE = "score"  # the one criterion of a sheet's scheme

_NUMBER = "(id|no|nr|num|number|code|name|index|idx|text)?"
_STORY = re.compile(
    rf"(item|input)?(story|geschichte|scenario|vignette|passage|context|narrative){_NUMBER}"
    "|description"
)
_QUESTION = re.compile(rf"(item|input)?(question|frage|q){_NUMBER}")
_SOME_QUESTION = re.compile(rf".+(question|frage){_NUMBER}")
_ITEM = re.compile(rf"(item|prompt|problem|task|aufgabe|stimulus){_NUMBER}")
_ANSWER_WORDS = "answer|response|antwort|reply|output|prediction|completion|transcript|utterance"
_ANSWER = re.compile(rf"[^\W\d]*({_ANSWER_WORDS}|chosen|choice)s?(text)?|pred(raw|final|text)?")
_KEY = re.compile(
    r"(correct|right|expected|reference|ref|gold|desired|ideal|true|target)(answer|response)s?"
    r"|(answer)?key|gold|target|solution|groundtruth|(muster)?lösung|richtigeantwort"
)
_SCORE_WORDS = "score|points|pts|punkte|rating|grade|bewertung|correct|accuracy|acc|label|mark"
_SCORED = re.compile(rf"(human|manual|is)?({_SCORE_WORDS})(ed|d|s)?")
_SCORE_WORD = re.compile(rf"^({_SCORE_WORDS})[\W_]+(?=\D)|[\W_]+({_SCORE_WORDS})$", re.IGNORECASE)
_FINAL = re.compile(
    rf"({_SCORE_WORDS})?(final|consensus|adjudicated|agreed|resolved|konsens)({_SCORE_WORDS})?"
)
_A_RATER = re.compile(rf"({'|'.join(RATER)}|marker|rating|score|grade)\w{{0,12}}|[grc]\d")
_DERIVED = re.compile(r"total|sum|mean|avg|average|max|diff|time|length|count|confidence|^rt$")
_NUMBERED = re.compile(r"(\D+?)(\d{1,3})")
_BEGINS_NUMBERED = re.compile(r"(?:q|question) ?(\d{1,3})[\W_]", re.IGNORECASE)
_LIKE_A_QUESTION = re.compile(
    rf"(q|question|frage|item|task|story|s|a|{_ANSWER_WORDS})\d.*|\D*\d+\D+\d+|.+({_ANSWER_WORDS})"
)
_NAMES_ITS_STORY = re.compile(r"\D*\d+\D+\d+.*")
_ABOUT_A_PERSON = re.compile(
    r"\b(age|alter|gender|sex|geschlecht|group|gruppe|condition|consent|date|time|timestamp"
    r"|duration|comments?|notes?|remarks?|school|class|cohort|education|occupation|country"
    r"|nationality|ethnicity|language|diagnosis|description|experimenter|site)\b"
)
_IDS_OF_ITEMS = ("sampleid", "exampleid", "instanceid", "docid")
_PLAIN_ID = re.compile("id|idx|no|nr")
_RATERS_NAME = re.compile("|".join(map(text_key, RATER)))
_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS_IN_AN_ID = 3
_MOST_LEVELS = 15


def guess_sheet(part: FilePart, said: dict[int, Use], choices: UploadChoices) -> list[Use]:
    """Around what the lead has `said`, by position.

    A question that has a column of its own is named by that column's header, for now.
    """
    guess = _SheetGuess(part, said, choices)
    guess.sittings()
    if part.has_header and (guess.per_story() or guess.per_answer()):
        guess.row_ids()
    else:
        guess.per_respondent()
    guess.take("respondent", ["id", "code", *guess.other_ids()])
    return [guess.uses.get(at, IGNORE) for at in range(len(part.table.headers))]


def is_unnamed(use: Use, choices: UploadChoices) -> bool:
    """Whether it is a rater's column, and the lead has named only others."""
    named = set(map(text_key, choices.raters))
    return bool(named) and (
        use.kind == "rating" or bool(use.rater and text_key(use.rater) not in named)
    )


def answer_rows(part: FilePart, uses: list[Use]) -> list[Row]:
    """Without rows of sums and means, which would add questions and stretch the scale."""
    rows, answers = part.table.rows, [at for at, use in enumerate(uses) if use.kind == "answer"]
    ids = [at for at, use in enumerate(uses) if use.kind in ("respondent", "story", "question")]
    for at in ids:
        if names := {c for c in {row.cells[at] for row in rows} if row_named(c) or not c.strip()}:
            rows = [
                row
                for row in rows
                if row.cells[at] not in names or any(is_worded(row.cells[own]) for own in answers)
            ]
    return rows


def is_text(cell: str) -> bool:
    """Unlike an id."""
    return len(cell.split()) > _MOST_WORDS_IN_AN_ID or len(cell) > 60 or cell.endswith(("?", "？"))


def without_answer_word(header: str) -> str:
    """`Q1` of `Q1_answer` and of `Response Q1`."""
    word = rf"(?:{_ANSWER_WORDS}|text)"
    bare = re.sub(rf"^{word}[\W_]+|[\W_]+{word}\W*$", "", header, flags=re.IGNORECASE)
    return bare or header


class _SheetGuess:
    def __init__(self, part: FilePart, said: dict[int, Use], choices: UploadChoices) -> None:
        self.part, self.headers, self.uses = part, part.table.headers, dict(said)
        self.choices = choices
        self.cells, self.values = remembering(self._cells), remembering(self._values)
        self.free = {
            at: text_key(header)
            for at, header in enumerate(self.headers)
            if at not in said and header not in part.suggested and header not in part.withheld
            if header_key(header) not in map(header_key, [*choices.raters, choices.final])
        }

    def _cells(self, at: int) -> list[str]:
        return [row.cells[at].strip() for row in self.part.table.rows]

    def _values(self, at: int) -> set[str]:
        return {cell for cell in set(self.cells(at)) if not is_missing_mark(cell)}

    def give(self, at: int, use: Use) -> None:
        self.uses[at] = use
        self.free.pop(at, None)

    def having(self, *kinds: str) -> list[int]:
        return [at for at, use in self.uses.items() if use.kind in kinds]

    def matching(self, pattern: re.Pattern[str]) -> list[int]:
        return [at for at, key in self.free.items() if pattern.fullmatch(key)]

    def take(self, kind: str, names: list[str]) -> None:
        found = [at for name in names for at, key in self.free.items() if key == name]
        if found and not self.having(kind) and self.values(found[0]):
            self.give(found[0], Use(kind))

    def holds_texts(self, at: int) -> bool:
        return 2 * sum(map(is_text, self.values(at))) > len(self.values(at))

    def holds_scores(self, at: int) -> bool:
        values = self.values(at)
        marks = [v for v in values if parse_number(v) is not None or truth_of(v) is not None]
        marks += [
            v for v in values - {*marks} if canonical(v) in map(canonical, self.choices.scale)
        ]
        return 2 * len(marks) > len(values) and len(marks) <= _MOST_LEVELS

    def holds_words(self, at: int) -> bool:
        return 2 * sum(any(map(str.isalpha, v)) for v in self.values(at)) > len(self.values(at))

    def kinds_of_row(self, columns: list[int]) -> int:
        return len(set(zip(*map(self.cells, columns), strict=True)))

    def follows(self, at: int, others: list[int]) -> bool:
        """Whether rows that agree in the other columns agree in this one."""
        return self.kinds_of_row([*others, at]) == self.kinds_of_row(others)

    def sittings(self) -> None:
        for header, kind in self.part.suggested.items():
            at = self.headers.index(header)
            is_own = kind in ("respondent", "repetition", "answer", "question", "finished")
            if is_own and at not in self.uses and (kind == "finished" or not self.having(kind)):
                self.give(at, Use(kind))
        if self.part.tool in ("", "Google Forms"):
            for kind in ("respondent", "repetition", "source", "language", "finished"):
                self.take(kind, [name for name in HEADER_NAMES[kind] if self.can_be(kind, name)])

    def can_be(self, kind: str, name: str) -> bool:
        values = next((self.values(at) for at, key in self.free.items() if key == name), set())
        if kind == "source":
            return not self.choices.source or (len(values) > 1 and name != "source")
        if kind == "language":
            return all(map(is_known_language, values))
        return name != "run" or "sitting" not in self.headers  # as in tomlab's own export

    def other_ids(self) -> list[str]:
        """A column such as `Pupil ID`, or else one of names that have become codes."""
        ids = [key for at, key in self.free.items() if re.search(r"[\W_]ID$", self.label(at), re.I)]
        ids = [key for key in ids if key not in _IDS_OF_ITEMS]
        if len(ids) == 1:
            return ids
        coded = [h for h, kind in self.part.withheld.items() if kind in CODED]
        unsaid = [at for at in map(self.headers.index, coded) if at not in self.uses]
        self.free |= {at: text_key(self.headers[at]) for at in unsaid}
        return [self.free[at] for at in unsaid]

    def label(self, at: int) -> str:
        return self.part.labels.get(self.headers[at]) or self.headers[at]

    def take_place(self, noun: str, pattern: re.Pattern[str]) -> None:
        """The id and the text of the row's story or question. The cells tell which is which."""
        for at in self.matching(pattern):
            kind = f"{noun}-text" if self.holds_texts(at) else noun
            if self.values(at) and Use(kind) not in self.uses.values():
                self.give(at, Use(kind))

    def per_story(self) -> bool:
        """`Story, Question 1, Answer 1, Score 1, Question 2, ...`"""
        numbered = {}
        for at, key in self.free.items():
            if match := _NUMBERED.fullmatch(key):
                word, item = match[1], f"#{int(match[2])}"
                if _KEY.fullmatch(word):
                    numbered[at] = Use("key", item)
                elif word == "a" or _ANSWER.fullmatch(word):
                    numbered[at] = Use("answer", item)
                elif _QUESTION.fullmatch(word) or _ITEM.fullmatch(word):
                    numbered[at] = Use("question-text", item)
                elif _SCORED.fullmatch(word):
                    numbered[at] = Use("score", item, SCORE)
        for at in self.free:  # such as "Q1 detection"
            if (match := _BEGINS_NUMBERED.match(self.headers[at])) and self.holds_texts(at):
                use = Use("question-text", f"#{int(match[1])}")
                if use not in numbered.values() and Use("answer", use.item) in numbered.values():
                    numbered[at] = use
        kinds = {use.kind for use in numbered.values()}
        has_story = self.matching(_STORY) or self.having("story", "story-text")
        if "finalanswer" in self.free.values():  # the others led up to it
            return False
        if "answer" not in kinds or not (has_story or "question-text" in kinds):
            return False
        for at, use in numbered.items():
            self.give(at, use)
        self.take_place("story", _STORY)
        return True

    def per_answer(self) -> bool:
        named = self.matching(_ANSWER) or [at for at, key in self.free.items() if key == "text"]
        placed = self.matching(_QUESTION) + self.matching(_ITEM)
        placed += self.having("question", "question-text")
        if not placed and len(self.having("answer") or self.responses(named)) != 1:
            return False
        self.take_place("story", _STORY)
        self.take_place("question", _QUESTION)
        self.take_place("question", _ITEM)
        self.take_story_of_items()
        self.take_answer([at for at in named if at in self.free])
        if not self.having(*OF_THE_ROW):
            self.take_unnamed_question()
        elif not self.having("respondent", "repetition"):
            self.take_unnamed_respondent()
        self.take("status", HEADER_NAMES["status"])
        self.take_scores()
        return True

    def responses(self, named: list[int]) -> list[int]:
        return [at for at in named if not _KEY.fullmatch(text_key(self.headers[at]))]

    def take_answer(self, named: list[int]) -> None:
        answers, place = self.responses(named), self.having(*OF_THE_ROW)
        keys = [at for at in self.matching(_KEY) if place and self.follows(at, place)]
        if place and len(answers) + len(self.having("answer")) > 1:
            # Beside another column of answers, "Answer" and "Model answer" may well be the key.
            alike = [at for at in answers if self.free[at] in ("answer", "modelanswer")]
            keys += [
                at for at in sorted(alike, key=self.free.__getitem__) if self.follows(at, place)
            ]
        if keys and not self.having("key"):
            self.give(keys[0], Use("key"))
        answers = [at for at in answers if at in self.free]
        answers = [at for at in answers if at not in keys] or answers
        if not answers:
            answers = [at for at in self.free if self.holds_words(at) and not self.is_personal(at)]
            answers = [at for at in answers if not self.holds_scores(at)]
            answers = answers if len(answers) == 1 else []
        if answers and not self.having("answer"):
            self.give(self.likeliest(answers, place), Use("answer"))

    def likeliest(self, answers: list[int], place: list[int]) -> int:
        """What is the same for all who get a question, such as its options, is nobody's answer."""

        def rank(at: int) -> tuple[bool, int, bool]:
            is_varied = not (place and self.follows(at, place))
            return is_varied, len(self.values(at)), self.free[at] in HEADER_NAMES["answer"]

        return max(answers, key=rank) if len(answers) > 1 else answers[0]

    def take_unnamed_question(self) -> None:
        """The one column that tells each respondent's rows apart."""
        if whose := self.having("respondent", "repetition", "source"):
            found = self.telling_apart(whose, list(self.free))
            if self.kinds_of_row(whose) < len(self.part.table.rows):  # before a trial's number
                found = self.matching(_SOME_QUESTION) + found
        else:  # with one answer a row, an id that comes again and again is no respondent's
            found = [at for at in self.matching(_PLAIN_ID) if self.repeats(at)]
            found = [] if self.matching(_RATERS_NAME) else found
        if found:
            self.give(found[0], Use("question"))

    def take_unnamed_respondent(self) -> None:
        ids = [at for at, key in self.free.items() if re.search("(id|key|code|ppt)$", key)]
        ids = [at for at in ids if self.free[at] not in _IDS_OF_ITEMS and self.free[at] != "key"]
        if found := self.telling_apart(self.having(*OF_THE_ROW, "source"), ids):
            self.give(found[0], Use("respondent"))

    def take_story_of_items(self) -> None:
        """Where each item has a question 1 and a question 2, the item is a story."""
        asked = self.having("question")
        for at in self.matching(_ITEM) if asked and not self.having("story", "story-text") else ():
            if not self.follows(at, asked) and not self.follows(asked[0], [at]):
                self.give(at, Use("story"))
                return

    def repeats(self, at: int) -> bool:
        return 2 * len(self.values(at)) <= len(self.part.table.rows)

    def telling_apart(self, known: list[int], columns: list[int]) -> list[int]:
        """Those that make each row unique together with the known ones, and not alone."""
        rows = len(self.part.table.rows)
        if self.kinds_of_row(known) == rows:
            return []
        return [
            at for at in columns if self.repeats(at) and self.kinds_of_row([*known, at]) == rows
        ]

    def take_scores(self) -> None:
        for at in self.matching(_RATERS_NAME)[:1]:
            if not self.having("rater") and (self.holds_words(at) or self.matching(_SCORED)):
                self.give(at, Use("rater"))
        scores = [at for at in self.free if self.holds_scores(at) and not self.is_personal(at)]
        scores = [at for at in scores if not _DERIVED.search(self.free[at])]
        for at in scores:
            if _FINAL.fullmatch(self.free[at]) and not self.having("final"):
                self.give(at, Use("final", "", SCORE))
        scores = [at for at in scores if at in self.free]
        has_named = any(is_named(header, self.choices) for header in self.headers)
        if (has_named and self.choices.raters) or self.having("score", "rating"):
            return
        plain = [at for at in scores if _SCORED.fullmatch(self.free[at])]
        named = [at for at in scores if _A_RATER.fullmatch(self.free[at]) and at not in plain]
        raters = [] if self.having("rater") or self.choices.raters else self.raters_among(scores)
        if raters and (not plain or set(raters) <= {*named, *plain}):
            for at in raters:
                self.give(at, Use("rating"))
        elif plain:
            self.give(plain[0], Use("score", "", SCORE))
        elif len(named) == 1 and not self.choices.raters:
            self.give(named[0], Use("rating"))

    def raters_among(self, columns: list[int]) -> list[int]:
        """If no header says so, they follow the answer and agree clearly better than by chance."""
        answer = min(self.having("answer"), default=0)
        named = [at for at in columns if _A_RATER.fullmatch(self.free[at])]
        kept = named if len(named) > 1 else [at for at in columns if at > answer]
        headers = [header if at in kept else "" for at, header in enumerate(self.headers)]
        found = list(map(headers.index, rater_columns(replace(self.part.table, headers=headers))))
        return found if kept is named or all(self.agree(*two) for two in pairwise(found)) else []

    def agree(self, first: int, second: int) -> bool:
        pairs = [two for two in zip(self.cells(first), self.cells(second), strict=True) if all(two)]
        ours, theirs = (Counter(pair[side] for pair in pairs) for side in (0, 1))
        chance = sum(count * theirs[mark] for mark, count in ours.items()) / (len(pairs) or 1)
        return sum(a == b for a, b in pairs) > chance + (len(pairs) - chance) / 5

    def row_ids(self) -> None:
        """A plain `ID` that goes with the story's or the question's text is theirs."""
        for at in self.matching(_PLAIN_ID):
            for noun in ("story", "question"):
                texts = self.having(f"{noun}-text")
                fits = texts and self.follows(at, texts) and self.follows(texts[0], [at])
                is_numbered = any(use.item for use in self.uses.values())
                if (fits or (is_numbered and not texts)) and not self.having(noun):
                    self.give(at, Use("story" if is_numbered else noun))
                    return

    def is_personal(self, at: int) -> bool:
        words = " ".join(_WORD.findall(self.label(at).casefold()))
        is_about_them = not is_text(self.label(at)) or ADDRESSES_THE_READER.search(words)
        return bool(is_about_them and _ABOUT_A_PERSON.search(words)) or "old are you" in words

    def per_respondent(self) -> None:
        if not self.having("respondent"):
            self.take("respondent", ["id", "code"])
        rest = [at for at in self.free if not self.is_personal(at) and not self.is_beside(at)]
        if self.has_story_rows(rest):
            self.take_place("story", _STORY)
            rest = [at for at in rest if at in self.free]
        asked = [at for at in rest if self.is_question(at)]
        if not asked and not self.having("answer"):
            asked = [at for at in rest if self.holds_words(at) and not self.is_id(at)]
        else:  # such as "Sally" and "Smarties" among Q1 and Q2
            asked += [at for at in rest if self.holds_texts(at) and at not in asked]
        for at in [*asked, *self.having("answer")]:
            said = self.uses.get(at, IGNORE)
            self.give(at, Use("answer", said.item or self.headers[at]))
        for at in [at for at in self.free if self.holds_scores(at)]:
            for use in self.score_of(at):
                if use not in self.uses.values() and not is_unnamed(use, self.choices):
                    self.give(at, use)

    def has_story_rows(self, columns: list[int]) -> bool:
        """Whether a column says which story the answers are to, and their headers do not."""
        stories = [at for at in self.matching(_STORY) if at in columns and len(self.values(at)) > 1]
        if any(_NAMES_ITS_STORY.fullmatch(id_key(self.headers[at])) for at in columns):
            return False
        # Texts that all differ may be stories that the respondents told.
        told = [at for at in stories if self.holds_texts(at) and not self.repeats(at)]
        return bool(stories) and not (told == stories and self.having("respondent"))

    def is_id(self, at: int) -> bool:
        return bool(re.search(r"[\W_]id$", self.label(at), re.IGNORECASE))

    def is_question(self, at: int) -> bool:
        is_asked = is_text(self.label(at)) or _LIKE_A_QUESTION.fullmatch(id_key(self.headers[at]))
        is_asked = is_asked or _LIKE_A_QUESTION.fullmatch(self.free[at])
        is_numbered = _NUMBERED.fullmatch(self.free[at]) and self.holds_words(at)
        return bool(self.values(at)) and bool(is_asked or is_numbered or not self.part.has_header)

    def is_beside(self, at: int) -> bool:
        """Whether it holds scores or times that go with another column."""
        header = self.headers[at]
        if self.holds_words(at) and not self.holds_scores(at):
            return False
        words = [word.casefold() for word in _WORD.findall(self.label(at))]
        if not is_text(self.label(at)) and any(
            pattern.fullmatch(word) for word in words for pattern in (_SCORED, _A_RATER, _DERIVED)
        ):
            return True
        return any(
            other != at and self.holds_words(other) and _rest_of(header, self.headers[other])
            for other in range(max(0, at - _MOST_LEVELS), at)
        )

    def score_of(self, at: int) -> Iterator[Use]:
        """`Q1 Anna` goes with the column that it names, and `Rater 1` with the one before it."""
        answers = self.having("answer")
        header = self.part.labels.get(self.headers[at], self.headers[at])
        named = [(own, rest) for own in answers if (rest := _rest_of(header, self.headers[own]))]
        key = text_key(header)
        if not named and any(p.fullmatch(key) for p in (_SCORED, _A_RATER, _FINAL)):
            named = [(own, header) for own in sorted(answers, reverse=True) if own < at]
            named = named[:1] if len(answers) == 1 or header in self.part.labels.values() else []
            # Before the answer, only with a number: "Grade" may be the year at school.
            if len(answers) == 1 and _NUMBERED.fullmatch(key):
                named = [(answers[0], header)]
        for own, rest in sorted(named, key=lambda pair: len(pair[1]))[:1]:
            item = self.uses[own].item
            if _FINAL.fullmatch(text_key(rest)) or text_key(rest) == text_key(self.choices.final):
                yield Use("final", item, SCORE)
            elif _SCORED.fullmatch(text_key(rest)):
                yield Use("score", item, SCORE)
            elif not _DERIVED.search(text_key(rest)) and not rest.isdecimal():
                yield Use("score", item, SCORE, _SCORE_WORD.sub("", rest) or rest)


def _rest_of(header: str, question: str) -> str:
    """`Anna` of `Q1_Anna` and of `Anna Q1`, where the question's column is `Q1`."""
    name = re.escape(without_answer_word(question))
    found = re.fullmatch(rf"{name}[\W_]+(.*?)\W*|(.+?)[\W_]+{name}", header, re.IGNORECASE)
    rest = (found[1] or found[2] or "") if found else ""
    return rest if any(map(str.isalpha, rest)) else ""
