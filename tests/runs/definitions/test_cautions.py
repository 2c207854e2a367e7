import pytest

from runs.definitions.outlines import Outline
from runs.definitions.validation import cautions


@pytest.mark.parametrize(
    ("type_", "options", "key", "is_stray"),
    [
        ("yes-no", [], "No, he did not.", False),
        ("yes-no", [], "Nobody", True),
        ("line", ["1", "2", "None"], "None", False),
        ("line", ["1", "2", "None"], "12", True),
    ],
)
def test_a_key_that_no_respondent_could_give_is_pointed_out(type_, options, key, is_stray):
    wording = {"text": "Well?", "options": options, "key": key}
    question = {"id": "1", "type": type_, "wordings": {"en": wording}}
    outline = Outline(stories=[{"id": "S1", "text": {"en": "A story."}, "questions": [question]}])
    assert any("A key is none" in caution for caution in cautions(outline)) == is_stray
