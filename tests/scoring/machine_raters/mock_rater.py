"""A mock model as a machine rater."""

import json
import re


def answers_in(messages):
    found = re.findall(r"^Answer to rate: (.*)$", messages[-1]["content"], re.MULTILINE)
    return [json.loads(text) for text in found]


def by_third_digit(messages):
    """An answer starts with the two raters' scores, and then the judge's."""
    (text,) = answers_in(messages)
    return json.dumps({"reason": f"Because of {text}", "score": int(text[2])})
