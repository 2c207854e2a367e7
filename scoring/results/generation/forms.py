"""The forms for a brief, the models that write, a split and a new test."""

from collections.abc import Sequence
from typing import Any

from django import forms

from runs.generation.prompt import LONGEST_PART, MOST_PAIRS, Brief, brief_with
from runs.llm.forms import ModelsForm
from runs.models.schemes import built_in_scheme
from scoring.results.descriptives import RatedStory
from scoring.results.generation.generations import MOST_REPLIES, SCHEMES
from scoring.results.generation.splits import SplitReply, StoryPair


def _text(label: str, rows: int, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, widget=forms.Textarea(attrs={"rows": rows}), **options)


class BriefForm(forms.Form):
    name = forms.CharField(
        max_length=200, help_text="Raters see it, so leave the models’ names out of it."
    )
    pairs = forms.IntegerField(
        label="Pairs of stories in each reply",
        min_value=1,
        max_value=MOST_PAIRS,
        help_text="A pair is a faux pas story and its control.",
    )
    definition = _text(
        "Definition", 4, max_length=LONGEST_PART, help_text="Raters see it beside each pair."
    )
    examples = _text(
        "Examples",
        12,
        max_length=LONGEST_PART,
        required=False,
        help_text="tomlab’s own examples are model-written. Empty the box to give none.",
    )
    request = _text(
        "Request",
        10,
        max_length=LONGEST_PART,
        help_text="{pairs} stands for the number above. Headings like these split best.",
    )

    def brief(self, language: str) -> Brief:
        given = {name: value for name, value in self.cleaned_data.items() if name != "name"}
        return brief_with(language, **given)


class WritersForm(ModelsForm):
    replies = forms.IntegerField(
        label="Replies from each model",
        min_value=1,
        max_value=MOST_REPLIES,
        initial=1,
        help_text="Each reply is one call, and holds all the pairs.",
    )

    def arguments(self) -> dict[str, Any]:
        """For `ask_models`."""
        given = self.cleaned_data
        return {
            "targets": self.targets(),
            "replies": given["replies"],
            "settings": given,
            "token_cap": given["token_cap"],
        }


class ReplySplitForm(forms.Form):
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, reply: SplitReply, data: Any = None) -> None:
        super().__init__(data, initial={"revision": reply.revision})
        self.numbers = range(1, len(reply.pairs) + 1)
        for number, pair in zip(self.numbers, reply.pairs, strict=True):
            for half, label in (("faux_pas", "Faux pas story"), ("control", "Control story")):
                self.fields[f"{half}_{number}"] = _text(
                    f"{label} {number}",
                    4,
                    required=False,
                    initial=getattr(pair, half),
                    disabled=number in reply.pairs_in_a_round,
                )

    def rows(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[f"faux_pas_{n}"], self[f"control_{n}"]) for n in self.numbers]

    def pairs(self) -> list[StoryPair]:
        given = self.cleaned_data
        return [
            StoryPair(faux_pas=given[one.name], control=given[other.name])
            for one, other in self.rows()
        ]


class AdoptionForm(forms.Form):
    name = forms.CharField(label="Name of the new test", max_length=200)
    scheme = forms.ChoiceField(
        label="Questions",
        initial=SCHEMES[0],
        widget=forms.RadioSelect,
        choices=lambda: [
            (scheme.name, f"{scheme.title}: {len(scheme.roles)} for each story")
            for scheme in map(built_in_scheme, SCHEMES)
        ],
    )

    def __init__(self, stories: Sequence[RatedStory], data: Any = None) -> None:
        super().__init__(data)
        self.stories = [story for story in stories if story.accepted]
        seen = set()
        for story in self.stories:
            self.fields[f"take-{story.id}"] = forms.BooleanField(
                required=False, initial=not story.is_explicit and story.text not in seen
            )
            self.fields[f"text-{story.id}"] = _text("", 5, required=False, initial=story.text)
            seen.add(story.text)

    def rows(self) -> list[tuple[RatedStory, forms.BoundField, forms.BoundField]]:
        return [(s, self[f"take-{s.id}"], self[f"text-{s.id}"]) for s in self.stories]

    def texts(self) -> dict[str, str | None]:
        given = self.cleaned_data
        return {story.id: given[text.name] for story, take, text in self.rows() if given[take.name]}
