import zipfile

import pytest
from playwright.sync_api import expect

from tests import making
from tests.scoring.results.scored import scored_run, with_totals
from tomlab.jobs.leases import work


@pytest.fixture
def test(study):
    test = making.small_test(study, kinds=[""] * 5, name="Beliefs")
    scored_run(test, "model", with_totals([3, 3, 3], 10), temperature="0")
    scored_run(test, "people", with_totals([5, 6, 6, 7, 7, 8, 9, 8], 10), kind="people")
    return test


def test_a_lead_goes_from_the_totals_to_a_frozen_report_and_its_bundle(
    live_server, page_of, study, lead, test, monkeypatch
):
    page = page_of(lead)
    page.goto(f"{live_server.url}{study.url}results/")
    page.get_by_role("link", name="7.00").click()
    expect(page.get_by_text("80 answers from 8 sittings")).to_be_visible()
    page.get_by_role("link", name="Beliefs").click()
    figure = page.get_by_role("img", name="Total by source")
    figure.scroll_into_view_if_needed()
    expect(figure).not_to_have_js_property("naturalWidth", 0)

    page.get_by_role("link", name="Norms").click()
    page.get_by_label("Faux Pas Test, child version").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Beliefs").click()
    expect(page.get_by_role("rowheader", name="Children aged 9 to 11")).to_be_visible()

    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_role("heading", name="One-case t test")).to_contain_text("proposed")
    page.get_by_label("Count a model’s repetitions").select_option("each")
    page.get_by_label("Test", exact=True).select_option("mann_whitney")
    page.get_by_role("button", name="Compare").click()
    page.get_by_role("button", name="Add to the report").click()
    expect(page.get_by_text("in the report", exact=True)).to_be_visible()

    page.get_by_role("link", name="Report and data").click()
    page.get_by_label("Name").fill("First submission")
    page.get_by_role("button", name="Freeze").click()
    expect(page.get_by_text("The results are frozen")).to_be_visible()
    scored_run(test, "late", with_totals([1], 10))
    page.get_by_role("link", name="First submission").click()
    page.get_by_role("link", name="Report and data").click()
    page.get_by_label("Stories, questions and keys").check()
    monkeypatch.setattr("tomlab.jobs.control.wake", lambda job_id: None)
    page.get_by_role("button", name="Make the bundle").click()
    expect(page.get_by_text("Waiting to start")).to_be_visible()
    assert work(study.jobs.get().pk)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the bundle").click()
    with zipfile.ZipFile(download.value.path()) as bundle:
        assert b"Story 1 in en" not in bundle.read("data/questions.csv")
        assert b",late," not in bundle.read("data/totals.csv")

    page.get_by_role("link", name="Read its report").click()
    expect(page.get_by_text("A Mann-Whitney test showed")).to_contain_text("U = 0")
    expect(page.get_by_role("table").first).to_have_css("border-collapse", "collapse")
    expect(page.get_by_role("img").first).not_to_have_js_property("naturalWidth", 0)


def test_no_results_page_is_wider_than_a_phone(live_server, page_of, study, lead, test):
    page = page_of(lead, width=390)
    for path in ("", "items/", "answers/", "compare/", "publish/", "norms/"):
        page.goto(f"{live_server.url}{study.url}results/{test.pk}/{path}")
        assert page.evaluate("document.documentElement.scrollWidth") == 390, path
