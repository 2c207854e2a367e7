"""How many samples an experiment needs, by simulation."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

from pydantic import Field

from runs.models.experiments import Experiment
from tomlab.core.schemas import Body
from tomlab.errors import InputError

if TYPE_CHECKING:
    from numpy.random import Generator

SIMULATIONS = 2000
_SAMPLES = (1, 2, 4, 6, 8, 12, 16, 20, 24, 32, 40, 60, 80, 100, 150, 200)
_SEED = 1


class Assumptions(Body):
    scenarios: int = Field(ge=2, le=200)
    baseline: float = Field(default=20, ge=1, le=99, description="Percent right in the reference.")
    modified: float = Field(default=30, ge=1, le=99, description="Percent right when modified.")
    scenario_sd: float = Field(default=1, ge=0, le=5, description="Between scenarios, in log-odds.")
    power: float = Field(default=80, ge=50, le=99, description="The power wanted, in percent.")
    comparisons: int = Field(default=1, ge=1, le=50, description="Each is tested at .05 over this.")


@dataclass(frozen=True)
class Power:
    samples: int  # of each scenario under each modification
    repetitions: int
    power: float


@dataclass(frozen=True)
class Suggestion:
    curve: list[Power]
    enough: Power | None  # the fewest samples with the power wanted


def default_assumptions(experiment: Experiment) -> Assumptions:
    return Assumptions(scenarios=min(max(len(experiment.scenarios), 2), 200))


def suggest_samples(assumed: Assumptions, versions: int) -> Suggestion:
    """Only whole repetitions are tried, since each asks all of a scenario's `versions` once."""
    import numpy as np

    if assumed.baseline == assumed.modified:
        raise InputError("Give two different accuracies: there is no effect to find in equal ones.")
    chance, curve = np.random.default_rng(_SEED), []
    critical = NormalDist().inv_cdf(1 - 0.025 / assumed.comparisons)
    for repetitions in sorted({math.ceil(samples / versions) for samples in _SAMPLES}):
        samples = repetitions * versions
        z = z_values(*simulate(assumed, samples, SIMULATIONS, chance), samples)
        found = z > critical if assumed.modified > assumed.baseline else z < -critical
        curve.append(Power(samples, repetitions, float(found.mean())))
        if curve[-1].power > 0.995:
            break
    return Suggestion(curve, next((p for p in curve if 100 * p.power >= assumed.power), None))


def simulate(
    assumed: Assumptions, samples: int, studies: int, chance: "Generator"
) -> tuple[Any, Any]:
    """Right answers in the reference and under the modification, by study and scenario."""
    from scipy.special import expit

    ease = chance.normal(0, assumed.scenario_sd, (studies, assumed.scenarios))
    reference, modified = (
        chance.binomial(samples, expit(ease + _log_odds(percent / 100, assumed.scenario_sd)))
        for percent in (assumed.baseline, assumed.modified)
    )
    return reference, modified


def z_values(reference: Any, modified: Any, samples: int) -> Any:
    """Cochran, Mantel and Haenszel's, for each study.

    Like the mixed model it compares within scenarios, but thousands take milliseconds.
    """
    import numpy as np

    right, total = reference + modified, 2 * samples
    variance = (right * (total - right) / (4 * (total - 1))).sum(axis=1)
    return (modified - reference).sum(axis=1) / 2 / np.sqrt(np.maximum(variance, 1e-12))


def _log_odds(accuracy: float, sd: float) -> float:
    """Of the typical scenario, such that the mean over scenarios is `accuracy`."""
    from numpy.polynomial.hermite_e import hermegauss
    from scipy.optimize import brentq
    from scipy.special import expit

    nodes, weights = hermegauss(80)
    return float(
        brentq(lambda b: expit(b + sd * nodes) @ weights / weights.sum() - accuracy, -40, 40)
    )
