import uuid

from django.utils import timezone

from tomlab.core.queries import instances_in, written_once
from tomlab.labs.models import Membership, Study


def test_sql_that_is_written_once_gives_the_same_instances_as_the_orm(study, lead):
    key = uuid.uuid4()
    Study.objects.update(import_key=key, archived_at=timezone.now())
    Membership.objects.update(languages=["de"])
    members = Membership.objects.select_related("study")
    rows = written_once(
        lambda user, slug, *keys: members.filter(
            user=user, study__slug=slug, study__import_key__in=keys
        )
    )
    assert not rows(lead.pk, study.slug, uuid.uuid4(), uuid.uuid4())
    assert not rows(lead.pk, "another", key)
    (row,) = rows(lead.pk, study.slug, uuid.uuid4(), key)
    expected = members.get(user=lead)
    for one, other in zip(
        instances_in(row, Membership, Study), [expected, expected.study], strict=True
    ):
        for field in other._meta.concrete_fields:
            assert repr(getattr(one, field.attname)) == repr(getattr(other, field.attname))
