from tests.blinding.world import LEAD

ROUTES = {"blank-cards": LEAD}
