from django import forms

from runs.llm.forms import cap_field, setting_field
from runs.llm.grids import MOST_CALLS
from runs.models import Connection
from scoring.machine_raters.raters import MachineRaterSettings
from tomlab.core.schemas import parse


class MachineRaterForm(forms.Form):
    connection = forms.ModelChoiceField(Connection.objects.all(), empty_label=None)
    model = forms.CharField(
        max_length=200,
        help_text="Its name, as that connection knows it. A model may favour its own answers.",
        widget=forms.TextInput({"list": "model-names", "autocomplete": "off"}),
    )
    most_cards = forms.IntegerField(
        label="At most this many cards",
        required=False,
        min_value=1,
        max_value=MOST_CALLS,
        help_text="A random sample, at one call a card. Leave it empty for all.",
    )
    only_scored = forms.BooleanField(
        label="Only cards that people have scored",
        required=False,
        help_text="The model’s kappa rests on these alone.",
    )
    with_answers = forms.BooleanField(
        label="Send people’s own words too",
        required=False,
        help_text="Only if their consent covers it. A Hugging Face model on this machine gets "
        "them anyway.",
    )
    temperature = setting_field(
        "temperature",
        initial=0,
        help_text="0 gives the steadiest ratings. Leave it empty for a model that takes none.",
    )
    max_tokens = setting_field(
        "max_tokens",
        label="Token limit for a reply",
        help_text="A reply that is cut off gives no rating. Leave it empty for the server’s own.",
    )
    token_cap = cap_field("For all its calls together. It pauses before it would pass this.")

    def settings(self) -> MachineRaterSettings:
        return parse(
            MachineRaterSettings,
            {n: self.cleaned_data[n] for n in MachineRaterSettings.model_fields},
        )
