import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from runs.definitions import forms, urls
from runs.definitions.files import scheme_as_yaml
from runs.definitions.outlines import outline_of
from runs.models.schemes import built_in_schemes
from tests import making

CSV = b"story,question,answer\nMia hides a key.,Where?,In the jar\n"


@pytest.fixture
def client(client_of, lead):
    return client_of(lead)


@pytest.fixture
def test(study):
    return making.small_test(study, languages=("en", "de"))


@pytest.fixture
def api(study):
    return reverse("api-tests", args=[study.slug])


def routes(patterns=urls.urlpatterns, prefix="/"):
    for entry in patterns:
        route = prefix + str(entry.pattern)
        yield from routes(entry.url_patterns, route) if hasattr(entry, "url_patterns") else [route]


def addresses(study, test):
    values = {
        "<slug:study>": study.slug,
        "<int:test>": test.pk,
        "<int:story>": test.stories.first().pk,
        "<path:story_id>": test.stories.first().code,
    }
    for route in (route for route in routes() if "<slug:study>" in route):
        for name, value in values.items():
            route = route.replace(name, str(value))
        yield route + "?name=sct" * route.endswith("library/")


def test_only_leads_reach_any_route(study, test, client, client_of, rater, outsider):
    as_rater, as_outsider = client_of(rater), client_of(outsider)
    for url in addresses(study, test):
        assert client.get(url).status_code in (200, 405), url
        assert (as_rater.get(url).status_code, as_rater.post(url).status_code) == (403, 403), url
        assert as_outsider.get(url).status_code == 404, url


def test_a_test_is_not_reached_through_another_study(study, test, client_of, outsider):
    own, client = outsider.memberships.get().study, client_of(outsider)
    for url in set(addresses(own, test)) - set(addresses(own, making.small_test(own))):
        assert 404 in (client.get(url).status_code, client.post(url).status_code), url


def test_an_empty_post_breaks_no_page_and_changes_nothing(study, test, client):
    before = outline_of(test).model_dump()
    for url in addresses(study, test):
        if not url.endswith("delete/"):
            assert client.post(url, {"x": "\0"}).status_code < 500, url
    assert outline_of(study.tests.get(pk=test.pk)).model_dump() == before


def test_query_counts_do_not_grow_with_the_tests(study, test, client):
    def counts(test):
        for url in addresses(study, test):
            with CaptureQueriesContext(connection) as queries:
                client.get(url)
            yield len(queries)

    small = list(counts(test))
    large = making.small_test(
        study, kinds=[""] * 6, questions=5, name="large", languages=("en", "de")
    )
    assert list(counts(large)) == small


def test_a_library_test_is_added_with_one_click_and_only_once(study, client):
    assert "model-written, not validated" in client.get(reverse("tests", args=[study.slug])).text
    url = reverse("library-test", args=[study.slug]) + "?name=sct"
    replies = [client.post(url).url for _ in range(2)]
    assert replies == [reverse("test", args=[study.slug, study.tests.get().pk])] * 2


def test_a_preview_stores_nothing(study, client):
    url = reverse("import-test", args=[study.slug])
    page = client.post(url + "?preview=1", {"file": SimpleUploadedFile("t.csv", CSV)})
    assert "1 story and 1 question" in page.text
    assert not study.tests.exists()
    client.post(url, {"file": SimpleUploadedFile("t.csv", CSV)})
    assert study.tests.get().name == "t"


def test_a_file_updates_a_test_unless_it_changed_meanwhile(study, test, client):
    url = reverse("update-test", args=[study.slug, test.pk])
    version = client.get(url).context["version"]
    data = b"story_id,story,question,story_de,question_de\nS2,Retold.,Why?,Neu.,Wieso?\n"

    def send(address, version):
        return client.post(address, {"file": SimpleUploadedFile("t.csv", data), "version": version})

    assert send(url + "?preview=1", version).context["changes"] == [
        *("Changed in English: S2.", "Removed in English: S1."),
        *("Changed in German: S2.", "Removed in German: S1."),
        *("Questions removed: S2.2.", "Keys removed: S2."),
    ]
    assert "Someone else changed this" in send(url, "stale").text
    send(url, version)
    assert [wording.text for wording in test.current_wordings()] == ["Why?", "Wieso?"]


def test_a_story_removed_meanwhile_keeps_what_was_typed(study, test, client):
    url = reverse("edit-story", args=[study.slug, test.pk, test.stories.first().pk])
    test.stories.first().delete()
    page = client.post(url, {"language": "en", "text-en": "An hour's work"})
    assert (page.status_code, "An hour&#x27;s work" in page.text) == (409, True)


def test_save_and_next_leads_to_the_following_story(study, test, client):
    first, second = (
        reverse("edit-story", args=[study.slug, test.pk, story.pk]) for story in test.stories.all()
    )
    sent = {"id": "S1", "language": "en", "text-en": "S.", "question": "q", "then": "next"}
    sent |= {"q-id": "1", "q-en-text": "Why?"}
    sent["version"] = client.get(first).context["form"]["version"].value
    assert client.post(first, sent).url == second


def test_a_model_preview_shows_the_prompt_and_no_key(study, test, client):
    url = reverse("story-preview", args=[study.slug, test.pk, test.stories.first().pk])
    page = client.get(url, {"as": "model", "language": "de"}).text
    assert "Story 1 in de.\n\nQuestion 1.1?" in page
    assert "Key 1.1" not in page


@pytest.mark.parametrize("name", built_in_schemes())
def test_the_scheme_form_holds_all_of_a_scheme(name):
    scheme = built_in_schemes()[name]
    assert forms.scheme_of(forms.scheme_fields(scheme)).model_dump() == scheme.model_dump()


def test_a_scheme_is_saved_from_yaml_and_kept_on_the_page_if_faulty(study, test, client):
    url = reverse("test-scheme", args=[study.slug, test.pk]) + "?as=yaml"
    version, text = client.get(url).context["version"], scheme_as_yaml(built_in_schemes()["sct"])
    page = client.post(url, {"version": version, "yaml": text.replace("key: u", "key: z")})
    assert 'criterion "uncertainty": the desk itself uses the key z' in page.context["problems"][0]
    assert "key: z" in page.context["yaml"]
    client.post(url, {"version": version, "yaml": text})
    assert study.tests.get().scheme.name == "sct"


def test_settings_are_saved_unless_stale(study, client):
    test = making.small_test(study, "faux-pas", kinds=("faux pas",))
    url = reverse("test-settings", args=[study.slug, test.pk])
    version = client.get(url).context["form"].initial["version"]
    client.post(url, {"name": "Mine", "drop_failed_controls": "on", "version": version})
    assert "Someone else changed" in client.post(url, {"name": "Theirs", "version": version}).text
    assert list(study.tests.values_list("name", "drop_failed_controls")) == [("Mine", True)]


def test_the_api_adds_changes_and_deletes_a_test(study, client, api):
    def send(method, url, **body):
        return method(url, body, content_type="application/json")

    definition = {"name": "t", "stories": [{"text": "S.", "questions": [{"text": "Why?"}]}]}
    assert [send(client.post, api, definition=definition).status_code for _ in "12"] == [201, 200]
    [summary] = client.get(api).json()["results"]
    assert (summary["stories"], summary["questions"], summary["languages"]) == (1, 1, ["en"])
    url = f"{api}{summary['id']}/"
    got = client.get(url).json()
    wording = got["definition"]["stories"][0]["questions"][0]["wordings"]["en"]
    for key, status in (("Because", 200), ("Stale", 409)):
        wording["key"] = key
        assert send(client.put, url, **got).status_code == status
    [revision] = client.get(f"{url}stories/1/history/").json()["results"]
    assert [manual["key"] for manual in revision["manuals"]] == ["Because", ""]
    assert client.delete(url).status_code == 204
    assert not study.tests.exists()


@pytest.mark.parametrize(
    "body",
    [
        {},
        {"library": "nothing"},
        {"definition": 7},
        {"definition": {"stories": [{"text": "S.", "questions": [{"text": "a?"}]}]}},
        {"name": "t", "definition": {"stories": [{"text": "\0", "questions": [{"text": "a?"}]}]}},
        {"name": "t", "definition": {"scheme": [], "stories": []}},
    ],
)
def test_the_api_refuses_a_bad_test(study, client, api, body):
    reply = client.post(api, body, content_type="application/json")
    assert (reply.status_code, list(reply.json())) == (400, ["problems"])
    assert not study.tests.exists()


def test_the_api_imports_a_file_with_corrections(study, client, api):
    def send(**fields):
        file = SimpleUploadedFile("t.csv", CSV.replace(b"story", b"tale"))
        return client.post(api + "import/", {"file": file, "scheme": "sct", **fields})

    assert send().status_code == 400
    assert send(column="tale=story", preview=True).json()["id"] is None
    assert send(column="tale=story").status_code == 201
    assert study.tests.get().scheme.name == "sct"


def test_the_api_lists_the_library_and_the_schemes(client):
    assert "sct" in [entry["library"] for entry in client.get("/api/v1/library/").json()["results"]]
    assert "ssq" in [entry["name"] for entry in client.get("/api/v1/schemes/").json()["results"]]


def test_a_form_sends_a_definition_as_json_text(study, client, api):
    definition = '{"stories": [{"text": "Mia hides a key.", "questions": [{"text": "Where?"}]}]}'
    assert client.post(api, {"definition": definition[:-1], "name": "Keys"}).status_code == 400
    assert client.post(api, {"definition": definition, "name": "Keys"}).status_code == 201
    assert [wording.text for wording in study.tests.get().current_wordings()] == ["Where?"]


def test_a_test_can_be_sent_back_as_it_was_received(test, client, api):
    url = f"{api}{test.pk}/"
    received = client.get(url).json()
    assert client.put(url, received, content_type="application/json").json() == received
