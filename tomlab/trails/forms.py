"""The form that starts an experiment. The engine's own checks judge every value."""

import re
from typing import Any

from django import forms

from tomlab.trails.engine.parameters import (
    DEFAULTS,
    PRESETS,
    SETTINGS,
    ParameterError,
    make_parameters,
)
from tomlab.trails.summaries import setting_text

_PRESETS = {
    "quick": "Quick: a small trial on one board, in under a minute",
    "paper": "Paper: the whole protocol on three boards, in a little over an hour on one core",
}
_BOARDS_HELP = (
    "One on each line: 1, 2 or 3 for a board of the paper, “random”, or five rows of the letters "
    "w, b, g and p (white, black, grey, purple), such as wgbgp/ggbww/bwwbw/pbwpb/wbbwg."
)
_PICTURE = re.compile(r"(?im)(?:^[ \t]*(?:[wbgp][ \t]*){5}$\n?){5}")


class ExperimentForm(forms.Form):
    preset = forms.ChoiceField(
        label="Size", choices=_PRESETS.items(), initial="quick", widget=forms.RadioSelect
    )
    name = forms.CharField(
        label="Name",
        help_text="Optional; to tell experiments apart.",
        max_length=200,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields.update({name: _field(name) for name in SETTINGS})

    def groups(self) -> list[tuple[str, list[forms.BoundField], bool]]:
        """Each group's title and fields, and whether one of them has an error."""
        grouped: dict[str, list[forms.BoundField]] = {}
        for name, setting in SETTINGS.items():
            if name != "seed":
                grouped.setdefault(setting.group, []).append(self[name])
        return [(title, fields, any(f.errors for f in fields)) for title, fields in grouped.items()]

    def changes(self) -> dict[str, object]:
        """An empty field keeps the preset's value."""
        given = {name: self.cleaned_data.get(name, "") for name in SETTINGS}
        return {name: value for name, value in given.items() if value != ""}

    def clean_boards(self) -> str:
        """Five lines of five letters are one board, drawn as it looks."""
        text = "\n".join(self.cleaned_data["boards"].splitlines())
        text = _PICTURE.sub(lambda rows: "/".join(rows[0].splitlines()) + "\n", text)
        return ",".join(text.splitlines())

    def clean(self) -> None:
        try:
            make_parameters(self.cleaned_data.get("preset", "quick"), self.changes())
        except ParameterError as error:
            for name, problem in error.problems.items():
                self.add_error(name, problem)
            self.add_error(None, "Nothing was started. Fix the settings that are marked below.")


def _field(name: str) -> forms.Field:
    setting, default = SETTINGS[name], DEFAULTS[name]
    common: dict[str, Any] = {"label": setting.label, "help_text": setting.help, "required": False}
    if isinstance(default, bool):
        return forms.BooleanField(initial=default, **common)
    if setting.choices and isinstance(default, tuple):
        boxes = forms.CheckboxSelectMultiple
        return forms.MultipleChoiceField(
            choices=setting.choices.items(), initial=default, widget=boxes, **common
        )
    if setting.choices:
        return forms.ChoiceField(choices=setting.choices.items(), initial=default, **common)
    attributes = {"placeholder": _preset_values(name), "spellcheck": "false"}
    if name == "boards":
        common["help_text"] = _BOARDS_HELP
        return forms.CharField(widget=forms.Textarea({**attributes, "rows": 3}), **common)
    return forms.CharField(widget=forms.TextInput(attributes), **common)


def _preset_values(name: str) -> str:
    values = {
        p: setting_text(name, changes.get(name, DEFAULTS[name])) for p, changes in PRESETS.items()
    }
    if len(set(values.values())) == 1:
        return values["paper"]
    return " · ".join(f"{preset}: {value}" for preset, value in values.items())
