import pytest

from scoring.report.chapters import Chapter
from scoring.results.snapshots import LiveResults
from tests import making
from tests.scoring.results.scored import scored_run


@pytest.fixture
def test(study):
    test = making.small_test(study)
    scored_run(test, "people", dict.fromkeys("12345", "1100"), kind="people")
    return test


@pytest.fixture
def send(test, study, lead, client_of):
    def excluding(label, **why):
        url = f"/api/v1/studies/{study.slug}/tests/{test.pk}/exclusions/"
        sitting = test.runs.get().sittings.get(label=label)
        return client_of(lead).post(url, {"kind": "sitting", "sitting": sitting.pk, **why})

    return excluding


def methods(test):
    return " ".join(Chapter(LiveResults(test)).methods)


def test_the_report_counts_listed_reasons_and_only_the_lab_sees_what_was_typed(
    test, send, study, lead, client_of
):
    send("1", ground="attention", reason="Number 1 has ADHD.")
    send("2", ground="attention")
    send("3", reason="Anna fell asleep.")
    client, page = client_of(lead), f"{study.url}results/{test.pk}/"
    story = {"target": f"story:{test.stories.first().pk}", "ground": "wording"}
    client.post(f"{page}exclusions/", story | {"reason": "Anna found a typo."})
    text = methods(test)
    assert "Story S1 was excluded (an error in the wording)." in text
    assert (
        "Of people, 3 sittings were excluded (failed attention checks: 2; other reasons: 1)."
    ) in text
    assert "Anna" not in text and "ADHD" not in text
    for shown in (client.get(page).text, client.get(f"{page}exclusions/").text):
        assert "Number 1 has ADHD." in shown and "Anna found a typo." in shown


def test_excluding_again_gives_a_typed_reason_a_listed_one(test, send):
    first = send("1", reason="Fell asleep.").json()
    assert send("1", ground="attention").json() == first | {"ground": "attention"}
    assert send("1", reason="Fell asleep.").json()["ground"] == "attention"
    assert "1 sitting was excluded (failed attention checks)." in methods(test)


@pytest.mark.parametrize("why", [{}, {"reason": " "}, {"ground": "Anna slept", "reason": "So."}])
def test_an_exclusion_needs_a_listed_reason_or_a_note(test, send, why):
    assert send("1", **why).status_code == 400
    assert not test.exclusions.exists()
