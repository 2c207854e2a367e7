import uuid

from tomlab.core.prepared import prepared
from tomlab.jobs.models import Job


def test_a_query_is_built_once_and_gives_fresh_rows_for_each_set_of_ids(study):
    builds = []

    @prepared
    def jobs(study_id, leases, *, most):
        builds.append(most)
        mine = Job.objects.filter(study=study_id, lease__in=leases, kind="kind")
        return mine.select_related("study").order_by("pk")[:most]

    a, b, c = (Job.objects.create(study=study, kind="kind", lease=uuid.uuid4()) for _ in range(3))
    assert jobs(study.pk, [a.lease, b.lease], most=2) == [a, b]
    Job.objects.filter(pk=c.pk).update(details={"changed": True})
    found = jobs(study.pk, [c.lease, uuid.uuid4()], most=2)
    assert [(job.lease, job.details, job.study) for job in found] == [
        (c.lease, {"changed": True}, study)
    ]
    assert jobs(study.pk + 1, [a.lease, b.lease], most=2) == []
    assert builds == [2]
    assert jobs(study.pk, [a.lease, b.lease], most=1) == [a]
    assert jobs(study.pk, [], most=1) == []


def test_text_stands_in_like_an_id(study):
    @prepared
    def jobs(kind, others):
        return Job.objects.filter(kind=kind).exclude(message__in=others).values_list("message")

    for kind, message in ("aa", "x"), ("aa", "#2000000000"), ("b'%s", "y"):
        Job.objects.create(study=study, kind=kind, message=message)
    assert jobs("aa", ["x"]) == [("#2000000000",)]
    assert jobs("b'%s", ["x"]) == [("y",)]
