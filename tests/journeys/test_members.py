from playwright.sync_api import expect


def test_a_double_click_makes_one_invitation_and_shows_its_link(live_server, study, lead, page_of):
    page, posts = page_of(lead), []
    page.goto(f"{live_server.url}{study.url}members/")
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    page.get_by_role("button", name="Make invitation link").evaluate(
        "button => { button.click(); setTimeout(() => button.click(), 1); }"
    )
    expect(page.get_by_label("Secret to copy")).to_be_visible()
    assert (len(posts), study.links.count()) == (1, 1)
