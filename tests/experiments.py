"""Small SCALPEL experiments for tests."""

from runs.experiments.revisions import create_experiment
from runs.models import Response, Run, Sitting, Source
from runs.models.experiments import Experiment
from tomlab.labs.audit import COMMAND

PLAIN = {"name": "plain", "find": "transparent", "text": "clear"}
LOOKS = {"name": "looks", "edit": "insert after", "find": "reads it.", "text": "[Who] looks."}


def experiment(scenarios=2, modifications=(PLAIN,), **changes):
    """Scenario S1 has "nuts 1" inside and "tea 1" on the label, and so on."""
    return Experiment.model_validate(
        {
            "swap": ["contents", "label"],
            "questions": [
                {
                    "id": "1",
                    "text": "[Who] expects ____",
                    "options": ["[contents]", "[label]"],
                    "key": "[contents]",
                }
            ],
            "modifications": modifications,
            "scenarios": [
                {
                    "id": f"S{n}",
                    "text": "A transparent jar holds [contents]. Its label says [label]. "
                    "[Who] reads it.",
                    "slots": {"contents": f"nuts {n}", "label": f"tea {n}", "who": "she"},
                }
                for n in range(1, scenarios + 1)
            ],
            **changes,
        }
    )


def small_experiment(study, *arguments, **changes):
    made = experiment(*arguments, **changes)
    return create_experiment(study=study, name="Jars", experiment=made, by=COMMAND)


def answered(test, source, answer, repetitions=1):
    """`answer` gets a wording and the repetition, and returns a text, or None for a failure."""
    origin, _ = Source.objects.get_or_create(study=test.study, label=source, kind="model")
    run = Run.objects.create(test=test, source=origin, method=Run.Method.UPLOAD)
    wordings = list(test.current_wordings())
    for repetition in range(1, repetitions + 1):
        sitting = Sitting.objects.create(run=run, label=repetition, language="en", state="ended")
        texts = [answer(wording, repetition) for wording in wordings]
        Response.objects.bulk_create(
            Response(sitting=sitting, wording=w, text=t or "", status="answered" if t else "failed")
            for w, t in zip(wordings, texts, strict=True)
        )
    return run
