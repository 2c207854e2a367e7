"""The texts that tomlab offers a lead, in the participant's language."""

from django.utils import translation
from django.utils.translation import gettext as _

from runs.portal.plan import Demographic, PageTexts
from runs.portal.route import Check

TRANSLATED = ("en", "de")


def page_language(language: str) -> str:
    """The language of tomlab's own words around a test in `language`."""
    base = language.lower().partition("-")[0]
    return base if base in TRANSLATED else TRANSLATED[0]


def speaking(language: str) -> translation.override:
    return translation.override(page_language(language))


def template_texts(language: str) -> PageTexts:
    with speaking(language):
        consent = [
            _(
                "In this study you read short stories and answer questions about the people in "
                "them. Taking part is voluntary, and you can stop at any time without giving a "
                "reason."
            ),
            _(
                "We store your answers, what you tell us about yourself, and when you agreed to "
                "this text. We do not store your IP address. If a panel such as Prolific sent you, "
                "we keep its ID for you apart from your answers. Researchers read and score your "
                "answers without knowing who wrote them. Please write nothing that identifies you."
            ),
            _(
                "We may publish your scores without your name. Your own words, and details such as "
                "your age, are left out of the published data unless the researchers in charge "
                "choose to include them, again without your name."
            ),
            _(
                "To judge the quality of the data, we may include attention checks. We record how "
                "long you spend on each page, whether you paste text and how often you leave the "
                "tab, and we look for long answers that are the same as someone else's. We cannot "
                "see what you do in other tabs. Nobody is excluded automatically."
            ),
            _(
                "Your answers are saved as you go. With the personal code or link that you get at "
                "the start, you can come back or withdraw, even after you have finished. A cookie "
                "keeps your pages open in this browser until you sign out or close it."
            ),
            _(
                "If you withdraw, your answers are deleted from our database at once, also from "
                "the results that we have saved there. They remain only in backups, and in copies "
                "that were downloaded or published before you withdrew."
            ),
        ]
        return PageTexts(
            title=_("A study on understanding stories"),
            consent="\n\n".join(consent),
            instructions=_(
                "Read each story carefully, then answer the questions about it. You can look at "
                "the story again while you answer. Please use your own words, and take no help "
                "from other people or from a chatbot."
            ),
            debrief=_(
                "This study looks at how people work out what others think, know and feel. Your "
                "answers may be compared with those of other people and of language models."
            ),
        )


def standard_checks(language: str) -> list[Check]:
    with speaking(language):
        colours = [_("Red"), _("Green"), _("Blue"), _("Yellow"), _("White")]
        text = _("This question checks that you are reading. Please choose “%(option)s”.")
        return [
            Check(text=text % {"option": colours[right]}, options=colours, accepted=[right])
            for right in (3, 1, 2)
        ]


def demographic_question(name: Demographic) -> tuple[str, dict[str, str]]:
    """Its text and its options, in the active language, by the value that is stored."""
    if name == "age":
        return _("How old are you, in years?"), {}
    if name == "gender":
        return _("What is your gender?"), {
            "female": _("Female"),
            "male": _("Male"),
            "another": _("Non-binary or another"),
            "": _("I would rather not say"),
        }
    if name == "education":
        return _("What is the highest level of education that you have completed?"), {
            "still at school": _("I am still at school"),
            "no qualification": _("No school qualification"),
            "secondary school": _("Secondary school"),
            "vocational training": _("Vocational training"),
            "bachelor": _("Bachelor's degree"),
            "master or higher": _("Master's degree or higher"),
            "": _("I would rather not say"),
        }
    return _("What is your first language?"), {}
