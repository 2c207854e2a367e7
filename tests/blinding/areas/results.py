from scoring.results.excluding import exclude
from tests.blinding.world import LEAD, SIGHTED

ROUTES = {
    "results": LEAD,
    "exclusions": LEAD,
    "lift-exclusion": LEAD,
    "api-exclusions": LEAD,
    "api-exclusion": LEAD,
    "test-results": SIGHTED,
    "sitting-results": SIGHTED,
    "export-table": SIGHTED,
    "export-test-table": SIGHTED,
    "api-totals": SIGHTED,
    "api-export": SIGHTED,
}


def furnish(world):
    exclusion = exclude(world.test, world.test.stories.last(), reason="Garbled.", by=world.by)
    world.arguments.update(exclusion=exclusion.pk, table="ratings", format="xlsx")
