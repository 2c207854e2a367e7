"""Published results to set beside a test's own."""

from dataclasses import asdict
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet

from runs.definitions.schemes import MAIN_SCALE
from runs.models import Question, Test
from scoring.results.dataset import Norm
from scoring.results.models import Instrument, OwnNorm
from scoring.results.totalling import scales_of
from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.together import rows_per


class Published(NamedTuple):
    title: str
    norms: tuple[Norm, ...]


_ATHERTON, _LAWSON = "Atherton & Cross, 2019", "Lawson et al., 2004"
_VETTER, _BARON_COHEN = "Vetter et al., 2013", "Baron-Cohen et al., 1999"

# As Holl-Etten et al. and Shapira et al. quote them.
INSTRUMENTS = {
    "faux-pas-adult": Published(
        "Faux Pas Test, adult version",
        (
            Norm(MAIN_SCALE, "Neurotypical adults", _ATHERTON, 95, n=59),
            Norm(MAIN_SCALE, "Adults with subclinical autistic traits", _ATHERTON, 89, n=59),
        ),
    ),
    "faux-pas-child": Published(
        "Faux Pas Test, child version",
        (Norm(MAIN_SCALE, "Children aged 9 to 11", _BARON_COHEN, 82, sd=15.6),),
    ),
    "social-stories": Published(
        "Social Stories Questionnaire",
        (
            Norm(MAIN_SCALE, "Women", _LAWSON, 70, n=45),
            Norm(MAIN_SCALE, "Men", _LAWSON, 60, n=44),
            Norm(MAIN_SCALE, "Men with Asperger syndrome", _LAWSON, 50, n=18),
        ),
    ),
    "story-comprehension": Published(
        "Story Comprehension Test",
        (
            Norm(MAIN_SCALE, "Adults", _VETTER, 64, n=60),
            Norm(MAIN_SCALE, "Adolescents", _VETTER, 50, n=60),
            Norm("uncertainty", "People (approximate)", _VETTER, 6),
        ),
    ),
}


def instrument_of(test: Test) -> str:
    return next((instrument.name for instrument in _instruments(test)), "")


@rows_per("test")
def _instruments() -> QuerySet[Instrument]:
    return Instrument.objects.all()


@rows_per("test")
def _own_norms() -> QuerySet[OwnNorm]:
    return OwnNorm.objects.all()


def norms_of(test: Test) -> list[Norm]:
    published = INSTRUMENTS.get(instrument_of(test))
    own = (Norm(n.scale, n.group, n.citation, n.percent, n.n, n.sd) for n in _own_norms(test))
    return [*(published.norms if published else ()), *own]


def scale_labels(test: Test) -> dict[str, str]:
    questions = Question.objects.filter(story__test=test).select_related("story")
    return {s.name: s.label for s in scales_of(test.scheme, (q.all_tags for q in questions))}


@transaction.atomic
def name_instrument(test: Test, name: str, *, by: Actor) -> None:
    """Say which published instrument a test is, or with "" that it is none."""
    if name and name not in INSTRUMENTS:
        raise InputError(f'There is no instrument "{name}". Choose: {", ".join(INSTRUMENTS)}.')
    if name == instrument_of(test):
        return
    Instrument.objects.filter(test=test).delete()
    if name:
        Instrument.objects.create(test=test, name=name)
    record(by, "named a test's instrument", test.study, test=test.pk, instrument=name or "none")


@transaction.atomic
def add_norm(test: Test, norm: Norm, *, by: Actor) -> OwnNorm:
    """One with the same scale, group and citation is corrected."""
    if norm.scale not in (scales := scale_labels(test)):
        raise InputError(f'Scale: "{norm.scale}" is none of {", ".join(scales)}.')
    if not (0 <= norm.percent <= 100 and (norm.sd is None or 0 <= norm.sd <= 100)):
        raise InputError("Give the mean and SD in percent of the maximum, from 0 to 100.")
    fields = asdict(norm)
    which = {name: fields.pop(name) for name in ("scale", "group", "citation")}
    stored, _ = test.norms.update_or_create(**which, defaults=fields)
    record(by, "added a norm", test.study, test=test.pk, norm=stored.pk)
    return stored


@transaction.atomic
def remove_norm(norm: OwnNorm, *, by: Actor) -> None:
    record(by, "removed a norm", norm.test.study, test=norm.test_id, norm=norm.pk)
    norm.delete()
