from collections.abc import Iterable
from typing import Any

from django import forms

from runs.definitions.documents import scheme_from
from runs.definitions.importing import uploaded_bytes
from runs.definitions.models import Test
from runs.definitions.pages.posted import names_of
from runs.definitions.schemes import DEFAULT_SCHEME, Scheme, built_in_schemes
from runs.definitions.vocabulary import language_code
from tomlab.labs.models import Study
from tomlab.tables import read_document


def scheme_choices() -> list[tuple[str, str]]:
    schemes = sorted(built_in_schemes().values(), key=lambda s: (s.name != DEFAULT_SCHEME, s.title))
    return [(scheme.name, scheme.title) for scheme in schemes]


def known_schemes(tests: Iterable[Test]) -> dict[str, tuple[str, Scheme]]:
    """With their titles: the built-in ones by name, and these tests' own by the test's id."""
    return {name: (scheme.title, scheme) for name, scheme in built_in_schemes().items()} | {
        str(test.pk): (f"{test.full_scheme.title} (from {test})", test.full_scheme)
        for test in tests
        if not test.full_scheme.is_built_in
    }


class NewTestForm(forms.Form):
    name = forms.CharField(max_length=200)
    scheme = forms.ChoiceField(
        choices=scheme_choices,
        help_text="How answers are scored. You can change it, or make it your own, later.",
    )
    languages = forms.CharField(
        initial="English", max_length=200, help_text="One or more, such as: English, German."
    )

    def __init__(self, data: Any, *, study: Study, is_saving: bool) -> None:
        super().__init__(data)
        # By then a story has been typed, which going back to this step would lose.
        self._taken = study.tests.none() if is_saving else study.tests.all()

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if self._taken.filter(name=name).exists():
            raise forms.ValidationError("This study already has a test of that name.")
        return name

    def clean_languages(self) -> list[str]:
        codes = [language_code(word) for word in names_of(self.cleaned_data["languages"])]
        if not codes or None in codes:
            raise forms.ValidationError("Give names or codes, such as English or de, with commas.")
        return list(dict.fromkeys(filter(None, codes)))


class ImportForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,
        help_text="Excel, CSV, TSV, JSON, JSON Lines or YAML.",
        widget=forms.FileInput(attrs={"data-previewed": True}),
    )
    name = forms.CharField(
        max_length=200, required=False, help_text="Leave it empty to use the file's."
    )
    scheme = forms.ChoiceField(
        choices=lambda: [("", "As the file says, or else right or wrong"), *scheme_choices()],
        required=False,
        help_text="How answers are scored.",
    )
    scheme_file = forms.FileField(
        label="Your own, in YAML", required=False, help_text="It replaces the scheme chosen above."
    )
    language = forms.CharField(
        initial="English", max_length=50, required=False, help_text="If the file names none."
    )
    sheet = forms.CharField(required=False, strip=False)
    template_type = forms.CharField(required=False)

    def __init__(self, *args: Any, study: Study, **options: Any) -> None:
        super().__init__(*args, **options)
        self._schemes = known_schemes(study.tests.all())
        own = [(key, title) for key, (title, _) in self._schemes.items() if key.isdecimal()]
        self.fields["scheme"].choices = [*self.fields["scheme"].choices, *own]  # type: ignore[attr-defined]

    def chosen_scheme(self) -> Scheme | None:
        if file := self.cleaned_data["scheme_file"]:
            return scheme_from(read_document(uploaded_bytes(file), file.name), file.name)
        return self._schemes[key][1] if (key := self.cleaned_data["scheme"]) else None


class SettingsForm(forms.Form):
    name = forms.CharField(max_length=200)
    description = forms.CharField(required=False, widget=forms.Textarea(attrs={"rows": 3}))
    provenance = forms.CharField(
        required=False,
        widget=forms.Textarea(attrs={"rows": 2}),
        help_text="Who wrote the test, and whether it is validated.",
    )
    optional_criteria = forms.MultipleChoiceField(
        label="Further criteria to rate",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Choose these before you open the first round; after that they are fixed.",
    )
    drop_failed_controls = forms.BooleanField(
        label="Leave out a story for a sitting that fails its control questions",
        required=False,
        help_text="That sitting's maximum shrinks with it. Ratings are not affected.",
    )
    version = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, *, test: Test, version: str) -> None:
        initial = {name: getattr(test, name, version) for name in self.base_fields}
        super().__init__(data, initial=initial)
        scheme = test.full_scheme
        optional = self.fields["optional_criteria"]
        assert isinstance(optional, forms.MultipleChoiceField)
        optional.choices = choices = [(c.name, c.label) for c in scheme.criteria if c.optional]
        if not choices:
            del self.fields["optional_criteria"]
        if not scheme.control_roles:
            del self.fields["drop_failed_controls"]
