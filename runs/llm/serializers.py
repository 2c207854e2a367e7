"""The shapes of the API for connections and collecting."""

from typing import Any

from rest_framework import serializers

from runs.llm import configuring
from runs.llm.models import Call, Connection
from runs.llm.phrases import Phrases
from tomlab.jobs.models import Job


class ConnectionSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=100)
    kind = serializers.ChoiceField(Connection.Kind.choices, default="compatible")
    address = serializers.CharField(max_length=500, allow_blank=True, default="")
    key = serializers.CharField(
        max_length=4000,
        write_only=True,
        required=False,
        allow_blank=True,
        help_text="Left out, a stored key is kept; empty, it is removed.",
    )
    has_stored_key = serializers.BooleanField(read_only=True)
    key_variable = serializers.CharField(max_length=100, allow_blank=True, default="")
    api_version = serializers.CharField(max_length=50, allow_blank=True, default="")
    model_names = serializers.ListField(child=serializers.CharField(max_length=200), default=list)
    concurrency = serializers.IntegerField(default=8)
    timeout = serializers.FloatField(default=60)


class OfferedConnectionSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.CharField()
    model_names = serializers.ListField(child=serializers.CharField())


class ConnectionCheckSerializer(serializers.Serializer):
    model = serializers.CharField(max_length=200, allow_blank=True, default="")
    seconds = serializers.FloatField(read_only=True)
    model_names = serializers.ListField(child=serializers.CharField(), read_only=True)


class TargetSerializer(serializers.Serializer):
    connection = serializers.CharField(help_text="The connection's name.")
    model = serializers.CharField(max_length=200)


class PhrasesSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            name: serializers.CharField(
                required=False, allow_blank=True, trim_whitespace=False, help_text=field.title
            )
            for name, field in Phrases.model_fields.items()
        }


class GridSerializer(serializers.Serializer):
    request_key = serializers.UUIDField(
        required=False, help_text="Sent again with the same key, a grid starts nothing new."
    )
    test = serializers.IntegerField(max_value=2**62)
    models = TargetSerializer(many=True)
    languages = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Default: the test's first."
    )
    prompt_versions = serializers.ListField(
        child=serializers.ChoiceField(list(configuring.VERSIONS)), default=["open"]
    )
    repetitions = serializers.IntegerField(default=1)
    token_cap = serializers.IntegerField(allow_null=True, default=None)
    phrases = serializers.DictField(
        child=PhrasesSerializer(), default=dict, help_text="By language; what differs from default."
    )
    asking = serializers.ChoiceField(list(configuring.ASKING), required=False)
    form = serializers.ChoiceField(list(configuring.FORMS), required=False)
    instruction_role = serializers.ChoiceField(list(configuring.INSTRUCTION_ROLES), required=False)
    temperature = serializers.FloatField(allow_null=True, required=False)
    top_p = serializers.FloatField(allow_null=True, required=False)
    max_tokens = serializers.IntegerField(allow_null=True, required=False)
    seed = serializers.IntegerField(allow_null=True, required=False)
    reasoning_effort = serializers.ChoiceField(configuring.EFFORTS, allow_null=True, required=False)
    top_k = serializers.IntegerField(allow_null=True, required=False)
    beams = serializers.IntegerField(allow_null=True, required=False)
    option_probabilities = serializers.BooleanField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A misspelt setting must not be dropped in silence.
        if unknown := sorted(set(self.initial_data) - set(self.fields)):
            raise serializers.ValidationError(dict.fromkeys(unknown, "There is no such setting."))
        return attrs


class GridEstimateSerializer(serializers.Serializer):
    runs = serializers.IntegerField()
    calls = serializers.IntegerField()
    responses = serializers.IntegerField()
    prompt_tokens = serializers.IntegerField()
    reply_tokens = serializers.IntegerField()
    warnings = serializers.ListField(child=serializers.CharField())


class StartedGridSerializer(serializers.Serializer):
    runs = serializers.ListField(child=serializers.IntegerField())
    warnings = serializers.ListField(child=serializers.CharField(), required=False)


class CollectionProgressSerializer(serializers.Serializer):
    state = serializers.CharField(help_text=f"One of {', '.join(Job.State.values)}.")
    message = serializers.CharField(help_text="Why it paused or failed.")
    done = serializers.IntegerField()
    total = serializers.IntegerField()
    statuses = serializers.DictField(child=serializers.IntegerField())
    repetitions = serializers.IntegerField()
    rate = serializers.FloatField(allow_null=True, help_text="Responses a second.")
    seconds_left = serializers.FloatField(allow_null=True)
    tokens = serializers.IntegerField()
    tokens_are_estimated = serializers.BooleanField()
    token_cap = serializers.IntegerField(allow_null=True)
    failed_attempts = serializers.IntegerField()
    failures = serializers.DictField(child=serializers.IntegerField())
    unsplit = serializers.IntegerField()
    served_models = serializers.ListField(child=serializers.CharField())
    has_changed_address = serializers.BooleanField(help_text="Answers came from several.")


class SteeringSerializer(serializers.Serializer):
    action = serializers.ChoiceField(["pause", "resume", "cancel", "retry"], required=False)
    repetitions = serializers.IntegerField(required=False, help_text="The new number in all.")
    token_cap = serializers.IntegerField(required=False, allow_null=True)


class CallSerializer(serializers.ModelSerializer):
    sitting = serializers.CharField(source="sitting.label")
    language = serializers.CharField(source="sitting.language")

    class Meta:
        model = Call
        exclude = ["wording"]
