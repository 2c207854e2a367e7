from tests.blinding.world import LEAD
from tomlab.trails.simulations import start_experiment

ROUTES = {
    "trails": LEAD,
    "trails-experiment": LEAD,
    "trails-cancel": LEAD,
    "trails-resume": LEAD,
    "trails-delete": LEAD,
    "trails-replay": LEAD,
    "trails-file": LEAD,
    "api-trails": LEAD,
    "api-trails-experiment": LEAD,
    "api-trails-cancel": LEAD,
    "api-trails-resume": LEAD,
    "api-trails-replay": LEAD,
    "api-trails-file": LEAD,
}


def furnish(world):
    experiment, _ = start_experiment(study=world.study, preset="quick", changes={}, by=world.by)
    world.arguments.update(experiment=experiment.pk, file="summary.csv")
