"""The forms in which a lead settles an online run's plan."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from django import forms
from django.http import HttpRequest

from runs.definitions.list_form import ListForm
from runs.models import Test
from runs.models.portal import OLDEST, OnlinePlan
from runs.models.vocabulary import language_name
from runs.portal.plans import page_language, shared_languages, template_texts
from tomlab.core.schemas import parse

_MOST_ROWS = 50
_GROUP = re.compile(r"(.+?)\s*:\s*(\d{1,3})?\s*(?:[-–+]|to)\s*(\d{1,3})?")


class _Prose(forms.CharField):
    def __init__(self, label: str, rows: int, help_text: str = "", longest: int = 50_000) -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(
            label=label, required=False, widget=widget, help_text=help_text, max_length=longest
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class _Groups(_Prose):
    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(_group_line, value)) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[dict[str, Any]]:
        return list(map(_group_in, filter(None, map(str.strip, super().clean(value).split("\n")))))


def _group_line(group: Mapping[str, Any]) -> str:
    ages = "-".join("" if group[end] is None else str(group[end]) for end in ("min_age", "max_age"))
    return str(group["name"]) if ages == "-" else f"{group['name']}: {ages}"


def _group_in(line: str) -> dict[str, Any]:
    found = _GROUP.fullmatch(line)
    name, *ages = found.groups() if found else (line, None, None)
    youngest, oldest = (int(age) if age else None for age in ages)
    if ":" in name or len(name) > 50 or max(youngest or 0, oldest or 0) > OLDEST:
        raise forms.ValidationError(f'Write "{line}" as a short name, or as in "adults: 18-65".')
    return {"name": name, "min_age": youngest, "max_age": oldest}


def _switch(label: str, help_text: str = "") -> forms.BooleanField:
    return forms.BooleanField(label=label, required=False, help_text=help_text)


def _number(label: str, least: int, most: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, required=False, min_value=least, max_value=most, help_text=help_text
    )


def _line(label: str, longest: int, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=longest, help_text=help_text)


def _parameter(label: str) -> forms.RegexField:
    invalid = {"invalid": "Use letters, digits and underscores."}
    return forms.RegexField(r"^[A-Za-z0-9_.-]{1,50}$", label=label, error_messages=invalid)


class PlanForm(forms.Form):
    source = forms.CharField(
        label="Name of these participants",
        max_length=200,
        help_text="As in your tables and figures. Participants do not see it.",
    )
    contact = _Prose(
        "Contact",
        2,
        "Who is responsible, and how to reach them. It stands under the consent text.",
        1000,
    )
    access = forms.ChoiceField(
        label="Who can take part",
        widget=forms.RadioSelect,
        choices=[
            ("link", "Anyone with the link"),
            ("personal", "Only people with a personal link"),
            ("panel", "People sent by Prolific or another panel, once each"),
        ],
    )
    quota = _number("Quota", 1, 1_000_000, "The run closes once this many have finished.")
    idle_minutes = forms.IntegerField(
        label="Minutes until a place expires",
        min_value=5,
        max_value=525_600,
        initial=OnlinePlan.model_fields["idle_minutes"].default,
        help_text="After so long a silence, someone counts as dropped out. 1440 is a day.",
    )
    languages = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    assign_language = _switch(
        "Assign languages in balance", "For people who read them all. Otherwise each one chooses."
    )
    demographics = forms.MultipleChoiceField(
        label="Ask for",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=[(n, n.capitalize()) for n in ("age", "gender", "education", "first language")],
    )
    min_age = _number("Youngest eligible age", 0, OLDEST)
    max_age = _number("Oldest eligible age", 0, OLDEST)
    groups = _Groups(
        "Groups",
        2,
        "One a line. “adolescents: 12-17” and “adults: 18-” sort people by age; a name alone gets "
        "a link of its own. The group becomes a factor in the results.",
    )
    balance_order = _switch(
        "Balance the order of the tests", "Otherwise everyone takes them in the order you chose."
    )
    shuffle = _switch("Shuffle the stories for each participant")
    one_at_a_time = _switch(
        "One question at a time, with no way back",
        "So that a later question cannot give away an earlier one.",
    )
    skip_after_no = _switch(
        "Skip the follow-up questions after a “no”",
        "As on paper. The question before them is then answered with yes or no.",
    )
    require_answers = _switch(
        "Require every answer", "Otherwise people are reminded once, and may leave it empty."
    )
    word_limit = _number("Word limit for each answer", 1, 10_000)
    attention_checks = _number("Attention checks", 0, 3, "Up to three, spread between the stories.")
    record_behaviour = _switch(
        "Count pasted text and leaving the tab",
        "The consent template says so. If you write your own text, say so too.",
    )
    completion_code = _line(
        "Completion code",
        50,
        "Leave it empty for the one in Prolific’s address, or else a different code each.",
    )
    completion_url = _line(
        "Completion address",
        500,
        "Offered once all is stored. Paste Prolific’s or Sona’s as it is. In another panel’s, "
        "{id} stands for the person’s id.",
    )
    screen_out_url = _line("Address for those who are not eligible", 500)
    no_consent_url = _line("Address for those who do not agree", 500)
    full_url = _line("Address for those who find the run full or closed", 500)
    id_parameter = _parameter("Parameter for the person")
    study_parameter = _parameter("Parameter for the study")
    session_parameter = _parameter("Parameter for the session")

    def __init__(
        self, data: Any, *, tests: Sequence[Test], is_new: bool, initial: dict[str, Any]
    ) -> None:
        super().__init__(data, initial=initial)
        choices = [(code, language_name(code)) for code in shared_languages(tests)]
        self.fields["languages"].choices = choices  # type: ignore[attr-defined]
        if len(tests) == 1:
            del self.fields["balance_order"]
        if not any(test.scheme.skip for test in tests):
            del self.fields["skip_after_no"]
        if not is_new:
            del self.fields["source"]


class TextsForm(forms.Form):
    title = _line("Title", 500, "It should not give away what the test is about.")
    consent = _Prose(
        "Information and consent",
        14,
        "A template: put in what your ethics approval asks for. Each version is kept.",
    )
    instructions = _Prose("Instructions", 4)
    debrief = _Prose("Debrief", 4)


class PartForm(ListForm):
    def __init__(self, *args: Any, test: Test, languages: list[str], **options: Any) -> None:
        """It takes instructions of its own in these `languages`."""
        super().__init__(*args, test=test, **options)
        self.languages = languages
        if test.experiment:
            del self.fields["versions_by"]
        for code in languages:
            field = _Prose(f"Added instructions in {language_name(code)}", 2)
            field.initial = self.initial["instructions"].get(code)
            self.fields[f"instructions_{code}"] = field

    def is_set(self) -> bool:
        return any(field.value() for field in self)

    def part(self) -> dict[str, Any]:
        given = dict(self.cleaned_data)
        own = {code: given.pop(f"instructions_{code}") for code in self.languages}
        return given | {"instructions": {code: text for code, text in own.items() if text}}


class _RowForm(forms.Form):
    """One of several parts with a name. A row that is left empty is no part."""

    name = _line("Name", 50, "For your tables. Participants do not see it.")
    remove = _switch("Remove")

    def __init__(self, *args: Any, languages: list[str], **options: Any) -> None:
        super().__init__(*args, **options)
        self.languages = languages
        for code in languages:
            for name, field in self.fields_in(language_name(code)):
                self.fields[f"{name}_{code}"] = field
        self.fields["remove"] = self.fields.pop("remove")

    def fields_in(self, language: str) -> Iterator[tuple[str, forms.Field]]:
        raise NotImplementedError

    def by_language(self, name: str) -> dict[str, str]:
        given = {code: self.cleaned_data.get(f"{name}_{code}", "") for code in self.languages}
        return {code: text for code, text in given.items() if text}

    @property
    def is_filled(self) -> bool:
        typed = (v for name, v in self.cleaned_data.items() if name != "purpose")
        return any(typed) and not self.cleaned_data.get("remove")

    def clean(self) -> None:
        if self.is_filled and self.cleaned_data.get("name") == "":
            self.add_error("name", "Give it a name.")


class ParticipantConditionForm(_RowForm):
    def fields_in(self, language: str) -> Iterator[tuple[str, forms.Field]]:
        yield "instructions", _Prose(f"Added instructions in {language}", 2)

    @staticmethod
    def initial_from(part: Mapping[str, Any]) -> dict[str, Any]:
        own = {f"instructions_{code}": text for code, text in part["instructions"].items()}
        return {"name": part["name"], **own}

    def part(self) -> dict[str, Any]:
        return {"name": self.cleaned_data["name"], "instructions": self.by_language("instructions")}


class QuestionForm(_RowForm):
    purpose = forms.ChoiceField(
        required=False,
        choices=[
            ("about", "Describes the sample; may be left empty"),
            ("factor", "Becomes a factor in the results"),
            ("eligibility", "Decides who is eligible"),
            ("check", "An attention check between the stories"),
        ],
    )

    def fields_in(self, language: str) -> Iterator[tuple[str, forms.Field]]:
        hint = "One a line; none for a typed answer. Put * before those that pass."
        yield "text", _line(f"Question in {language}", 500)
        yield "options", _Prose(f"Options in {language}", 3, hint)

    @staticmethod
    def initial_from(part: Mapping[str, Any]) -> dict[str, Any]:
        initial = {"name": part["name"], "purpose": part["purpose"]}
        initial |= {f"text_{code}": text for code, text in part["text"].items()}
        for code, options in part["options"].items():
            lines = (
                f"* {one}" if at in part["accepted"] else one for at, one in enumerate(options)
            )
            initial[f"options_{code}"] = "\n".join(lines)
        return initial

    def _lines(self) -> dict[str, list[str]]:
        typed = self.by_language("options").items()
        return {c: [o.strip() for o in text.split("\n") if o.strip("* \t")] for c, text in typed}

    def _marks(self) -> set[tuple[int, ...]]:
        marked = ([at for at, o in enumerate(own) if o[0] == "*"] for own in self._lines().values())
        return {tuple(places) for places in marked if places}

    def clean(self) -> None:
        super().clean()
        if self.is_filled and len(self._marks()) > 1:
            self.add_error(None, "Put * before the same options in every language.")

    def part(self) -> dict[str, Any]:
        return {
            "name": self.cleaned_data["name"],
            "purpose": self.cleaned_data["purpose"] or "about",
            "text": self.by_language("text"),
            "options": {c: [o.lstrip("* ") for o in own] for c, own in self._lines().items()},
            "accepted": list(min(self._marks(), default=())),
        }


_ROWS: dict[str, type[QuestionForm | ParticipantConditionForm]] = {
    "questions": QuestionForm,
    "conditions": ParticipantConditionForm,
}


class SettingsForms:
    """The page's forms. "Add" comes back with one more row, so that it needs no script."""

    def __init__(
        self, request: HttpRequest, tests: Sequence[Test], plan: OnlinePlan, source: str = ""
    ) -> None:
        """Only a new run has a `source` to name."""
        data, stored, languages = request.POST or None, plan.model_dump(), shared_languages(tests)
        self.adding = request.POST.get("add", "")
        initial = stored | {"source": source}
        self.main = PlanForm(data, tests=tests, is_new=bool(source), initial=initial)
        self.texts = {
            code: TextsForm(
                data,
                prefix=f"texts-{code}",
                initial=(plan.texts.get(code) or template_texts(code)).model_dump(),
            )
            for code in languages
        }
        self.parts = [
            PartForm(
                data,
                test=test,
                languages=languages if len(tests) > 1 or plan.part(place).instructions else [],
                prefix=f"part-{place}",
                initial=plan.part(place).model_dump(),
            )
            for place, test in enumerate(tests)
        ]
        self.rows: dict[str, list[QuestionForm | ParticipantConditionForm]] = {}
        for name, form in _ROWS.items():
            parts = [form.initial_from(part) for part in stored[name]]
            if data:
                sent = sum(f"{name}-{at}-name" in data for at in range(_MOST_ROWS))
                if self.adding == name:
                    sent += 1
                parts = [{}] * min(sent, _MOST_ROWS)
            self.rows[name] = [
                form(data, prefix=f"{name}-{at}", initial=part, languages=languages)
                for at, part in enumerate(parts)
            ]

    @property
    def has_errors(self) -> bool:
        rows = (row for rows in self.rows.values() for row in rows)
        return any(form.errors for form in (self.main, *self.texts.values(), *self.parts, *rows))

    def is_ready(self) -> bool:
        return self.main.is_bound and not self.has_errors and not self.adding

    def plan(self) -> OnlinePlan:
        given = {name: v for name, v in self.main.cleaned_data.items() if name != "source"}
        given["attention_checks"] = given["attention_checks"] or 0
        given["texts"] = {code: form.cleaned_data for code, form in self.texts.items()}
        given["parts"] = [form.part() for form in self.parts]
        for name, rows in self.rows.items():
            given[name] = [row.part() for row in rows if row.is_filled]
        return parse(OnlinePlan, given)

    def context(self) -> dict[str, Any]:
        texts = [
            (language_name(code), code.split("-")[0] == page_language(code), form)
            for code, form in self.texts.items()
        ]
        forms = {"form": self.main, "texts": texts, "parts": self.parts, **self.rows}
        return {**forms, "has_errors": self.has_errors}
