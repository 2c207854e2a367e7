"""What `tomlab serve` computes before it opens, so that no first page has to."""

from contextlib import suppress
from importlib import import_module
from pathlib import Path

from django.template import engines
from django.template.loader import get_template

from scoring.adjudication.cases import referred_in
from scoring.agreement.breakdowns import breakdowns
from scoring.agreement.drift import courses, notices, threshold_of
from scoring.agreement.kappa import agreements_of
from scoring.agreement.pairs import rater_names
from scoring.agreement.totals import icc_of_totals
from scoring.blinding.leads import blind_among
from scoring.machine_help.audits import trials_of
from scoring.rating.progress import card_counts, rater_progress
from scoring.results.analyses.catalogue import conclude
from scoring.results.dataset import gather
from scoring.results.designs import Design
from scoring.results.groups import by_story, by_tag, split_of, tags_of
from scoring.results.snapshots import thaw
from scoring.scores.finals import Finals
from tomlab.errors import InputError
from tomlab.labs.models import Study, User

_TEMPLATES = "*.html", "parts/*.html", "agreement/*.html", "results/*.html"
_MOST_FITTED = 300  # stories times groups; a larger mixed model can take a minute


def preload_results(study: Study) -> None:
    if not (tests := list(study.tests.filter(runs__isnull=False).distinct())):
        return
    for library in ("scipy.stats", "matplotlib.figure", "matplotlib.backends.backend_svg"):
        import_module(library)
    (folder,) = engines["django"].dirs
    for name in (path.relative_to(folder) for f in _TEMPLATES for path in Path(folder).glob(f)):
        get_template(name.as_posix())
    names = rater_names(study.pk)
    card_counts(study)
    rater_progress(study)
    referred_in(study.pk)
    blind_among(User(pk=0), tests)
    for test, agreements in agreements_of(tests, None).items():
        for agreement in agreements:
            breakdowns(test, agreement, names)
            notices(agreement, courses(agreement, names), threshold_of(study))
            _ = agreement.kappa_by_response, agreement.gwet_ac1, agreement.pabak, agreement.weighted
        split = split_of(gather(test))
        cells = sum(map(len, by_story(split).values()))
        for tag in tags_of(split):
            by_tag(split, tag)
        if cells <= _MOST_FITTED:
            with suppress(InputError):
                conclude([split.dataset], Design(analysis="generality"))
        icc_of_totals(test)
        trials_of(test)
        Finals(test)


def preload_frozen(study: Study) -> None:
    if latest := study.snapshots.order_by("pk").last():
        thaw(latest)
