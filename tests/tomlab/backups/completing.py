"""Adds to the full study whatever it lacks, so that every model has a row. Its text is made up."""

import json
import tempfile
import uuid
from pathlib import Path
from unittest.mock import patch

from django.utils import timezone

from runs.erasure import erase_sitting
from runs.generation.prompt import brief_with
from runs.llm.grids import Target
from runs.models import Call, Connection, Portal, Response, Sitting, Trial
from runs.portal import admission
from scoring import models
from scoring.adjudication.cases import disputes
from scoring.adjudication.rechecks import Doubted, judge_again, send_back
from scoring.adjudication.referrals import refer
from scoring.agreement.drift import set_threshold
from scoring.blinding.leads import lift_blinding, show_answers
from scoring.machine_raters.raters import MachineRaterSettings, start_machine_rater
from scoring.machine_raters.verdicts import answer_digests, scales_of
from scoring.models import Adoption, Look, Printout
from scoring.rating.calibration import calibrations, practice
from scoring.rating.markers import set_markers
from scoring.report.chapters import freeze
from scoring.results.comparisons import save_comparison
from scoring.results.dataset import Norm, add_norm, name_instrument
from scoring.results.designs import Design
from scoring.results.generation.generations import ask_models, create_generation
from scoring.results.generation.splits import StoryPair, check_split, reply_ids
from scoring.results.plan.record import fix_plan
from scoring.results.snapshots import Scope
from scoring.scores.exclusion_rules import RuleSettings, add_rule
from scoring.scores.key_matching import set_matching
from tests import making
from tests.experiments import answered, small_experiment
from tests.rating import deal, rate_all, say, score
from tests.runs.uploads.uploading import WIDE, draft
from tests.scoring.machine_raters.files import imported_slot
from tests.tomlab.backups.filling import upload
from tomlab.core.versions import kept_models
from tomlab.labs.audit import COMMAND, Actor
from tomlab.labs.links import invite
from tomlab.labs.models import Attempt, Receipt, User
from tomlab.trails import engine
from tomlab.trails.models import Recording
from tomlab.trails.simulations import start_experiment


def complete(study):
    by = Actor(User.objects.get(username="lead"))
    raters = list(User.objects.filter(username__endswith="-rater").order_by("pk"))
    with patch("tomlab.jobs.control.wake"):
        test = _discussed(study, raters, by)
        _practised(test, raters[0], by)
        _judged_by_machines(test, by)
        _generated(study, by)
        _played(study, by)
        _odds_and_ends(study, by)
        answered(small_experiment(study, 1), "Sample writer", lambda wording, n: "nuts 1")
        freeze(Scope(study), "Revision", by=COMMAND)
    empty = [model._meta.label for model in kept_models() if not model._base_manager.exists()]
    assert not empty, f"Give these a row in completing.py: {empty}"
    return study


def _discussed(study, raters, by):
    test = making.small_test(study, name="Matched", kinds=[""])
    making.run(test, "Sample model", {"1": ["Key 1.1", "perhaps there"]})
    scored = "respondent,story_id,question_id,response,score\nU2,S1,1,one,1\nU2,S1,2,other,0\n"
    set_matching(test=test, mode="strict", audit_share=1, by=by)
    set_markers(study=study, is_on=True, highlights=True, words={"en": ["perhaps"]}, by=by)
    job = _ended_job(study, "assisted round")
    deal(test, raters).assistances.create(
        test=test, job=job, tolerance=0.02, machine_scores=False, stage="all twice"
    )
    lift_blinding(test, by=by)
    rate_all(study, raters[0], lambda text: 1)
    rate_all(study, raters[1], lambda text: int("Key" in text))
    card = (waiting := disputes(study, None).filter(test=test)).get()
    refer(study, waiting, third_rater=None, by=by)
    say(study, raters[0], card, "proposal", 1)
    show_answers(test, sittings=test.runs.get().sittings.all(), by=by)
    own = card.assignments.first()
    models.Guess.objects.create(assignment=own, response=card.slots.get().holdings.get().response)
    upload(test, scored, "Sample file", language="en", scores_by="Earlier rater")
    send_back(test, [Doubted("score", [imported_slot(Response.objects.get(text="other"))])], by=by)
    judge_again(study, test.rechecks.get().public_id, value=1, reason="It was a slip.", by=by)
    return test


def _practised(test, rater, by):
    calibration, wording = (
        calibrations.start_calibration(test, by=by),
        test.current_wordings().first(),
    )
    calibrations.add_card(
        calibration, wording=wording, text="Practice", reference={"score": 1}, explanation="Why"
    )
    calibrations.open_calibration(calibration, raters=[rater], by=by)
    member, card = test.study.memberships.get(user=rater), calibration.cards.get().public_id
    practice.rate(member, calibration.trainees.get(), card, score(1))


def _ended_job(study, kind):
    return study.jobs.create(kind=kind, state="done")


def _judged_by_machines(test, by):
    response = Response.objects.filter(sitting__run__test=test).first()
    given = {"test": test, "response": response, "criterion": "score", "value": 1}
    job = _ended_job(test.study, "second look")
    look = Look.objects.create(test=test, job=job, finished_at=timezone.now())
    look.predictions.create(producer="classifier", chances=json.dumps({0: 0.25, 1: 0.75}), **given)
    settings = MachineRaterSettings(model="judge", with_answers=True)
    judge = start_machine_rater(test, Connection.objects.get(), settings, by=by)
    given |= {"answer_digest": answer_digests(test)[response.pk], "scale": scales_of(test)["score"]}
    judge.verdicts.create(
        producer="model", card="a", reason="It is the key.", manual_revision=1, **given
    )


def _generated(study, by):
    generation = create_generation(study=study, name="Written", brief=brief_with(pairs=1), by=by)
    (run,) = ask_models(generation, targets=[Target("m", Connection.objects.get())], by=by)
    sitting = run.sittings.get()
    said = {"choices": [{"message": {"content": "One story.\n\nAnother story."}}]}
    Call.objects.create(
        sitting=sitting,
        wording=sitting.responses.first().wording,
        request={"model": "m", "messages": []},
        raw_reply=json.dumps(said),
        attempts=1,
    )
    pair = StoryPair(faux_pas="One story.", control="Another story.")
    check_split(generation, *reply_ids(generation), [pair], revision=0, by=by)
    Adoption.objects.create(test=study.tests.get(name="Second"), generation=generation)


def _played(study, by):
    tiny = {"boards": ["2"], "warm_up_games": 2, "self_play_games": 2, "turn_cap": 4}
    tiny |= {"runs": 2, "games_per_run": 2}
    experiment, _ = start_experiment(study=study, preset="quick", changes=tiny, by=by)
    with tempfile.TemporaryDirectory() as folder:
        results = engine.run_experiment(experiment.parameters, Path(folder))
        results.save(path := Path(folder, "kept.npz"))
        Recording.objects.create(experiment=experiment, data=path.read_bytes())
    experiment.summary = engine.summarise(results)
    experiment.save()
    study.jobs.filter(pk=experiment.job_id).update(state="done")


def _odds_and_ends(study, by):
    test, portal = study.tests.first(), Portal.objects.get()
    save_comparison(test, Design(), by=COMMAND)
    set_threshold(study, 0.8, by=by)
    add_rule(study, RuleSettings(kind="attribute", attribute="age", value="7"), by=by)
    fix_plan(study, by=by)
    study.group_labels.create(factor="language", level="English", label="EN", position=0)
    name_instrument(study.tests.get(name="Second"), "faux-pas-adult", by=by)
    add_norm(test, Norm("total", "Adults", "Made up", 50), by=by)
    upload(test, "respondent,total\nT1,5\nT2,4\n", "Sample totals", language="en")
    erase_sitting(Sitting.objects.get(label="T2"), by=by)
    draft(test, WIDE, language="en")
    someone = portal.participants.first()
    someone.visits.create(step=1, seconds=2.5)
    admission.PanelIds.objects.create(participant=someone, person="made-up-id")
    invite(study, lead=False, rater=True, by=by)
    Trial.objects.create(test=test, job=_ended_job(study, "trial"), cells=[])
    Printout.objects.create(job=_ended_job(study, "printout"))
    Attempt.objects.create(counter=uuid.uuid4().hex)
    Receipt.objects.create(digest=uuid.uuid4().hex)
