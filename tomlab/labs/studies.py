"""Making studies, and changing who is in them."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from tomlab.errors import InputError
from tomlab.labs.audit import Actor, record
from tomlab.labs.models import Link, Membership, Study, User

_LONGEST_NAME = 200


@transaction.atomic
def create_study(*, name: str, description: str = "", by: Actor) -> Study:
    """Make a study. Its maker leads it and may rate in it."""
    name = checked_name(name)
    study = Study.objects.create(name=name, slug=free_slug(name), description=description)
    if by.user:
        Membership.objects.create(study=study, user=by.user, is_lead=True, is_rater=True)
    record(by, "created the study", study)
    return study


def free_slug(name: str) -> str:
    stem = slugify(name)[:90] or "study"
    taken = set(Study.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    candidates = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)


@transaction.atomic
def edit_study(study: Study, *, name: str, description: str, by: Actor) -> None:
    """Rename a study. Its address stays, so that links to it keep working."""
    study.name, study.description = checked_name(name), description
    study.save(update_fields=["name", "description"])
    record(by, "edited the study's name or description", study)


def checked_name(name: str) -> str:
    if not 0 < len(name.strip()) <= _LONGEST_NAME:
        raise InputError(f"A study needs a name of 1 to {_LONGEST_NAME} characters.")
    return name.strip()


def find_study(name: str) -> Study:
    """The study that a command names, by its slug or its name."""
    if study := find_study_or_none(name):
        return study
    known = ", ".join(Study.objects.values_list("slug", flat=True))
    hint = f"The studies are: {known}." if known else "`tomlab import-test` makes one."
    raise InputError(f'There is no study "{name}". {hint}')


def find_study_or_none(name: str) -> Study | None:
    if study := Study.objects.filter(slug=name).first():
        return study
    namesakes = list(Study.objects.filter(name__iexact=name.strip()))
    if len(namesakes) > 1:
        slugs = ", ".join(study.slug for study in namesakes)
        raise InputError(f'Several studies are called "{name}". Name one of: {slugs}.')
    return namesakes[0] if namesakes else None


@transaction.atomic
def set_roles(study: Study, user: User, *, lead: bool, rater: bool, by: Actor) -> Membership:
    """Add a user to a study, or change their roles in it."""
    if not (lead or rater):
        raise InputError("A member is a lead, a rater or both. To take both away, remove them.")
    if not lead:
        _step_down(study, user)
    membership, is_new = Membership.objects.update_or_create(
        study=study, user=user, defaults={"is_lead": lead, "is_rater": rater, "left_at": None}
    )
    action = "joined the study" if is_new and by.user == user else "set a member's roles"
    record(by, action, study, user=user.pk, roles=membership.roles)
    return membership


@transaction.atomic
def set_languages(member: Membership, languages: list[str], *, by: Actor) -> None:
    """Say which languages a rater reads. An empty list stands for any."""
    if (languages := sorted(set(languages))) != member.languages:
        member.languages = languages
        member.save(update_fields=["languages"])
        details = {"user": member.user_id, "languages": languages}
        record(by, "set a rater's languages", member.study, **details)


@transaction.atomic
def remove_member(study: Study, user: User, *, by: Actor) -> None:
    """End a user's access. Their ratings stay."""
    _step_down(study, user)
    if Membership.objects.current().filter(study=study, user=user).update(left_at=timezone.now()):
        record(by, "removed a member", study, user=user.pk)


def _usable_leads() -> QuerySet[Membership]:
    return Membership.objects.current().filter(is_lead=True, user__is_active=True)


def _step_down(study: Study, user: User) -> None:
    leads = _usable_leads().filter(study=study).order_by("pk").select_for_update(no_key=True)
    if list(leads.values_list("user", flat=True)) == [user.pk]:
        raise InputError("A study needs a lead with an open account. Make someone else one first.")
    # An invitation of their own would let a former lead back in.
    Link.objects.filter(study=study, created_by=user, spent_at=None).delete()


def studies_without_lead() -> list[Study]:
    return list(Study.objects.exclude(pk__in=_usable_leads().values("study")))


@transaction.atomic
def take_up_study(slug: str, *, by: Actor) -> Study:
    """Make a site administrator the lead of a study that has none."""
    study = next((study for study in studies_without_lead() if study.slug == slug), None)
    if study is None or by.user is None or not by.is_admin:
        raise InputError(
            "Only a site administrator can take up a study, and only one with no lead."
        )
    set_roles(study, by.user, lead=True, rater=True, by=by)
    return study
