import re

import polib

from tests.runs.portal.catalogue import COMPILED, SOURCE, texts_in_use
from tests.runs.portal.taking import Visitor, online_run

HINT = "run python -m tests.runs.portal.catalogue"


def translations(catalogue):
    return {entry.msgid: entry.msgstr for entry in catalogue}


def test_every_text_has_a_translation_with_the_same_placeholders():
    german = translations(polib.pofile(str(SOURCE)))
    assert set(german) == set(texts_in_use()), HINT
    for text, translation in german.items():
        assert translation, text
        assert set(re.findall(r"%\(\w+\)s", text)) == set(re.findall(r"%\(\w+\)s", translation))


def test_the_compiled_catalogue_is_in_step_with_its_source():
    compiled, source = polib.mofile(str(COMPILED)), polib.pofile(str(SOURCE))
    assert translations(compiled) == translations(source), HINT


def test_a_german_sitting_shows_no_english_and_the_leads_pages_stay_english(test, lead, client_of):
    portal = online_run(test, languages=["de"], demographics=["education"], attention_checks=1)
    visitor = Visitor(portal.path)
    pages = [visitor.text, visitor.agree().text, visitor.send().text, visitor.send().text]
    pages += [visitor.send().text, visitor.send("a", "b").text, visitor.finish().text]
    english = [
        t for t in texts_in_use() if any(re.search(rf"[>\s]{re.escape(t)}\s*<", p) for p in pages)
    ]
    assert not english
    settings = f"{test.study.url}runs/{portal.run_id}/online/settings/"
    reply = client_of(lead).post(settings, {"quota": "x"}, headers={"Accept-Language": "de"})
    assert "Enter a whole number" in reply.text
