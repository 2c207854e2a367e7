"""A lead who is one of the two raters looks for her partner's rating, in a real browser."""

from base64 import b64decode

from playwright.sync_api import expect

from scoring.agreement.kappa import agreement_of
from scoring.models import Assignment
from tests.blinding.conftest import world  # noqa: F401
from tests.blinding.partners import (
    HER_ROUTES,
    differences,
    furnish_comparisons,
    partner_rates,
    steady,
)
from tomlab.labs.models import Audit

FETCH_ALL = """async urls => {
  const replies = [];
  for (const url of urls) {
    const reply = await fetch(url, {redirect: "manual"});
    replies.push([reply.status, new Uint8Array(await reply.arrayBuffer()).toBase64()]);
  }
  return replies;
}"""


def test_between_two_ratings_she_learns_nothing_that_she_could_act_on(
    world,  # noqa: F811
    page_of,
    live_server,
):
    desk = page_of(world.rating_lead)
    desk.goto(live_server.url + world.url("desk"))
    expect(desk.locator(".given").first).to_be_visible()
    with desk.expect_response("**/desk/submissions/"):
        desk.keyboard.press("2")
    own = Assignment.objects.get(rater__user=world.rating_lead, state="rated")
    card, page = furnish_comparisons(world, own.public_id), desk.context.new_page()
    page.goto(live_server.url + world.url("agreement"))

    def everything(partners_value):
        partner_rates(world, card, partners_value)
        last_entry = Audit.objects.order_by("pk").last().pk
        replies = page.evaluate(FETCH_ALL, [world.url(name) for name in HER_ROUTES])
        Audit.objects.filter(pk__gt=last_entry).delete()  # of her own downloads
        return {
            name: steady(status, b64decode(body))
            for name, (status, body) in zip(HER_ROUTES, replies, strict=True)
        }

    agreeing, differing = everything(2), everything(0)
    assert sum(reply.startswith("200") for reply in differing.values()) > 100
    assert differences(agreeing, differing) == {}

    pairs = page.locator(".figures div", has=page.locator("dt", has_text="Pairs")).first
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(pairs.locator("dd")).to_have_text("4")
    page.get_by_role("button", name="Lock my ratings so far").click()
    expect(pairs.locator("dd")).to_have_text("5")

    desk.keyboard.press("ArrowLeft")
    desk.keyboard.press("0")
    expect(desk.get_by_text("locked").filter(visible=True).first).to_be_visible()
    assert agreement_of(world.test)[0].distinct == {(0, 2): 5}  # the partner is in the rows
