"""Agreement and inference on plain sequences. The names in `__all__` are public; modules are not.

NumPy and SciPy are imported inside the functions that use them, so that the server starts quickly.
"""

from tomlab.stats.agreement import (
    Kappa,
    bootstrap_kappa,
    cohen_kappa,
    count_table,
    fleiss_kappa,
    gwet_ac1,
    icc_2_1,
    krippendorff_alpha,
    pabak,
)
from tomlab.stats.comparisons import Comparison, Observation, compare
from tomlab.stats.descriptives import Undefined
from tomlab.stats.mixed_model import MixedModel, fit_mixed_model
from tomlab.stats.sentences import comparison_sentences

__all__ = [
    "Comparison",
    "Kappa",
    "MixedModel",
    "Observation",
    "Undefined",
    "bootstrap_kappa",
    "cohen_kappa",
    "compare",
    "comparison_sentences",
    "count_table",
    "fit_mixed_model",
    "fleiss_kappa",
    "gwet_ac1",
    "icc_2_1",
    "krippendorff_alpha",
    "pabak",
]
