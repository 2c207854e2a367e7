"""Model-written stories for tests, in pairs. No real model's reply is among them."""

PAIRS = [
    (
        "Ines baked a plum cake for the office and left it by the kettle. Later Tom came in. "
        '"Whoever bought this was robbed," he told her. "More tea?" said Ines.',
        "Ines bought a plum cake for the office and found it dry. Later Tom came in. "
        '"You were robbed," he told her. "More tea?" said Ines.',
    ),
    (
        "Omar painted the mural in the school hall. On open day a visitor stood beside him. "
        '"A pity they let the infants loose on that wall," she said.',
        "Omar photographed the mural in the school hall. On open day a visitor stood beside him. "
        '"Lovely that they let the infants paint that wall," she said.',
    ),
    (
        "Lena had failed her driving exam that morning. At dinner her uncle arrived late. "
        '"Only fools fail those exams nowadays," he laughed.',
        "Lena had passed her driving exam that morning. At dinner her uncle arrived late. "
        '"Plenty fail those exams nowadays," he laughed.',
    ),
]


def headed(pairs):
    return "Here are the stories:\n\n" + "\n\n".join(
        f"**Faux pas story {n}:**\n{one}\n\n**Control story {n}:**\n{other}"
        for n, (one, other) in enumerate(pairs, 1)
    )


def in_sections(pairs):
    ones, others = (
        "\n".join(f"{n}. {text}" for n, text in enumerate(texts, 1))
        for texts in zip(*pairs, strict=True)
    )
    return f"## Faux pas stories\n{ones}\n\n## Control stories\n{others}\n\nI hope these help!"
