from typing import Any

from django import forms

from runs.models import Test, Wording
from scoring.models import Calibration
from scoring.rating.forms import RatersForm


def _named(wording: Wording) -> str:
    question, language = wording.question, wording.story_text.language
    return f"{question.story.code}, {question.code} ({language}): {wording.text[:80]}"


class CardForm(forms.Form):
    """Besides these fields, each criterion has one for its reference value."""

    wording = forms.TypedChoiceField(label="Question", coerce=int)
    text = forms.CharField(label="Answer", widget=forms.Textarea(attrs={"rows": 2}))
    explanation = forms.CharField(
        widget=forms.Textarea(attrs={"rows": 2}),
        max_length=5000,
        required=False,
        help_text="Why the answer gets this score. Raters read it once they have rated the card.",
    )

    joins = forms.BooleanField(
        label="Put it on this story’s last card",
        required=False,
        initial=True,
        help_text="If that card has an answer to this question already, a new card is started.",
    )

    def __init__(self, test: Test, data: Any = None, initial: Any = None) -> None:
        super().__init__(data, initial=initial)
        self.wordings = {wording.pk: wording for wording in test.current_wordings()}
        choices = [(pk, _named(wording)) for pk, wording in self.wordings.items()]
        self.fields["wording"].choices = choices  # type: ignore[attr-defined]
        self._criteria = {f"value-{c.name}": c for c in test.scheme.criteria}
        for name, criterion in self._criteria.items():
            self.fields[name] = forms.TypedChoiceField(
                label=f"Reference: {criterion.label.lower()}",
                choices=[
                    (level.value, f"{level.value} {level.label}") for level in criterion.levels
                ],
                coerce=int,
                empty_value=None,
                required=criterion == test.scheme.main_criterion,
                initial=criterion.values[0] if criterion.marker else None,
                widget=forms.RadioSelect,
            )
        if test.scheme.card != "story":
            del self.fields["joins"]
            self.fields["explanation"].required = True
        self.order_fields(["wording", "text", *self._criteria, "explanation"])

    def next_wording(self) -> int:
        """The one to offer next: on a story card its next question, and otherwise the same."""
        last = self.wordings[self.cleaned_data["wording"]]
        if not self.cleaned_data.get("joins"):
            return last.pk
        story = [pk for pk, w in self.wordings.items() if w.story_text_id == last.story_text_id]
        return story[(story.index(last.pk) + 1) % len(story)]

    def card(self) -> dict[str, Any]:
        sent = self.cleaned_data
        reference = {c.name: sent[n] for n, c in self._criteria.items() if sent[n] is not None}
        words = {name: sent[name] for name in ("text", "explanation", "joins") if name in sent}
        return {"wording": self.wordings[sent["wording"]], "reference": reference, **words}


class FileForm(forms.Form):
    file = forms.FileField(help_text="Excel, CSV, JSON or YAML.")


class OpeningForm(RatersForm):
    pass_mark = forms.IntegerField(
        label="Pass mark, in percent (optional)",
        required=False,
        min_value=1,
        max_value=100,
        help_text="The share of answers to rate as in the reference. Until a rater reaches it, "
        "their real cards of this test are held back; they can try again.",
    )

    def __init__(self, calibration: Calibration, data: Any = None) -> None:
        practising = calibration.trainees.values_list("rater__user", flat=True)
        super().__init__(calibration.test.study, data, without=set(practising))
        if calibration.opened_at:
            del self.fields["pass_mark"]
            self.fields["raters"].initial = []
