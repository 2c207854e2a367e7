"""Agreement and inference on plain sequences. The names in `__all__` are public; modules are not.

Each name is loaded when first used, so that a page which needs only kappa loads nothing else.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    **dict.fromkeys(["Kappa", "cohen_kappa", "count_table", "gwet_ac1", "pabak"], "agreement"),
    "bootstrap_kappa": "bootstrap",
    **dict.fromkeys(["fleiss_kappa", "icc_2_1", "krippendorff_alpha"], "reliability"),
    **dict.fromkeys(["Comparison", "Observation", "compare"], "comparing"),
    "comparison_sentences": "sentences",
    **dict.fromkeys(["MixedModel", "fit_mixed_model"], "mixed_model"),
    "Undefined": "undefined",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
