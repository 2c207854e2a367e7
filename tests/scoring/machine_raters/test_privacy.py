"""People's own words go to a connection only if the lead says so."""

import pytest
from django.core.management import call_command

from runs.definitions.outlines import wording_outline
from runs.definitions.revisions import change_manual
from runs.models import Connection, Source, Wording
from scoring.machine_raters import raters
from scoring.machine_raters.raters import MachineRaterSettings
from scoring.models import Slot
from scoring.report.chapters import account_of
from tests import making
from tests.rating import deal
from tests.tomlab.backups.filling import upload
from tomlab.errors import InputError

HEAD = "respondent,S1.1,S1.2\n"


@pytest.fixture
def test(study, connection):
    test = making.small_test(study, kinds=[""])
    upload(test, HEAD + "K8,111 private pupil,111 common\n", "Pupils", kind="people")
    upload(test, HEAD + "K9,111 private unstated,111 private too\n", "Unstated")
    upload(test, HEAD + "1,111 of a model,111 common\n", "Model", kind="model")
    return test


def sent(server):
    return repr(server.requests)


@pytest.mark.parametrize("is_dealt", [False, True])
def test_only_what_a_model_wrote_is_sent_by_default(ask, test, server, rater, partner, is_dealt):
    if is_dealt:
        deal(test, [rater, partner])
    judge = ask(test, with_answers=False)
    assert "of a model" in sent(server) and "private" not in sent(server)
    assert (len(server.requests), raters.calls_left(judge)) == (2, 0)
    assert "only people gave" in " ".join(account_of(test).scoring_sentences)


def test_a_person_s_answer_stays_in_when_the_manual_quotes_it(
    ask, test, server, rater, partner, by
):
    deal(test, [rater, partner])
    wording = Wording.objects.filter(question__story__test=test).first()
    manual = wording.manuals.latest("revision")
    examples = {1: [Slot.objects.get(text__contains="pupil").text, "by the authors"]}
    quoting = wording_outline(wording, manual).model_copy(update={"examples": examples})
    change_manual(wording, quoting, revision=manual.revision, by=by)
    ask(test, with_answers=False)
    assert "by the authors" in sent(server) and "private" not in sent(server)


def test_the_estimate_counts_them_and_each_way_in_can_send_them(
    test, study, lead, client_of, server, connection, capsys
):
    client, chosen = client_of(lead), {"model": "judge"}
    api = f"/api/v1/studies/{study.slug}/tests/{test.pk}/machine-raters/estimate/"
    for more, expected in (({}, (2, 3)), ({"with_answers": True}, (5, 0))):
        body = {"connection": "Mock", **chosen, **more}
        size = client.post(api, body, content_type="application/json").json()
        assert (size["calls"], size["left_out"]) == expected
    page = f"{study.url}machine-help/tests/{test.pk}/raters/new/"
    chosen["connection"] = connection.pk
    assert "3 answers that people gave" in client.post(page, chosen).text
    assert "Start 5 calls" in client.post(page, chosen | {"with_answers": "on"}).text
    command = ["machine_rate", f"--study={study.slug}", f"--test={test.name}"]
    command += ["--connection=Mock", "--model=judge"]
    call_command(*command, "--estimate")
    assert "3 answers that people gave" in capsys.readouterr().out
    call_command(*command, "--with-answers")
    assert sent(server).count("private") == 3


def test_a_model_that_tomlab_runs_itself_gets_them(test):
    here = Connection(name="Here", kind="local", model_names=["judge"])
    size = raters.estimate(test, here, MachineRaterSettings(model="judge"))
    assert (size.calls, size.left_out) == (5, 0)


def test_with_people_alone_it_says_how_to_send_them(test, connection):
    Source.objects.update(kind="people")
    with pytest.raises(InputError, match="--with-answers"):
        raters.estimate(test, connection, MachineRaterSettings(model="judge"))
