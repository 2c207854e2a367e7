from django import forms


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
