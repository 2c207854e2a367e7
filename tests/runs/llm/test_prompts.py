import pytest

from runs.llm import prompts
from runs.llm.prompts import PromptItem
from runs.llm.settings import RunSettings, default_phrases, phrases_with
from runs.models import Question, Wording

WORDS = {name: f"<{name}>" for name in ("instruction", "numbering", "explain", "brief", "letter")}
FIRST, SECOND = (PromptItem(n, 1, "", "en", "The story.", f"Question {n}?") for n in (1, 2))


def settings(words=None, **choices):
    phrases = {"en": phrases_with("en", WORDS | (words or {}))}
    return RunSettings(model="m", phrases=phrases, **choices)


def said(*arguments):
    return [(message["role"], message["content"]) for message in prompts.messages(*arguments)]


def test_a_question_alone_comes_after_instruction_example_and_story_and_before_the_suffix():
    chosen = settings({"example": "<example>", "suffix": "Answer:"})
    assert said(chosen, [FIRST]) == [
        ("user", "<instruction>\n\n<example>\n\nThe story.\n\nQuestion 1?\n\nAnswer:")
    ]


def test_a_conversation_tells_the_story_once_and_carries_the_earlier_answers():
    assert said(settings(instruction_role="system"), [SECOND], [(FIRST, "Yes.")]) == [
        ("system", "<instruction>"),
        ("user", "The story.\n\nQuestion 1?"),
        ("assistant", "Yes."),
        ("user", "Question 2?"),
    ]


def test_questions_in_one_prompt_are_numbered_and_each_gets_the_versions_sentence():
    assert said(settings({"instruction": ""}, version="explain"), [FIRST, SECOND]) == [
        ("user", "The story.\n\n1. Question 1? <explain>\n2. Question 2? <explain>\n\n<numbering>")
    ]


def test_options_are_lettered():
    item = PromptItem(1, 1, "", "en", "", "Where?", ("Box", "Bag"), "choice", "letter")
    assert said(settings({"instruction": ""}, version="restricted"), [item]) == [
        ("user", "Where?\nA. Box\nB. Bag\n<letter>")
    ]


@pytest.mark.parametrize(
    ("question", "text", "options", "phrase"),
    [
        ({"type": "yes-no"}, "Did she know?", [], "yes_or_no"),
        ({"role": "identification"}, "What should he not have said?", [], "quote"),
        ({"role": "identification"}, "Who was it that said what?", [], "brief"),
        ({"tags": {"restrict": "quote"}}, "Which words hurt?", [], "quote"),
        ({"type": "line"}, "Which line?", ["1", "2", "None"], "option"),
        ({}, "Where is it?", [], "brief"),
    ],
)
def test_the_restricted_version_fits_the_question(test, question, text, options, phrase):
    Question.objects.update(**question)
    Wording.objects.update(text=text, options=options)
    item = prompts.item_of(test.current_wordings("en")[0])
    chosen = RunSettings(version="restricted", phrases={"en": default_phrases("en")})
    assert said(chosen, [item])[0][1].endswith(f"{text} {getattr(default_phrases('en'), phrase)}")


def test_a_request_holds_nothing_that_is_unset_but_does_hold_zeros():
    assert set(prompts.request_for(settings(), [FIRST])) == {"model", "messages"}
    request = prompts.request_for(settings(temperature=0, seed=0), [FIRST])
    assert (request["temperature"], request["seed"]) == (0, 0)


def test_a_plain_completion_is_one_text():
    assert prompts.request_for(settings(form="completion"), [SECOND], [(FIRST, "Yes.")]) == {
        "model": "m",
        "prompt": "<instruction>\n\nThe story.\n\nQuestion 1?\n\nYes.\n\nQuestion 2?",
    }


def test_the_preview_is_what_a_run_with_default_settings_sends(test, collect, server):
    collect(languages=["de"])
    preview = prompts.preview_messages(test.current_wordings("de")[0])
    assert preview in [request["messages"] for request in server.requests]
    assert "Geschichte" in preview[0]["content"]
    assert not any("Key" in str(request) for request in server.requests)
