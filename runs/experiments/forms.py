"""The forms of an experiment's editor."""

from typing import Any

from django import forms
from django.http import QueryDict

from runs.definitions.experiments import differences, edited, fit_of, slots_in_order
from runs.definitions.forms import EditorFields, as_lines, as_tags, lines_of, names_of
from runs.models.experiments import EDITS, Experiment, Modification, QuestionTemplate, Scenario
from tomlab.tables.grid import quoted

HOW = {"edit": "Use the edit", "by hand": "Word it by hand", "left out": "Leave it out"}


def _area(rows: int, style: str = "") -> forms.Textarea:
    return forms.Textarea(attrs={"rows": rows, "class": style or False})


class ScenarioForm(forms.Form):
    id = forms.CharField(label="Scenario id", max_length=40)
    text = forms.CharField(
        label="Scenario",
        widget=_area(6, "long"),
        help_text="Put slots in square brackets, as in: The jar holds [contents], but its label "
        "says [label]. A capital, as in [Pronoun], fills the slot [pronoun] with a capital.",
    )
    slots = forms.CharField(
        required=False,
        widget=_area(4, "lines"),
        help_text="A name and its value on each line, such as “contents: rice”.",
    )
    version = forms.CharField(widget=forms.HiddenInput, required=False)

    def clean_slots(self) -> dict[str, str]:
        slots: dict[str, str] = {}
        for line in lines_of(self.cleaned_data["slots"]):
            name, colon, value = (part.strip() for part in line.partition(":"))
            if not colon or name.strip("[]") in slots:
                raise forms.ValidationError(
                    f"{quoted(line)}: give each slot once, with a colon before its value."
                )
            slots[name.strip("[]")] = value
        return slots

    def scenario(self) -> Scenario:
        return Scenario(**{name: self.cleaned_data[name] for name in Scenario.model_fields})


def scenario_values(scenario: Scenario) -> dict[str, str]:
    return scenario.model_dump() | {"slots": as_lines(as_tags(slots_in_order(scenario)))}


class NewExperimentForm(ScenarioForm):
    name = forms.CharField(max_length=200)
    language = forms.CharField(initial="English", max_length=50)
    question = forms.CharField(
        widget=_area(2),
        help_text="Asked after every scenario. It may use slots, and ____ for a blank.",
    )
    options = forms.CharField(
        required=False,
        widget=_area(2, "lines"),
        help_text="One a line, such as [contents] and [label].",
    )
    key = forms.CharField(help_text="The right option, such as [contents].")
    swap = forms.CharField(
        label="Slots to swap",
        required=False,
        help_text="Two names with a comma, such as: contents, label. They trade values in half of "
        "the versions, and the key follows.",
    )

    def experiment(self) -> Experiment:
        given = self.cleaned_data
        question = QuestionTemplate(
            id="1", text=given["question"], options=lines_of(given["options"]), key=given["key"]
        )
        return Experiment(
            language=given["language"],
            swap=[name.strip("[]") for name in names_of(given["swap"])],
            questions=[question],
            scenarios=[self.scenario()],
        )


class ModificationForm(forms.Form):
    """Also takes, for each scenario, the fields `how-ID` and `wording-ID`."""

    name = forms.CharField(max_length=40, help_text="Short, for tables and figures.")
    hypothesis = forms.CharField(
        required=False, widget=_area(2), help_text="What would it mean if this edit helped?"
    )
    edit = forms.ChoiceField(choices=EDITS.items())
    find = forms.CharField(label="These words", required=False, widget=_area(1))
    text = forms.CharField(label="New words", required=False, widget=_area(1))
    everywhere = forms.BooleanField(
        label="Where the words occur more than once, edit them everywhere", required=False
    )
    version = forms.CharField(widget=forms.HiddenInput, required=False)


def modification_in(data: QueryDict, experiment: Experiment) -> Modification:
    """Unchecked, so that a half-typed one can be shown."""
    how = {s.id: data.get(f"how-{s.id}") for s in experiment.scenarios}
    names = ("name", "hypothesis", "edit", "find", "text")
    typed: dict[str, Any] = {name: data.get(name, "").strip() for name in names}
    modification = Modification.model_construct(
        **typed,
        everywhere="everywhere" in data,
        by_hand={
            id: data.get(f"wording-{id}", "").replace("\r\n", "\n").strip()
            for id in how
            if how[id] == "by hand"
        },
        left_out=[id for id in how if how[id] == "left out"],
    )
    if not modification.text and modification.edit != "replace":
        modification.find = ""  # nothing to show yet
    return modification


def fit_rows(experiment: Experiment, modification: Modification, data: Any) -> list[dict[str, Any]]:
    rows = []
    for scenario in experiment.scenarios:
        fit = fit_of(scenario, modification)
        how = fit.state if fit.state in HOW else "edit"
        wording = fit.text or edited(scenario, modification).text or scenario.text
        rows.append(
            {
                "fit": fit,
                "pieces": differences(scenario.text, fit.text or scenario.text),
                "how": data.get(f"how-{scenario.id}", how),
                "wording": data.get(f"wording-{scenario.id}", wording),
            }
        )
    return rows


def design_fields(experiment: Experiment) -> EditorFields:
    questions = {
        f"q{number}": asked.model_dump() | {"options": as_lines(asked.options)}
        for number, asked in enumerate(experiment.questions)
    }
    swap = {f"swap-{number}": name for number, name in enumerate(experiment.swap, 1)}
    return EditorFields.of(
        {"question": questions, "rotate_options": experiment.rotate_options, **swap}
    )


def design_of(fields: EditorFields) -> dict[str, Any]:
    questions = [
        QuestionTemplate(
            **asked.texts("id", "text", "key"), options=lines_of(asked.text("options"))
        )
        for asked in fields["question"].entries()
    ]
    swap = [name for name in fields.texts("swap-1", "swap-2").values() if name]
    rotate = bool(fields.text("rotate_options"))
    return {"questions": questions, "swap": swap, "rotate_options": rotate}
