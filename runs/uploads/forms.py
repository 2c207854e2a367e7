"""The forms for choosing files, and for the options in their preview."""

from collections.abc import Iterable, Iterator
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from runs.forms import FactorsField, kind_field
from runs.models.vocabulary import language_name
from runs.uploads.parts import IDENTICAL_REPETITIONS, OPTIONS
from tomlab.labs.models import Study
from tomlab.tables import check_file_size
from tomlab.web.encodings import encoding_field


def contents(files: Iterable[UploadedFile]) -> Iterator[tuple[str, bytes]]:
    for file in files:
        check_file_size(file.size or 0, str(file.name))
        yield str(file.name), file.read()


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class _WithFiles(forms.Form):
    files = _FilesField(  # type: ignore[assignment]
        help_text="One or several: CSV, Excel, SPSS or JSON, as they came from the tool.",
        allow_empty_file=True,
    )
    source = forms.CharField(
        max_length=200,
        required=False,
        help_text="Who answered, such as gpt-4 or Adults. Reports print it. Leave it empty to take "
        "it from the files' names.",
    )
    encoding = encoding_field()


class SheetForm(_WithFiles):
    name = forms.CharField(
        label="Name of the test",
        max_length=200,
        required=False,
        help_text="Leave it empty to use the file's.",
    )
    kind = kind_field()


class FilesForm(_WithFiles):
    test: forms.Field = forms.ModelChoiceField(None, empty_label=None)
    no_header = forms.BooleanField(
        label="The files have no header row",
        help_text="A row per sitting, and a column per question in the test's order.",
        required=False,
    )

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["test"].queryset = study.tests.all()  # type: ignore[attr-defined]


class OptionsForm(forms.Form):
    source = forms.CharField(max_length=200, required=False)
    kind = kind_field()
    language = forms.ChoiceField(required=False)
    repetition = forms.IntegerField(min_value=1, required=False)
    scores_by = forms.CharField(
        max_length=150,
        required=False,
        help_text="With one column of scores: who gave them.",
    )
    raters = forms.CharField(
        required=False,
        help_text="With a column or a file for each rater: their names there, such as G1, G2.",
    )
    final = forms.CharField(
        label=OPTIONS["final"],
        max_length=150,
        required=False,
        help_text="The column of the scores that the raters settled on, if there is one.",
    )
    scale = forms.CharField(
        required=False,
        help_text="The scores that an answer can get, from lowest to highest, such as 0,1,2. Leave "
        "it empty to go by the scores in the sheet.",
    )
    factors = FactorsField()
    codes = FactorsField()
    empty_means_blank = forms.BooleanField(
        label=OPTIONS["empty_means_blank"],
        help_text="The question was asked and left empty, which scores 0. Otherwise it is missing.",
        required=False,
    )
    absent_not_asked = forms.BooleanField(
        label=OPTIONS["absent_not_asked"],
        help_text="They then count towards no maximum. Otherwise they are missing.",
        required=False,
    )
    subsets = forms.BooleanField(
        label=OPTIONS["subsets"],
        help_text="Each one’s total and maximum are then over their own stories.",
        required=False,
    )
    ignore_unknown = forms.BooleanField(label=OPTIONS["ignore_unknown"], required=False)
    fill_gaps = forms.BooleanField(
        label=OPTIONS["fill_gaps"],
        help_text="For people who have finished since, or a test's second half.",
        required=False,
    )
    identical_repetitions = forms.ChoiceField(
        label=OPTIONS["identical_repetitions"],
        choices=IDENTICAL_REPETITIONS,
        widget=forms.RadioSelect,
        required=False,
    )

    def __init__(self, languages: list[str], *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["codes"].help_text = (
            "If closed questions are answered with numbers. One a line, such as 1 = Yes, or "
            "S1.2:1 = No for one question; - is no answer."
        )
        choices = [("", "As the files say"), *((code, code) for code in languages)]
        self.fields["language"].choices = choices  # type: ignore[attr-defined]
        if len(languages) == 1:
            del self.fields["language"]

    def ask_about_the_test(self, scale: list[str], languages: list[str]) -> None:
        """That of a sheet, which can still be given any scale or language."""
        self.fields["scale"].widget.attrs["placeholder"] = ",".join(scale)
        self.fields["language"] = forms.CharField(
            max_length=50,
            required=False,
            widget=forms.TextInput({"placeholder": ", ".join(map(language_name, languages))}),
        )
