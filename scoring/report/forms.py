"""What a lead chooses for a snapshot and for a bundle."""

from django import forms
from django.http import QueryDict

from scoring.report.sharing import Sharing
from scoring.results.snapshots import LONGEST_NAME
from tomlab.errors import InputError


class FreezeForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_NAME, help_text="Such as “First submission”.")


def asked_sharing(query: QueryDict) -> Sharing:
    choices = {}
    for name, is_wanted in (("with", True), ("without", False)):
        for part in dict.fromkeys(query.getlist(name)):
            if part not in ("stories", "answers"):
                raise InputError(f'{name}: give stories or answers, not "{part}".')
            if part in choices:
                raise InputError(f"Ask for a bundle with {part} or without them, not both.")
            choices[part] = is_wanted
    return Sharing(**choices, details=tuple(query.getlist("detail")))
