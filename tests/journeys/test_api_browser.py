import io

from django.core.management import call_command
from playwright.sync_api import expect


def test_the_schema_is_valid_and_describes_every_view(db):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=io.StringIO())


def test_the_api_can_be_browsed_and_tried_with_no_other_server(live_server, study, lead, page_of):
    page, elsewhere = page_of(lead), []
    page.on(
        "request", lambda r: r.url.startswith((live_server.url, "data:")) or elsewhere.append(r.url)
    )
    page.goto(f"{live_server.url}/api/v1/")
    page.locator('.opblock-tag[data-tag="studies"]').click()
    operation = page.locator(".opblock-get").filter(
        has=page.locator('[data-path="/api/v1/studies/"]')
    )
    operation.locator(".opblock-summary-control").click()
    operation.get_by_role("button", name="Try it out").click()
    operation.get_by_role("button", name="Execute").click()
    expect(operation.locator(".live-responses-table")).to_contain_text('"pilot"')
    assert elsewhere == []
