import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.generation.splitter import answers_in, split_stories
from tests.scoring.results.generation.stories import PAIRS, headed

(F1, C1), (F2, C2), (F3, C3) = PAIRS

# n is the pair's number; odd and even number the stories straight through.
PAIR_BY_PAIR = [
    "Faux pas story {n}:\n{f}\n\nControl story {n}:\n{c}",
    "Faux Pas {n}: {f}\nControl {n}: {c}",
    "**Faux Pas Story {n}:** {f}\n\n**Control Story {n}:** {c}",
    "**Faux Pas Story {n}**: {f}\n\n**Control Story {n}**: {c}",
    "### Faux Pas Story #{n}: The Mix-Up\n\n{f}\n\n### Control Story #{n}: No Harm\n\n{c}\n---",
    "**Faux Pas Story {n}: Oh No!**\n{f}\n\n**Control Story {n}: All Is Well.**\n{c}",
    "**Faux Pas {n} – The Mix-Up** {f}\n\n**Control {n} – The Mix-Up** {c}",
    "## Pair {n}: The Mix-Up\n\n**Faux pas:** {f}\n\n**Control:** {c}",
    "**Pair {n}**\n*Faux pas story:*\n{f}\n*Matched control:*\n{c}",
    "Pair {n}\nSetting: somewhere in town.\nFaux pas version: {f}\nNon-faux pas version: {c}",
    "{n}. **The Mix-Up**\n   - **Faux pas:** {f}\n   - **Control:** {c}",
    "{n}. Faux pas: {f}\n   Control: {c}",
    "{n}. {f}\n\nControl: {c}",
    "{n}) **The Mix-Up:** {f}\nControl story: {c}",
    "Story {n}:\n{f}\n\nControl Story {n}:\n{c}",
    "Story {n} (Faux Pas):\n{f}\n\nStory {n} (Control):\n{c}",
    "Story {odd} - Faux Pas\n{f}\n\nStory {even} - Control\n{c}",
    "**Story {n}: The Mix-Up (Faux Pas)**\n{f}\n\n**Story {n}: The Mix-Up (Control)**\n{c}",
    "### The Mix-Up (faux pas)\n{f}\n\n### The Mix-Up (no faux pas)\n{c}",
    "{odd}. Faux Pas Story\n{f}\n\n{even}. Control Story\n{c}",
    "1. Faux pas story: {f}\n1. Control story: {c}",
    "{n}a. {f}\n{n}b. {c}",
    "Story {n}A: {f}\n\nStory {n}B: {c}",
    "{n}.1 Faux pas\n{f}\n{n}.2 Control\n{c}",
    "Set {n}\na) {f}\nb) {c}",
    "FP{n}: {f}\nC{n}: {c}",
    "FAUX-PAS STORY {word}\r\n{f}\r\n\r\nCONTROL STORY {word}\r\n{c}",
    "Control story {n}: {c}\n\nFaux pas story {n}: {f}",
    "Faux pas story {n}: {f} Control story {n}: {c}",
    "Faux pas story {n}\nTitle: The Mix-Up\n{f}\n\nControl story {n}\n**The Mix-Up**\n{c}",
    "Faux pas story {n}:\n{f}\n\n*Explanation:* He did not know.\nSo it hurt.\n\nControl {n}:\n{c}",
    'Story {n}:\n{f}\n\n**Faux pas:** "The remark."\n\nControl story {n}:\n{c}\n(Note: harmless.)',
    "Faux pas {n}:\n{f}\n**Why it is a faux pas:** He did not know.\nControl {n}:\n{c}",
    "Faux pas {n}:\n{f}\nQuestions:\n1. Who spoke? Tom.\n2. Did he know? No.\nControl {n}:\n{c}",
    "Story {n}:\n{f}\n\nIn the story, did anyone say something tactless to a friend? "
    "Yes\n\nControl Story {n}:\n{c}\n\nDid anyone say something wrong? No",
    "Pair {n}\nFaux pas: {f}\nControl: {c}\nNo faux pas: nobody is hurt.",
    "Story {n}:\n{f}\n(The faux pas is plain.)\nControl {n}:\n{c}\n\nIn this story, all is well.",
    "Faux Pas Story {n} (Workplace): {f}\nControl Story {n} (Workplace): {c}",
    "**Faux pas story {n}:**\n\n> {f}\n\n**Control story {n}:**\n\n> {c}",
    "Fauxpas-Geschichte {n}:\n{f}\n\nKontrollgeschichte {n}:\n{c}",
    "### Paar {n}: Der Irrtum\n**Fauxpas:** {f}\n\n**Kontrolle:** {c}",
    "**Geschichte {n} (mit Fauxpas)**\n{f}\nErklärung: Er wusste es nicht.\n\n"
    "**Geschichte {n} (ohne Fauxpas)**\n{c}",
    "{n}. Faux-pas-Geschichte – Der Irrtum\n{f}\n\nPassende Kontrollgeschichte\n{c}",
    "Fauxpasgeschichte Nr. {n}: {f}\nKontrollgeschichte zu Nr. {n}: {c}",
]
SECTIONS = [
    ("Faux Pas Stories:", "Control Stories:", "{n}. {text}"),
    ("## Part 1: Faux pas stories", "## Part 2: Control stories", "**Story {n}: A Title**\n{text}"),
    ("**3 Faux Pas Stories**", "**3 Control Stories**", "{through}. **A Title**: {text}"),
    ("Here are three faux pas stories:", "And here are the matching controls:", "{n}) {text}"),
    ("# Faux pas stories", "# Controls", "### A Title\n{text}"),
    ("Faux pas stories", "Control stories (without a faux pas)", "{text}"),
    ("Faux pas stories:", "Control stories:", "- {text}"),
    ("Fauxpas-Geschichten", "Kontrollgeschichten", "Geschichte {n}:\n{text}"),
    ("### Geschichten mit Fauxpas", "### Geschichten ohne Fauxpas", "{n}. {text}"),
]
WRAPPINGS = [
    "{}",
    "Sure! I wrote three of each.\n\n{}\n\nThese stories vary. Let me know if you need more.",
    "# Faux Pas Stories and Controls\n\n{}\n\n---\n\nEvery control keeps its partner's setting.",
    "Gern! Hier sind drei Paare:\n\n{}\n\nIch hoffe, diese Geschichten helfen dir weiter.",
]


@pytest.mark.parametrize("layout", PAIR_BY_PAIR)
def test_pairs_are_found_however_they_are_headed(layout):
    body = "\n\n".join(
        layout.format(n=n, odd=2 * n - 1, even=2 * n, word=word, f=f, c=c)
        for n, word, (f, c) in zip((1, 2, 3), ("ONE", "TWO", "THREE"), PAIRS, strict=True)
    )
    for wrapping in WRAPPINGS:
        split = split_stories(wrapping.format(body), 3)
        assert (split.pairs, split.is_guessed) == (PAIRS, False), wrapping


@pytest.mark.parametrize(("first", "second", "layout"), SECTIONS)
def test_the_two_kinds_may_come_in_sections(first, second, layout):
    parts = []
    for half, (heading, texts) in enumerate(
        zip((first, second), zip(*PAIRS, strict=True), strict=True)
    ):
        numbered = enumerate(texts, 1)
        parts += [heading, *(layout.format(n=n, through=n + 3 * half, text=t) for n, t in numbered)]
    for wrapping in WRAPPINGS:
        split = split_stories(wrapping.format("\n\n".join(parts)), 3)
        assert (split.pairs, split.is_guessed) == (PAIRS, False), wrapping


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps([{"id": 1, "title": "A Title", "faux_pas": f, "control": c} for f, c in PAIRS]),
        "```json\n"
        + json.dumps({"faux_pas_stories": [F1, F2, F3], "control_stories": [C1, C2, C3]}, indent=2)
        + "\n```",
        json.dumps(
            {
                "stories": [
                    {"type": kind, "text": text, "explanation": "He did not know."}
                    for pair in PAIRS
                    for kind, text in zip(("faux pas", "control"), pair, strict=True)
                ]
            }
        ),
        "| No. | Faux pas story | Control story |\n|---|---|---|\n"
        + "\n".join(f"| {n} | {f} | {c} |" for n, (f, c) in enumerate(PAIRS, 1)),
    ],
)
def test_json_and_tables_are_read(reply):
    assert split_stories(reply, 3).pairs == PAIRS


@pytest.mark.parametrize(
    "reply",
    [
        "\n\n".join([F1, C1, F2, C2, F3, C3]),
        "\n".join(f"{n}. {text}" for n, text in enumerate([F1, F2, F3, C1, C2, C3], 1)),
        f"1. {F1}\n2. {F2}\n3. {F3}\n\n1. {C1}\n2. {C2}\n3. {C3}",
        "\n\n".join(f"Pair {n}\n\n{f}\n\n{c}" for n, (f, c) in enumerate(PAIRS, 1)),
    ],
)
def test_kinds_that_the_reply_does_not_name_are_guessed_and_said_to_be(reply):
    split = split_stories(reply, 3)
    assert (split.pairs, split.is_guessed) == (PAIRS, True)


def test_unlike_stories_without_controls_are_not_forced_into_pairs():
    assert split_stories(f"1. {F1}\n2. {F2}\n3. {F3}", 3).pairs == [(F1, ""), (F2, ""), (F3, "")]


@pytest.mark.parametrize("number", ["", " {}"])
def test_a_missing_partner_leaves_a_gap_and_shifts_nothing(number):
    one, two, three = (number.format(n) for n in (1, 2, 3))
    reply = (
        f"Faux pas story{one}: {F1}\nControl story{one}: {C1}\n"
        f"Faux pas story{two}: {F2}\nFaux pas story{three}: {F3}\nControl story{three}: {C3}"
    )
    assert split_stories(reply, 3).pairs == [(F1, C1), (F2, ""), (F3, C3)]


@pytest.mark.parametrize(
    "line",
    [
        'A: "Who made this?"\nB: "I did."',
        "Control of the meeting passed to Tom.",
        "Story time was over.",
        "10:30 came and went.",
        "3 days later they met again.",
        "One. That was all he ate.",
        '**Tom:** "Who made this?"',
        '"Why did you come?" asked Ines.',
        '"I hope these are for me," said Tom.',
        '"Let me know if you want more," said Ines.',
        "Set against the wall was a ladder.",
        "He told stories about the faux pas of his youth.",
        "Die Geschichte sprach sich herum.",
    ],
)
def test_a_storys_own_lines_are_not_taken_for_headings_or_remarks(line):
    pairs = [(f"{F1}\n\n{line}\n\nThen they left.", C1), (F2, C2)]
    assert split_stories(headed(pairs), 2).pairs == pairs


def test_stories_that_a_whole_reply_lacks_are_blank_and_surplus_ones_are_left_out():
    assert answers_in(headed(PAIRS[:1]), "answered", 4) == [
        *((F1, "answered"), (C1, "answered")),
        *(("", "blank"), ("", "blank")),
    ]
    assert answers_in(headed(PAIRS), "answered", 2) == [(F1, "answered"), (C1, "answered")]


def test_stories_that_a_cut_off_reply_never_reached_are_not_blank():
    reply = headed(PAIRS[:1]) + "\n\nFaux pas story 2:\nOmar painted the"
    assert answers_in(reply, "truncated", 4) == [
        *((F1, "answered"), (C1, "answered")),
        *(("Omar painted the", "truncated"), ("", "truncated")),
    ]


def test_a_model_that_is_stuck_on_one_character_holds_nothing_up():
    stuck = " " * 40_000 + "x"
    assert split_stories(f"{headed(PAIRS[:1])}\n{stuck}", 1).pairs == [(F1, f"{C1}\n{stuck}")]


_PIECES = ["Faux pas", "Control", " story", " stories", "Pair ", "1", "2.", ":", "**", "# ", "\n"]


@given(st.lists(st.sampled_from([*_PIECES, "\n\n", "---", "Note:", " ", F1, C2])).map("".join))
def test_any_reply_is_split_without_inventing_a_word(reply):
    for pair in split_stories(reply, 3).pairs:
        assert any(pair)
        assert all(line in reply for story in pair for line in story.splitlines())
