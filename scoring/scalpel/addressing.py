"""What a request's address asks of an experiment's results. Pages and the API share this."""

from django.http import HttpRequest

from scoring.results.addressing import dataset_of
from scoring.results.analysis.grouping import split_of
from scoring.results.dataset import Dataset
from scoring.results.editions import Scope
from scoring.scalpel.analysing import Analysis, analyse


def asked_analysis(request: HttpRequest, scope: Scope, dataset: Dataset | None = None) -> Analysis:
    """Checks sight, unless it is given the dataset."""
    split = split_of(dataset or dataset_of(request, scope), by=request.GET.getlist("by"))
    return analyse(split, request.GET.get("question", ""), request.GET.get("reference", ""))
