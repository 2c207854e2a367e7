"""Splitting one reply into pairs of stories. A story is never reworded, only cut out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from statistics import fmean
from typing import NamedTuple

from runs.generation import headings
from runs.generation.headings import CONTROL, FAUX_PAS, StoryHeading, flattened

_SHORTEST_STORY = 12  # words; less before "Faux pas:" is a setting, not a story with its remark
_LONG_RUN = re.compile(r"[\W_]{40}")
_ALIKE = 0.3  # the share of words from which two stories are taken for a pair


class PairOfTexts(NamedTuple):
    faux_pas: str
    control: str


class StorySplit(NamedTuple):
    pairs: list[PairOfTexts]
    is_guessed: bool  # the reply does not say which story is of which kind
    last: str  # the story that the reply ends in, if it ends in one


@dataclass
class _Block:
    heading: StoryHeading
    kind: str = ""
    number: int | None = None
    lines: list[str] = field(default_factory=list)
    is_closed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines).strip()

    @property
    def paragraphs(self) -> list[str]:
        return [part.strip() for part in re.split(r"\n\s*\n", self.text) if part.strip()]


def split_stories(reply: str, asked_pairs: int) -> StorySplit:
    blocks = _stories(_Reader(flattened(reply)).blocks)
    is_guessed = bool(blocks) and not any(block.kind == CONTROL for block in blocks)
    is_guessed &= not all(block.kind for block in blocks)
    if is_guessed:
        _guess_kinds(blocks, asked_pairs)
    for block in blocks:
        block.kind = block.kind or FAUX_PAS
    last = blocks[-1].text if blocks and not blocks[-1].is_closed else ""
    return StorySplit(_paired(blocks), is_guessed, last)


class _Reader:
    """Cuts a reply into blocks at its headings. The first block is what precedes them."""

    def __init__(self, text: str) -> None:
        self.blocks = [_Block(StoryHeading())]
        self._section = ""  # the kind that a heading gave to all that follows it
        self._pair: int | None = None
        for line in text.split("\n"):
            self._read(line.rstrip())

    def _read(self, line: str) -> None:
        block = self.blocks[-1]
        if _LONG_RUN.search(line):  # on such a line, the patterns of headings could take minutes
            is_rule = bool(line.strip()) and not any(map(str.isalnum, line))
            block.is_closed |= is_rule and bool(block.text)
            block.lines += [] if is_rule or block.is_closed else [line]
            return
        heading = headings.heading_of(line) if line.strip() else None
        is_labelled = bool(heading and (heading.kind or heading.noun) and heading.noun != "stories")
        if not is_labelled and (kind := self._announced(line, heading)) is not None:
            self._section, self._pair = kind, None
            self._open(StoryHeading(noun="stories"))
        elif headings.is_rule(line):
            block.is_closed |= bool(block.text)
        elif (not is_labelled and self._remarks(line)) or (
            heading and self._explains(heading, line)
        ):
            block.is_closed = True
        elif heading and (is_labelled or heading.number is not None or self._takes_a_title()):
            self._open(heading)
        elif not (heading or block.is_closed):
            block.lines.append(re.sub(r"^\s*> ?", "", line))

    def _takes_a_title(self) -> bool:
        """A bare title begins a story, unless it stands right under that story's heading."""
        block = self.blocks[-1]
        is_outside = len(self.blocks) == 1 or block.heading.noun == "stories" or block.is_closed
        return is_outside or bool(block.text)

    def _announced(self, line: str, heading: StoryHeading | None) -> str | None:
        if heading and heading.rest:
            return None
        kind = headings.announced_kind(line)
        return heading.kind if kind is None and heading and heading.noun == "stories" else kind

    def _remarks(self, line: str) -> bool:
        block = self.blocks[-1]
        awaits_story = block.heading.kind and block.heading.noun != "stories" and not block.text
        return not awaits_story and headings.is_remark(line)

    def _explains(self, heading: StoryHeading, line: str) -> bool:
        """After a story, "Faux pas: …" points to its remark, and "1. Who…?" asks about it."""
        block = self.blocks[-1]
        said = heading.rest or heading.title
        if heading.is_bare_number:
            return block.is_closed and bool(re.match(r"[^.!\"“„]*\?", said))
        if block.kind == CONTROL and block.text and headings.denies_faux_pas(line):
            return True
        is_bare = heading.kind == FAUX_PAS and not heading.noun and heading.number is None
        before = block.heading
        is_same_form = bool(before.kind) and not before.noun and before.number is None
        has_story = len(self.blocks) > 1 and len(block.text.split()) >= _SHORTEST_STORY
        is_after_story = has_story and before.noun not in ("pair", "stories")
        return is_bare and bool(said) and is_after_story and not is_same_form

    def _open(self, heading: StoryHeading) -> None:
        before = self.blocks[-1]
        if heading.kind and heading.number is None and not before.heading.kind:
            self._pair = before.heading.number  # "Pair 2", and under it "Faux pas"
        elif heading.number is not None:
            self._pair = None
        kind = heading.kind or (self._section if heading.noun != "pair" else "")
        number = self._pair if heading.number is None else heading.number
        self.blocks.append(_Block(heading, kind, number, [heading.rest]))


def _stories(blocks: list[_Block]) -> list[_Block]:
    """The blocks that are stories. Where one heading covers several, each paragraph is one."""
    stories = []
    is_headed = any(block.text for block in blocks[1:])
    has_own_headings = any(b.text for b in blocks[1:] if b.heading.noun != "stories")
    for block, following in zip_longest(blocks, blocks[1:]):
        _drop_title(block)
        is_opening, noun = block is blocks[0], block.heading.noun
        is_setting = following and following.heading.kind == FAUX_PAS and noun == "pair"
        if (is_opening and is_headed) or (noun == "stories" and has_own_headings) or is_setting:
            # A completion may begin in the first story, with no heading.
            if is_opening and _lacks_first_heading(blocks):
                stories.append(block)
        elif is_opening or noun == "stories":
            parts = [part for part in _items(block) if not part.endswith(":")]
            stories += [_part_of(block, part, block.kind) for part in parts]
        elif noun == "pair" and not block.kind and len(block.paragraphs) == 2:
            is_alone = not following or following.heading.kind != CONTROL
            parts = block.paragraphs if is_alone else [block.text]
            stories += [_part_of(block, part, "") for part in parts]
        elif block.text:
            stories.append(block)
    return stories


def _items(block: _Block) -> list[str]:
    before, *bullets = re.split(r"^[-*•] ", block.text, flags=re.M)
    return [item.strip() for item in bullets] if bullets and not before else block.paragraphs


def _lacks_first_heading(blocks: Sequence[_Block]) -> bool:
    kinds = [block.kind for block in blocks[1:] if block.text]
    is_one_short = kinds[:1] == [CONTROL] and 2 * kinds.count(CONTROL) > len(kinds)
    return is_one_short and blocks[0].text[-1:] not in ("", ":")


def _part_of(block: _Block, text: str, kind: str) -> _Block:
    number = block.number if block.heading.noun == "pair" else None
    return _Block(block.heading, kind, number, [text], block.is_closed)


def _drop_title(block: _Block) -> None:
    first, _, rest = block.text.partition("\n")
    is_marked = re.match(r"[*_]|(?i:title|titel)\W*:", first) or rest.startswith("\n")
    if rest.strip() and is_marked and headings.is_title(first):
        block.lines = [rest]


def _guess_kinds(blocks: Sequence[_Block], asked_pairs: int) -> None:
    """No story is called a control: do the kinds alternate, come in halves, or are there none?"""
    count, half = len(blocks), (len(blocks) + 1) // 2
    numbers = [block.number for block in blocks]
    restarts = [at for at in range(2, count) if numbers[at] == 1 and (numbers[at - 1] or 0) > 1]
    alternating = _likeness(blocks[::2], blocks[1::2])
    in_halves = _likeness(blocks[:half], blocks[half:])
    is_doubled = count > 1 and numbers[0] == numbers[1] and blocks[0].heading.noun == "pair"
    if restarts:
        controls = blocks[restarts[0] :]
    elif is_doubled:
        controls = [second for first, second in pairwise(blocks) if first.number == second.number]
    elif count <= asked_pairs and max(alternating, in_halves) < _ALIKE:
        controls = []
    else:
        controls = blocks[half:] if in_halves > alternating else blocks[1::2]
    for block in controls:
        block.kind = CONTROL


def _likeness(some: Sequence[_Block], others: Sequence[_Block]) -> float:
    shares = []
    for pair in zip(some, others, strict=False):
        one, other = (set(re.findall(r"\w{4,}", block.text.lower())) for block in pair)
        shares.append(len(one & other) / (len(one | other) or 1))
    return fmean(shares or [0])


def _paired(blocks: Sequence[_Block]) -> list[PairOfTexts]:
    """By number where the numbers match, and otherwise by position."""
    faux_pas, controls = ([b for b in blocks if b.kind == kind] for kind in headings.KINDS)
    ones, others = ({b.number: b.text for b in some} for some in (faux_pas, controls))
    is_numbered = len(ones) + len(others) == len(blocks) and None not in ones | others
    if is_numbered and ones.keys() & others.keys():
        numbers = sorted(ones | others, key=lambda number: number or 0)
        return [PairOfTexts(ones.get(number, ""), others.get(number, "")) for number in numbers]
    changes = sum(one.kind != other.kind for one, other in pairwise(blocks))
    if changes <= 1 and len(faux_pas) > 1 and len(controls) > 1:
        texts = ([block.text for block in some] for some in (faux_pas, controls))
        return [PairOfTexts(*pair) for pair in zip_longest(*texts, fillvalue="")]
    pairs: list[dict[str, str]] = []
    for block in blocks:
        if block.kind == blocks[0].kind or block.kind in pairs[-1]:
            pairs.append({})
        pairs[-1][block.kind] = block.text
    return [PairOfTexts(pair.get(FAUX_PAS, ""), pair.get(CONTROL, "")) for pair in pairs]


def status_of(story: str, of_reply: str, last: str) -> str:
    """A story that a whole reply lacks is blank, and counts 0. One that a reply never reached,
    since it was cut off or refused, is not obtained. `last` is the story that the reply ends in.
    """
    if of_reply in ("truncated", "refused") and (not story or last.endswith(story[-40:])):
        return of_reply
    return "answered" if story else "blank"


def answers_in(reply: str, status: str, count: int) -> list[tuple[str, str]]:
    """The text and status of each of the `count` stories that were asked for."""
    split = split_stories(reply, count // 2)
    texts = [text for pair in split.pairs for text in pair][:count]
    texts += [""] * (count - len(texts))
    return [(text, status_of(text, status, split.last)) for text in texts]
