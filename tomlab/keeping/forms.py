from typing import Any

from django import forms
from django.db.models import QuerySet

from tomlab.keeping.log import NAMELESS
from tomlab.labs.models import Audit


class ImportForm(forms.Form):
    file = forms.FileField(
        label="Study file",
        help_text="It ends in .tomlab-study. A lead makes one under a study’s Settings.",
        widget=forms.FileInput(attrs={"accept": ".tomlab-study"}),
    )
    name = forms.CharField(
        max_length=200, required=False, help_text="Leave it empty to keep the study’s own."
    )


class DeletionForm(forms.Form):
    confirmation = forms.CharField(widget=forms.TextInput(attrs={"autocomplete": "off"}))


def _day(label: str) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class LogFilterForm(forms.Form):
    user = forms.CharField(label="Who", required=False, widget=forms.Select)
    action = forms.CharField(label="What", required=False, widget=forms.Select)
    since = _day("From")
    until = _day("To")

    def __init__(self, data: Any, entries: QuerySet[Audit]) -> None:
        super().__init__(data)
        people = entries.exclude(user=None).order_by("user__name", "user__username")
        named = people.values_list("user__username", "user__name").distinct()
        actions = entries.order_by("action").values_list("action", flat=True).distinct()
        self.fields["user"].widget.choices = [
            ("", "Anyone"),
            *((username, f"{name} · {username}") for username, name in named),
            *NAMELESS.items(),
        ]
        self.fields["action"].widget.choices = [
            ("", "Anything"),
            *((action, action[:1].upper() + action[1:]) for action in actions),
        ]
