"""The simulation of Krebbers' thesis, in NumPy. It imports nothing from Django or from tomlab.

Names are loaded when first used, so that a web server can read the parameters without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from tomlab.trails.engine.parameters import ParameterError, Parameters, make_parameters

if TYPE_CHECKING:
    from tomlab.trails.engine.experiment import run_experiment
    from tomlab.trails.engine.replay import replay_game
    from tomlab.trails.engine.results import CheckpointError, Results, read_results
    from tomlab.trails.engine.summary import summarise

__all__ = [
    "CheckpointError",
    "ParameterError",
    "Parameters",
    "Results",
    "make_parameters",
    "read_results",
    "replay_game",
    "run_experiment",
    "summarise",
]
_HOMES = {
    "CheckpointError": "results",
    "Results": "results",
    "read_results": "results",
    "replay_game": "replay",
    "run_experiment": "experiment",
    "summarise": "summary",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
