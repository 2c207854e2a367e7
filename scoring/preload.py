"""What `tomlab serve` computes before it opens, so that no first page has to."""

from importlib import import_module

from runs.models.schemes import MAIN_SCALE
from scoring.agreement.breakdowns import breakdowns
from scoring.agreement.kappa import agreements_of
from scoring.agreement.pairs import rater_names
from scoring.agreement.totals import icc_of_totals
from scoring.results.dataset import gather
from scoring.results.snapshots import thaw
from scoring.scores.finals import Finals
from tomlab.labs.models import Study


def preload_results(study: Study) -> None:
    if not (tests := list(study.tests.filter(runs__isnull=False).distinct())):
        return
    for library in ("scipy.stats", "matplotlib.figure", "matplotlib.backends.backend_svg"):
        import_module(library)
    names = rater_names(study.pk)
    for test, agreements in agreements_of(tests, None).items():
        for agreement in agreements:
            breakdowns(test, agreement, names)
        dataset = gather(test)
        for sitting in dataset.sittings:
            dataset.parts(sitting, dataset.scale(MAIN_SCALE))
        icc_of_totals(test)
        Finals(test)


def preload_frozen(study: Study) -> None:
    if latest := study.snapshots.order_by("pk").last():
        thaw(latest)
