from scoring.rating.markers import set_markers
from scoring.scores.key_matching import set_matching
from tests import making
from tests.blinding.world import ANSWER, LEAD, RUN, SITTING, SOURCE, UNBLINDED
from tests.rating import deal, rate_all

_FOR_LEADS = """
    machine-help key-matching marker-words api-key-matching api-matching-preview api-markers
"""
ROUTES = {
    **dict.fromkeys(_FOR_LEADS.split(), LEAD),
    **dict.fromkeys(("marker-differences", "api-marker-differences"), UNBLINDED),
    "api-matching-audit": UNBLINDED,
}


def furnish(world):
    """Every aid is on. The world's own scheme has three levels, so a second test is matched."""
    study, by = world.study, world.by
    set_matching(test=world.test, mode="tolerant", by=by)
    set_markers(study=study, is_on=True, highlights=True, words={"en": [ANSWER]}, by=by)
    test = making.small_test(study, name="Matched", kinds=[""])
    run = making.run(test, f"{SOURCE} 1", {SITTING: [f"{ANSWER} matched", "Key 1.2"]})
    run.factors = {"version": RUN}
    run.save()
    set_matching(test=test, mode="strict", audit_share=1, by=by)
    auditor = making.member(study, "auditor")
    deal(test, [auditor], overlap=0)
    rate_all(study, auditor, lambda text: 1)
    for name in ("key-matching", "api-key-matching", "api-matching-preview"):
        world.special[name] = {"test": test.pk}
