import json

from runs.generation.prompt import brief_with
from runs.llm.grids import Target
from runs.models import Call, Connection
from scoring.blinding.leads import lift_blinding
from scoring.rating.cards import Pick
from scoring.rating.rounds import open_round
from scoring.results.generation.generations import ask_models, create_generation
from scoring.results.generation.splits import reply_ids
from tests import making
from tests.blinding.world import ANSWER, INSTRUCTION, LEAD, SOURCE, UNBLINDED

ROUTES = {
    "new-generation": LEAD,
    "generation": LEAD,
    "ask-for-stories": LEAD,
    "generated-reply": LEAD,
    "generation-counts": LEAD,
    "generated-stories": UNBLINDED,
    "adopt-stories": UNBLINDED,
    "api-generations": LEAD,
    "api-ask-for-stories": LEAD,
    "api-generated-replies": LEAD,
    "api-generated-reply": LEAD,
    "api-generation-counts": UNBLINDED,
    "api-generated-stories": UNBLINDED,
    "api-export-generation": UNBLINDED,
    "api-adopt-stories": LEAD,
}


def furnish(world):
    """One reply is in a round, which makes leads blind; the routes open another, which is not."""
    study = world.study
    brief = brief_with(pairs=1, request=INSTRUCTION)
    generation = create_generation(study=study, name="Written", brief=brief, by=world.by)
    unused = Connection.objects.create(
        name="Unused writer", kind="compatible", address="http://127.0.0.1:9/v1"
    )
    (run,) = ask_models(generation, targets=[Target(SOURCE, unused)], replies=2, by=world.by)
    for sitting in run.sittings.all():
        sitting.responses.update(text=f"{ANSWER}, a story.", status="answered")
        said = {"model": SOURCE, "choices": [{"message": {"content": f"{ANSWER}, a story."}}]}
        call = Call.objects.create(
            sitting=sitting,
            wording=sitting.responses.first().wording,
            request={"model": SOURCE, "messages": [{"role": "user", "content": INSTRUCTION}]},
            raw_reply=json.dumps(said),
            attempts=1,
        )
    run.sittings.filter(label="1").update(state="ended")
    raters = [making.member(study, f"story-rater-{number}") for number in (1, 2)]
    open_round(study=study, picks=[Pick(generation.test, [run])], raters=raters, by=world.by)
    lift_blinding(generation.test, by=world.by)
    reply = next(id for id, pk in reply_ids(generation).items() if pk == call.pk)
    world.special.update({name: {"test": generation.pk, "reply": reply} for name in ROUTES})
