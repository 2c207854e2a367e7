"""Step 1 of a study."""

from django.urls import reverse

from runs.definitions.findings import listed
from tomlab.labs.models import Membership
from tomlab.labs.sections import Section, Standing
from tomlab.web.tags import counted


def _standing(membership: Membership) -> Standing:
    study = membership.study
    if names := list(study.tests.values_list("name", flat=True)):
        return Standing("done", f"{counted(len(names), 'test')}: {listed(names, 4)}.")
    return Standing(
        "to do",
        "Take a test from the library, import your own, or write one.",
        "Add a test",
        reverse("tests", args=[study.slug]),
    )


TESTS_SECTION = Section(order=10, title="Tests", url_name="tests", standing=_standing)
