"""An experiment as its page and the API describe it."""

from typing import Any, NamedTuple

from runs.variants.asking import repetitions_for
from runs.variants.expanding import option_orders, version_count
from runs.variants.forms import slots_in_order
from runs.variants.modifying import Fit, fits_of
from runs.variants.templates import Experiment, Modification


class Standing(NamedTuple):
    """Where a modification stands with the scenarios."""

    modification: Modification
    fits: list[Fit]

    def ids(self, *states: str) -> list[str]:
        return [fit.scenario.id for fit in self.fits if fit.state in states]

    @property
    def by_state(self) -> dict[str, list[str]]:
        states = ("by hand", "left out", "misfit")
        return {"asked": self.ids("edited", "by hand")} | {
            state.replace(" ", "_"): self.ids(state) for state in states
        }


def standings(experiment: Experiment) -> list[Standing]:
    return [Standing(one, fits_of(experiment, one)) for one in experiment.modifications]


def overview(experiment: Experiment) -> dict[str, Any]:
    """The context of variants/overview.html."""
    return {
        "experiment": experiment,
        "standings": standings(experiment),
        "scenarios": [(one, slots_in_order(one)) for one in experiment.scenarios],
        **sampling(experiment),
    }


def sampling(experiment: Experiment) -> dict[str, int]:
    versions, repetitions = version_count(experiment), repetitions_for(experiment)
    return {
        "orders": option_orders(experiment),
        "versions": versions,
        "repetitions": repetitions,
        "samples": versions * repetitions,
    }
