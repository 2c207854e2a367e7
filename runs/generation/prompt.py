"""What every model of one generation is told, and the test that holds what they write."""

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import AfterValidator, Field

from runs.definitions.outlines import Outline, StoryOutline
from runs.generation.headings import CONTROL, FAUX_PAS, KINDS
from runs.models.schemes import Scheme, built_in_scheme
from tomlab.core.schemas import Body, parse
from tomlab.core.text import counted

LANGUAGES = ("en", "de")
USUAL_PAIRS, MOST_PAIRS = 10, 30
LONGEST_PART = 6_000  # three of them fit a run's instruction
COHERENT, FULL, EXPLICIT, VALID = "coherent", "full faux pas", "explicit faux pas", "valid control"
_RATED_IN = {FULL: FAUX_PAS, EXPLICIT: FAUX_PAS, VALID: CONTROL}


def tidied(text: str) -> str:
    """Browsers send a typed line break as two characters, and PostgreSQL cannot store NUL."""
    return text.replace("\r\n", "\n").replace("\0", "").strip()


def _required(text: str) -> str:
    if not text:
        raise ValueError("it cannot be empty")
    return text


_Part = Annotated[str, Field(max_length=LONGEST_PART), AfterValidator(tidied)]


class Brief(Body):
    language: Literal["en", "de"]
    pairs: int = Field(ge=1, le=MOST_PAIRS, description="Faux pas stories, each with a control.")
    definition: Annotated[_Part, AfterValidator(_required)]
    examples: _Part
    request: Annotated[_Part, AfterValidator(_required)] = Field(
        description="{pairs} stands for the number of pairs."
    )

    @property
    def prompt(self) -> str:
        parts = [self.definition]
        if self.examples:
            parts += [wording(self.language)["joining_examples"], self.examples]
        parts.append(self.request.replace("{pairs}", str(self.pairs)))
        return "\n\n".join(parts)


@cache
def wording(language: str) -> dict[str, Any]:
    words: dict[str, Any] = yaml.safe_load(Path(__file__).with_name("wording.yaml").read_bytes())
    return dict(words[language])


def brief_with(language: str = "en", **changes: Any) -> Brief:
    """tomlab's own brief in that language, but for the changes."""
    words = wording(language if language in LANGUAGES else "en")
    usual = {name: words[name] for name in ("definition", "examples", "request")}
    return parse(Brief, {"language": language, "pairs": USUAL_PAIRS, **usual, **changes})


def paired_scheme() -> Scheme:
    """`story-quality` with a pair on each card, since a control is judged beside its partner."""
    scheme = built_in_scheme("story-quality").model_dump()
    for criterion in scheme["criteria"]:
        if kind := _RATED_IN.get(criterion["name"]):
            criterion["applies_to"] = {"roles": [kind]}
    return Scheme.model_validate(scheme | {"card": "story", "roles": KINDS})


def outline_for(name: str, brief: Brief) -> Outline:
    """A "story" for each pair, which shows raters the definition, with a question for each half."""
    language, words = brief.language, wording(brief.language)
    questions = [
        {
            "id": str(number),
            "role": kind,
            "wordings": {
                language: {"text": words["asked"][kind], "guidance": words["guidance"][kind]}
            },
        }
        for number, kind in enumerate(KINDS, 1)
    ]
    asked = counted(brief.pairs, "faux pas story,faux pas stories")
    return Outline.model_construct(
        name=name,
        description=f"Each model is asked for {asked}, each with a matched control.",
        provenance=f"The responses are model-written stories: one prompt asked for {asked}, each "
        "with a matched control, and each reply was split into its stories.",
        scheme=paired_scheme(),
        stories=[
            StoryOutline.model_validate(
                {"id": f"Pair {n}", "text": {language: brief.definition}, "questions": questions}
            )
            for n in range(1, brief.pairs + 1)
        ],
    )
