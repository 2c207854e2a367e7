"""What all pages of one test's results share: the tabs, and what their links carry along."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpRequest

from scoring.results.addressing import asked_split, dataset_of
from scoring.results.analysis.caveats import caveats
from scoring.results.analysis.grouping import Split, split_of
from scoring.results.editions import Scope
from scoring.results.forms import SplitForm
from tomlab.errors import InputError

_TABS = {
    "test-results": "Summary",
    "item-results": "Stories and questions",
    "result-figures": "Figures",
    "compare-results": "Compare",
    "publish-test": "Report and data",
}


def frame(scope: Scope, split: Split | None = None) -> dict[str, Any]:
    frozen = {"frozen": scope.frozen.pk} if scope.frozen else {}
    is_experiment = scope.test and scope.test.experiment_definition
    context: dict[str, Any] = {
        "study": scope.study,
        "test": scope.test,
        "frozen": scope.frozen,
        "is_deleted": scope.test and scope.test._state.adding,  # only a stand-in is left
        "tabs": {"experiment-results": "Modifications"} | _TABS if is_experiment else _TABS,
        "and_frozen": f"&{urlencode(frozen)}" if frozen else "",
        "query": split.query(None, **frozen) if split else urlencode(frozen),
    }
    if split:
        context |= {"split": split, "choice": SplitForm(split), "caveats": caveats(split)}
        if not scope.frozen:
            context["unstated"] = {s.source: s.run for s in split.dataset.sittings if not s.kind}
    return context


def shown_split(request: HttpRequest, scope: Scope) -> Split:
    """An old link may name a scale that is gone: it gets the default, and a message."""
    dataset = dataset_of(request, scope)
    try:
        return asked_split(request, dataset)
    except InputError as error:
        messages.error(request, str(error))
        return split_of(dataset)
