from django.http import Http404
from django.shortcuts import get_object_or_404

from runs.definitions.models import Test
from runs.variants.templates import Experiment
from tomlab.labs.models import Study


def experiment_in(study: Study, test: int) -> tuple[Test, Experiment]:
    found = get_object_or_404(study.tests, pk=test)
    if found.experiment is None:
        raise Http404("This test is not an experiment with templates.")
    return found, found.experiment
