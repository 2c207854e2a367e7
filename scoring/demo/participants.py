"""The demo's online run, which a visitor can take as a participant."""

from runs.models import Portal
from runs.portal.configuring import create_online_run, set_open
from runs.portal.plan import OnlinePlan
from tomlab.labs.audit import COMMAND
from tomlab.labs.models import Study


def participant_link(study: Study) -> str | None:
    """The path of the study's first online run, made if need be. None if no test is left."""
    portal = Portal.objects.filter(run__test__study=study).order_by("pk").first()
    if portal:
        return portal.path
    tests = [test for test in study.tests.all() if test.languages()]
    test = next((test for test in tests if test.scheme.skip), next(iter(tests), None))
    if test is None:
        return None
    plan = OnlinePlan(
        contact="This is a demo. Your answers stay with whoever started it.",
        languages=test.languages(),
        demographics=["age", "gender"],
        skip_after_no=bool(test.scheme.skip),
        attention_checks=1,
    )
    portal = create_online_run(test, source="Demo visitors", plan=plan, by=COMMAND)
    set_open(portal, True, by=COMMAND)
    return portal.path
