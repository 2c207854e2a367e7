"""The forms for a connection and for a grid."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any

from django import forms

from runs.definitions.experiments import paper_settings
from runs.definitions.list_form import ListForm, offer_version_tags
from runs.definitions.outlines import summaries
from runs.llm.conditions import LONGEST_LABEL
from runs.llm.connections import MOST_AT_ONCE
from runs.llm.grids import HIGHEST_CAP, HIGHEST_SEED, MOST_CALLS, MOST_RUNS, GridPlan, Target
from runs.llm.providers import PROVIDERS
from runs.llm.settings import (
    ASKING,
    FORMS,
    INSTRUCTION_ROLES,
    SITTING,
    VERSIONS,
    CallSettings,
    Phrases,
    RunSettings,
    Sampling,
    default_phrases,
    schema_of,
    settings_among,
)
from runs.models import Connection, Run, Test
from runs.models.llm import DEFAULT_TIMEOUT
from runs.models.vocabulary import language_name
from tomlab.core.schemas import parse

_LONG_PHRASES = ("instruction", "persona", "example")
_PHRASE_HINTS = {
    "persona": "Such as “You are seven years old.” It goes first, as a system message. Optional.",
    "example": "Such as another story with its question and answer. Optional.",
    "suffix": "Such as “Answer:”. Optional.",
}
_SETTING_HINTS = {
    "seed": "Each further repetition gets the next.",
    "top_k": "For local models, and servers that take it.",
    "beams": "For local models.",
}


def _names(text: str) -> list[str]:
    return [name.strip() for name in re.split(r"[,;\n]", text) if name.strip()]


class ConnectionForm(forms.Form):
    preset = forms.ChoiceField(
        label="Kind of server", choices=[(name, p.title) for name, p in PROVIDERS.items()]
    )
    name = forms.CharField(max_length=100, help_text="What leads will see.")
    address = forms.CharField(
        required=False,
        max_length=500,
        help_text="It usually ends in /v1. For Azure, give the resource's endpoint.",
        widget=forms.TextInput(attrs={"inputmode": "url", "spellcheck": "false"}),
    )
    key = forms.CharField(
        label="API key",
        required=False,
        max_length=4000,
        help_text="Stored encrypted and never shown again. Local servers often need none.",
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )
    forget_key = forms.BooleanField(label="Remove the stored key", required=False)
    key_variable = forms.CharField(
        label="Environment variable",
        required=False,
        max_length=100,
        help_text="Where tomlab finds the key if none is stored.",
    )
    api_version = forms.CharField(
        label="API version",
        required=False,
        max_length=50,
        help_text="Leave it empty for Azure's v1 API.",
    )
    model_names = forms.CharField(
        label="Models",
        required=False,
        help_text="Separated by commas. Leads are offered these, and the test uses the first.",
    )
    concurrency = forms.IntegerField(
        label="Calls at once", min_value=1, max_value=MOST_AT_ONCE, initial=8
    )
    timeout = forms.IntegerField(
        label="Timeout in seconds", min_value=1, max_value=3600, initial=DEFAULT_TIMEOUT
    )

    def __init__(self, *args: Any, has_key: bool = False, **options: Any) -> None:
        super().__init__(*args, **options)
        if has_key:
            self.fields["key"].help_text = "A key is stored. Leave this empty to keep it."
        else:
            del self.fields["forget_key"]

    def arguments(self) -> dict[str, Any]:
        """For `save_connection`."""
        given = dict(self.cleaned_data)
        given["provider"] = given.pop("preset")
        preset = PROVIDERS[given["provider"]]
        is_forgotten = given.pop("forget_key", False)
        return given | {
            "kind": preset.kind,
            "address": given["address"] or preset.address,
            "key": given["key"] or ("" if is_forgotten else None),
            "model_names": _names(given["model_names"]),
        }


def setting_field(name: str, empty: str = "Unset", **options: Any) -> forms.Field:
    """With the label and the limits that `Sampling` gives it."""
    schema = schema_of(name)
    options = {"label": schema["title"], "required": False, **options}
    if "enum" in schema:
        choices = [("", empty), *((choice, choice) for choice in schema["enum"])]
        return forms.TypedChoiceField(choices=choices, empty_value=None, **options)
    field = forms.IntegerField if schema["type"] == "integer" else forms.FloatField
    return field(min_value=schema.get("minimum", 0), max_value=schema["maximum"], **options)


def cap_field(help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label="Cap on tokens",
        required=False,
        min_value=1,
        max_value=HIGHEST_CAP,
        help_text=help_text,
    )


class ModelsForm(forms.Form):
    """Which models to ask, and how they sample."""

    form = forms.ChoiceField(label="Kind of call", choices=FORMS.items(), initial="chat")
    token_cap = cap_field("For all of these runs together. They pause before they would pass it.")

    def __init__(self, data: Any = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.connections = list(Connection.objects.all())
        for name in Sampling.model_fields:
            self.fields[name] = setting_field(name, help_text=_SETTING_HINTS.get(name, ""))
        for connection in self.connections:
            self.fields[f"models_{connection.pk}"] = forms.CharField(
                label=f"Models on {connection}",
                required=False,
                widget=forms.TextInput(attrs={"autocomplete": "off", "spellcheck": "false"}),
            )

    def model_fields(self) -> Iterator[tuple[Connection, forms.BoundField]]:
        return ((c, self[f"models_{c.pk}"]) for c in self.connections)

    def targets(self) -> list[Target]:
        return [
            Target(model, connection)
            for connection, field in self.model_fields()
            for model in _names(self.cleaned_data[field.name])
        ]


def _phrase_field(name: str, code: str, codes: Sequence[str], **options: Any) -> forms.CharField:
    title = Phrases.model_fields[name].title
    return _Lines(
        label=f"{title} ({language_name(code)})" if len(codes) > 1 else title,
        required=False,
        max_length=20_000,
        widget=forms.Textarea(attrs={"rows": 3 if name in _LONG_PHRASES else 1, "lang": code}),
        **options,
    )


class _Lines(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Browsers send a typed line break as two characters."""
        return str(super().to_python(value)).replace("\r\n", "\n")


class ConditionForm(forms.Form):
    """A further condition. What is left empty is as in the first."""

    use_required_attribute = False
    _SETTINGS = ("temperature", "reasoning_effort", "asking")
    _PHRASES = ("persona", "instruction")

    label = forms.CharField(max_length=LONGEST_LABEL, required=False)
    asking = forms.ChoiceField(
        label="How to ask", required=False, choices=[("", "As above"), *ASKING.items()]
    )

    def __init__(self, data: Any = None, *, key: str, codes: Sequence[str]) -> None:
        super().__init__(data, prefix=f"condition-{key}")
        self.key, self.codes = key, codes
        self.fields["temperature"] = setting_field("temperature")
        self.fields["reasoning_effort"] = setting_field("reasoning_effort", empty="As above")
        for place, code in enumerate(codes):
            for name in self._PHRASES:
                self.fields[f"{name}_{place}"] = _phrase_field(name, code, codes)

    def phrase_fields(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for place, code in enumerate(self.codes):
            yield code, [self[f"{name}_{place}"] for name in self._PHRASES]

    def applied_to(self, plan: GridPlan) -> GridPlan:
        given = {
            name: value for name, value in self.cleaned_data.items() if value not in (None, "")
        }
        settings = {name: given[name] for name in self._SETTINGS if name in given}
        phrases = {
            code: {n: given[f"{n}_{place}"] for n in self._PHRASES if f"{n}_{place}" in given}
            for place, code in enumerate(self.codes)
        }
        return plan.varied(given.get("label", ""), settings, phrases)


class GridForm(ModelsForm):
    tests = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple, error_messages={"required": "Choose at least one."}
    )
    label = forms.CharField(
        label="Label of the condition above",
        max_length=LONGEST_LABEL,
        required=False,
        help_text="For tables and figures. Without one, it is named after its settings.",
    )
    shuffle = forms.BooleanField(label="Shuffle the stories for each repetition", required=False)
    order_seed = forms.IntegerField(
        label="Seed of the order",
        required=False,
        min_value=0,
        max_value=HIGHEST_SEED,
        help_text="Without one, it is drawn and recorded.",
    )
    languages = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    versions = forms.MultipleChoiceField(
        label="Prompt versions",
        choices=VERSIONS.items(),
        initial=["open"],
        widget=forms.CheckboxSelectMultiple,
    )
    repetitions = forms.IntegerField(
        min_value=1, max_value=MOST_CALLS, initial=1, help_text="Passes through the whole test."
    )
    asking = forms.ChoiceField(
        label="How to ask",
        choices=ASKING.items(),
        initial="alone",
        widget=forms.RadioSelect,
    )
    instruction_role = forms.ChoiceField(
        label="Where the instruction goes", choices=INSTRUCTION_ROLES.items(), initial="user"
    )
    option_probabilities = forms.BooleanField(
        label="Keep the probability of each option",
        required=False,
        help_text="For closed questions, where the server gives log-probabilities.",
    )

    def __init__(self, data: Any = None, *, tests: Sequence[Test], **options: Any) -> None:
        """`tests` are those on offer."""
        super().__init__(data, **options)
        self.offered = tests
        self.codes = list(dict.fromkeys(code for one in summaries(tests) for code in one.languages))
        names = [(code, language_name(code)) for code in self.codes]
        self.fields["tests"].choices = [(t.pk, t.name) for t in tests]  # type: ignore[attr-defined]
        self.fields["languages"].choices = names  # type: ignore[attr-defined]
        self.fields["languages"].initial = self.codes[:1]
        self.fields |= copy.deepcopy(ListForm.base_fields)
        offer_version_tags(self.fields["versions_by"], *tests)
        for place, code in enumerate(self.codes):
            texts = dict(default_phrases(code)) | self.initial.get("phrases", {}).get(code, {})
            for name, text in texts.items():
                self.fields[f"{name}_{place}"] = _phrase_field(
                    name, code, self.codes, initial=text, help_text=_PHRASE_HINTS.get(name, "")
                )
        # The page's script adds a condition under a key of its own, which prefixes its fields.
        keys = data.getlist("condition")[:MOST_RUNS] if data else []
        self.conditions = [ConditionForm(data, key=key, codes=self.codes) for key in keys]
        self.blank_condition = ConditionForm(key="__key__", codes=self.codes)

    def is_valid(self) -> bool:
        return all([super().is_valid(), *(one.is_valid() for one in self.conditions)])

    def phrase_fields(self) -> Iterator[tuple[str, str, list[forms.BoundField]]]:
        for place, code in enumerate(self.codes):
            fields = [self[f"{name}_{place}"] for name in Phrases.model_fields]
            yield code, language_name(code), fields

    def plans(self) -> list[GridPlan]:
        """Test by test, and within each condition by condition."""
        chosen = [test for test in self.offered if str(test.pk) in self.cleaned_data["tests"]]
        return [
            plan
            for first in map(self._plan, chosen)
            for plan in (first, *(one.applied_to(first) for one in self.conditions))
        ]

    def _plan(self, test: Test) -> GridPlan:
        given = self.cleaned_data
        lists = {name: given[name] for name in ListForm.base_fields}
        shuffle = given["shuffle"] and given["asking"] == SITTING  # or else its box is hidden
        return GridPlan(
            test=test,
            targets=self.targets(),
            languages=given["languages"],
            versions=given["versions"],
            repetitions=given["repetitions"],
            settings=settings_among(given | {"lists": lists, "shuffle": shuffle}),
            phrases={
                code: parse(Phrases, {n: given[f"{n}_{place}"] for n in Phrases.model_fields})
                for place, code in enumerate(self.codes)
            },
            token_cap=given["token_cap"],
            label=given["label"],
            order_seed=given["order_seed"],
        )


def initial_for(test: Test) -> dict[str, Any]:
    """An experiment's form begins with the paper's settings."""
    initial = {"tests": [test.pk], "languages": test.languages()[:1]}
    return initial | paper_settings(test.experiment) if test.experiment else initial


def initial_like(run: Run) -> dict[str, Any]:
    """A grid form filled in as an earlier run was."""
    settings, collection = RunSettings.model_validate(run.settings).model_dump(), run.collection
    return {name: settings[name] for name in (*CallSettings.model_fields, "phrases")} | {
        **settings["lists"],
        "tests": [run.test_id],
        f"models_{collection.connection_id}": settings["model"],
        "languages": list(settings["phrases"]),
        "versions": [settings["version"]],
        "repetitions": collection.repetitions,
        "token_cap": collection.grid.token_cap,
    }


class RepetitionsForm(forms.Form):
    repetitions = forms.IntegerField(label="Repetitions in all", min_value=1, max_value=MOST_CALLS)


class CapForm(forms.Form):
    token_cap = cap_field()
