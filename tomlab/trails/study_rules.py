"""How experiments fare when a study is moved or deleted: see `tomlab.backups.rules`.

Checkpoints stay behind. The settings fix the result, so an unfinished experiment starts afresh.
"""

from tomlab.backups.rules import RULES, carry
from tomlab.labs.audit import Actor
from tomlab.labs.models import Study
from tomlab.trails.engine.parameters import Parameters
from tomlab.trails.models import Experiment, Recording, discard_checkpoints


def _discard_checkpoints(study: Study, by: Actor) -> None:
    for experiment in study.trails_experiments.defer("summary"):
        discard_checkpoints(experiment)


carry(Experiment, "settings", "summary", arriving=lambda row, ids: Parameters(**row["settings"]))
carry(Recording, "data")

RULES.before_deleting.append(_discard_checkpoints)
