from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from tomlab.labs.models import User

ROLES = [
    ("rater", "Rater: scores answers, and never sees their source"),
    ("lead", "Lead: runs the study, settles differences and sees the results"),
]


class AccountForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["name", "username"]
        labels = {"name": "Your name"}
        help_texts = {
            "name": "As the others in your study will see it.",
            "username": "You sign in with this. An e-mail address will do.",
        }

    def __init__(self, data: dict | None = None) -> None:
        super().__init__(data)
        self.fields["username"].widget.attrs.update(autofocus=False, autocomplete="username")
        self.fields["name"].widget.attrs["autofocus"] = True
        explain_passwords(self, "password1", "password2")

    def clean_username(self) -> str:
        return User.normalize_username(self.cleaned_data["username"])


def explain_passwords(form: forms.BaseForm, first: str, second: str) -> None:
    form.fields[first].help_text = "At least 10 characters."
    form.fields[second].label = "The same password again"
    form.fields[second].help_text = ""


class NameForm(forms.ModelForm):
    class Meta:
        model = User
        fields = ["name"]
        labels = {"name": "Your name"}


class TokenForm(forms.Form):
    purpose = forms.CharField(label="What is the token for?", max_length=100)


class StudyForm(forms.Form):
    name = forms.CharField(label="Name of the study", max_length=200)
    description = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="For the study's leads. Raters do not see it.",
    )


class InvitationForm(forms.Form):
    meant_for = forms.CharField(
        label="Who is it for?",
        max_length=150,
        required=False,
        help_text="A reminder for you; they choose their own name.",
    )
    roles = forms.MultipleChoiceField(
        choices=ROLES,
        initial=["rater"],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one role."},
    )
