import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs.definitions.files import TEST_FORMATS, ImportChoices, export_test, read_test, template_for
from runs.definitions.library import library_names, library_test
from runs.definitions.outlines import Outline, outline_of
from runs.definitions.tests import create_test
from runs.definitions.validation import validated
from runs.models.schemes import built_in_scheme, built_in_schemes

AWKWARD = ["No", "null", "007", "1.10", "=1+1", "- a", "'-a", "a|b", "a;b", "a, b", '["a"]', "NA"]
AWKWARD += ["a\nb", 'say "hi"', "#x", "a: b", "ü“😀", "a\tb", "story", "a\u2028b", "_x000D_", "<<"]
texts = st.sampled_from(AWKWARD)
lists = st.lists(texts, max_size=2, unique=True)
tags = st.dictionaries(
    st.sampled_from(["order", "Story Type", "kind", "question 1"]), texts, max_size=2
)


@st.composite
def outlines(draw):
    def wording(is_choice):
        options = draw(st.lists(texts, min_size=2, max_size=3, unique=True)) if is_choice else []
        return {
            "text": draw(texts),
            "options": options,
            "key": options[-1] if options else draw(texts | st.just("")),
            "alternatives": draw(lists),
            "guidance": draw(texts),
            "examples": {1: draw(lists)},
        }

    def question(code, languages):
        type_ = draw(st.sampled_from(["open", "choice", "yes-no"]))
        wordings = {language: wording(type_ == "choice") for language in languages}
        return {"id": code, "type": type_, "tags": draw(tags), "wordings": wordings}

    def story(code):
        languages = draw(st.sampled_from([["en"], ["en", "de"], ["de"]]))
        return {
            "id": code,
            "kind": draw(texts | st.just("")),
            "tags": draw(tags),
            "text": {language: draw(texts) for language in languages},
            "questions": [question(code, languages) for code in draw(ids)],
        }

    ids = st.lists(
        st.sampled_from(["1", "01", "-1", "No", "1.0"]), min_size=1, max_size=2, unique=True
    )
    stories = [story(code) for code in draw(ids)]
    return validated(Outline(name=draw(texts), description=draw(texts), stories=stories))


def back(outline, format):
    data = export_test(outline, format)
    return read_test(data, f"export.{format}", ImportChoices()).require_outline().model_dump()


@pytest.mark.parametrize("format", TEST_FORMATS)
@settings(max_examples=40)
@given(outline=outlines())
def test_awkward_text_imports_back_unchanged(format, outline):
    assert back(outline, format) == outline.model_dump()


@pytest.mark.parametrize("name", library_names())
def test_a_stored_library_test_imports_back_unchanged(study, by, name):
    stored = outline_of(create_test(study=study, outline=library_test(name), by=by))
    original = validated(library_test(name)).model_dump()
    for format in TEST_FORMATS:
        assert back(stored, format) == original


@pytest.mark.parametrize("format", TEST_FORMATS)
def test_an_own_scheme_and_the_settings_travel_with_the_test(format):
    scheme = built_in_scheme("faux-pas-child").model_copy(
        update={"control_roles": ("comprehension",)}
    )
    settings = {"scheme": scheme, "optional_criteria": ["coherent"], "drop_failed_controls": True}
    outline = validated(library_test("faux-pas-child").model_copy(update=settings))
    assert back(outline, format) == outline.model_dump()


@pytest.mark.parametrize("format", ["xlsx", "csv", "yaml"])
@pytest.mark.parametrize("name", built_in_schemes())
def test_a_template_imports_under_its_scheme(name, format):
    reading = read_test(template_for(built_in_scheme(name), format), f"t.{format}", ImportChoices())
    assert reading.require_outline().scheme.name == name
    assert reading.notes == []
