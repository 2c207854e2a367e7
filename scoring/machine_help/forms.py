from typing import Any

from django import forms

from runs.models.vocabulary import language_name
from scoring.models import MarkerList, Matching
from scoring.rating.markers import list_languages


class MatchingForm(forms.Form):
    mode = forms.ChoiceField(choices=Matching.Mode.choices)
    percent_audited = forms.FloatField(
        label="Share to audit, in percent",
        min_value=0,
        max_value=100,
        help_text="Each matched answer has this chance of going to raters all the same, unmarked "
        "among their other cards. 0 for no audit.",
    )

    def __init__(self, matching: Matching, data: Any = None) -> None:
        percent = f"{100 * matching.audit_share:g}"
        super().__init__(data, initial={"mode": matching.mode, "percent_audited": percent})

    def choices(self) -> dict[str, Any]:
        sent = self.cleaned_data
        return {"mode": sent["mode"], "audit_share": sent["percent_audited"] / 100}


class MarkersForm(forms.Form):
    is_on = forms.BooleanField(
        label="Turn the word list on",
        required=False,
        help_text="After rating, you see where the list and the raters differ.",
    )
    highlights = forms.BooleanField(label="Highlight these words at the desk", required=False)

    def __init__(self, listed: MarkerList, data: Any = None) -> None:
        super().__init__(data, initial={"is_on": listed.is_on, "highlights": listed.highlights})
        self.languages = list_languages(listed.study)
        for code in self.languages:
            self.fields[f"words-{code}"] = forms.CharField(
                label=language_name(code),
                required=False,
                initial="\n".join(listed.words.get(code, ())),
                widget=forms.Textarea(attrs={"rows": 12, "lang": code, "spellcheck": "false"}),
            )

    def lists(self) -> list[forms.BoundField]:
        return [self[f"words-{code}"] for code in self.languages]

    def choices(self) -> dict[str, Any]:
        sent = self.cleaned_data
        words = {
            code: sent[f"words-{code}"].replace(",", "\n").splitlines()
            for code in self.languages
            if f"words-{code}" in self.data  # a language may be newer than the page
        }
        return {"is_on": sent["is_on"], "highlights": sent["highlights"], "words": words}
