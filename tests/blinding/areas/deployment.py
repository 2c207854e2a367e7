from tests.blinding.world import ANYONE

ROUTES = {"health": ANYONE}
