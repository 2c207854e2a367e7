import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from runs.definitions.library import library_test
from runs.definitions.tests import create_test
from runs.models import Participant, Wording
from runs.portal.participants import matching
from tests import making
from tests.runs.portal.taking import Visitor, admit, online_run, replan
from tomlab.jobs.workers import do_upkeep

MISSING, SKIPPED, BLANK = ("", "missing"), ("", "skipped"), ("", "blank")
YES, NO = 0, 1


def answered(*texts):
    return [(text, "answered") for text in texts]


def test_a_sitting_is_open_and_all_missing_until_it_is_finished(test):
    visitor = Visitor(online_run(test).path).start()
    assert (visitor.stored, visitor.participant.sitting.state) == ([MISSING] * 4, "open")
    visitor.send("a", "b").send("c", "d")
    sitting = visitor.participant.sitting
    assert visitor.stored == answered(*"abcd")
    assert (sitting.state, sitting.factors) == ("ended", {"finished": "yes"})
    assert visitor.participant.code in visitor.text


@pytest.mark.parametrize(
    "text", ["None", "007", "=1+1", " Grüße 🙂 ", "\nfirst\n\nlast", "</textarea><b>&amp;"]
)
def test_an_answer_is_kept_verbatim_and_comes_back_on_another_device(test, text):
    visitor = Visitor(online_run(test).path).start()
    assert visitor.type(text.replace("\n", "\r\n")) == 204
    assert visitor.stored[0] == (text, "answered")
    assert text in Visitor(visitor.participant.path).form.fields.values()


def test_a_save_that_was_overtaken_changes_nothing(test):
    visitor = Visitor(online_run(test).path).start()
    visitor.type("newer", stamp=2000)
    visitor.type("older", stamp=1000)
    assert visitor.stored[0][0] == "newer"
    path, late = f"{visitor.path}save/", visitor.filled("half typed", stamp=3000)
    visitor.send("sent", "b").client.post(path, late)
    assert visitor.stored[0][0] == "sent"


def test_a_page_sent_twice_turns_once(test):
    visitor = Visitor(online_run(test, one_at_a_time=True).path).start()
    visitor.client.post(visitor.path, visitor.filled("a"))
    assert "Question 1.2?" in visitor.send("a").text
    assert visitor.stored == answered("a") + [MISSING] * 3


def test_one_question_at_a_time_has_no_way_back_or_ahead(test):
    visitor = Visitor(online_run(test, one_at_a_time=True).path).start()
    first, changed = visitor.path, visitor.filled("changed")
    assert "Question 1.2?" not in visitor.text
    visitor.send("a")
    assert "Question 1.2?" in visitor.send(move="back").text
    for path in (first, f"{visitor.participant.path}4/", f"{visitor.participant.path}999/"):
        assert "Question 1.2?" in visitor.open(path).text
    visitor.client.post(first, changed)
    assert visitor.client.post(f"{first}save/", changed).status_code == 409
    assert visitor.stored[0][0] == "a"


def test_going_back_keeps_what_was_typed_and_answers_are_fixed_at_the_end(test):
    visitor = Visitor(online_run(test).path).start()
    first, late = visitor.path, visitor.filled("too late", stamp=10**15)
    visitor.send("a", "b").send("c", move="back").send("A").send("c", "d")
    for path in (first, f"{first}save/"):
        visitor.client.post(path, late)
    assert visitor.stored == answered(*"Abcd")


def test_an_empty_answer_is_blank_only_after_a_reminder(test):
    visitor = Visitor(online_run(test).path).start().send("a", "  ")
    assert "Please answer this question" in visitor.text
    assert visitor.stored[:2] == [*answered("a"), MISSING]
    assert visitor.send(move="leave empty").stored[:2] == [*answered("a"), BLANK]


def test_a_required_answer_cannot_be_left_empty(test):
    visitor = Visitor(online_run(test, require_answers=True).path).start()
    assert "Story 1 of 2" in visitor.send("a", move="leave empty").text
    assert "without answering" not in visitor.text


def test_an_answer_over_the_word_limit_is_kept_but_must_be_shortened(test):
    visitor = Visitor(online_run(test, word_limit=3).path).start().send("a b c d", "a b c")
    assert visitor.text.count("Words: 4 of 3") == 1
    assert visitor.stored[0][0] == "a b c d"
    assert "Story 2 of 2" in visitor.send("a b c").text


def test_an_answer_beyond_the_size_limit_is_refused_and_nul_is_dropped(test):
    visitor = Visitor(online_run(test).path).start().send("x" * 50_001, "a\0b")
    assert "too long" in visitor.text
    assert visitor.stored[:2] == [MISSING, *answered("ab")]


def test_a_no_skips_the_follow_ups_but_not_the_control_questions(faux_pas):
    visitor = Visitor(online_run(faux_pas, skip_after_no=True).path).start()
    assert len(visitor.form.questions) == 1
    assert len(visitor.send(NO).form.questions) == 2
    assert len(visitor.send("g", "h").send(YES).form.questions) == 7
    visitor.send(*"bcdefgh")
    assert visitor.stored == [*answered("No"), *[SKIPPED] * 5, *answered(*"gh", "Yes", *"bcdefgh")]


def test_the_skip_rule_holds_one_question_at_a_time(faux_pas):
    portal = online_run(faux_pas, skip_after_no=True, one_at_a_time=True)
    assert "Question 1.7?" in Visitor(portal.path).start().send(NO).text


def test_without_the_option_a_no_skips_nothing(faux_pas):
    visitor = Visitor(online_run(faux_pas).path).start().finish("No")
    assert visitor.stored == answered("No") * 16


def test_changing_a_yes_to_a_no_drops_the_follow_ups_only_at_the_end(faux_pas):
    visitor = Visitor(online_run(faux_pas, skip_after_no=True).path).start()
    visitor.send(YES).send(*"bcdefgh", move="back").send(NO).send(move="back").send(YES)
    assert "b" in visitor.form.fields.values()
    visitor.send(move="back").send(NO).finish()
    assert visitor.stored[1:6] == [SKIPPED] * 5


def test_nobody_finishes_by_jumping_over_follow_ups(faux_pas):
    visitor = Visitor(online_run(faux_pas, skip_after_no=True).path).start()
    gate = visitor.path
    last = visitor.send(NO).send("g", "h").send(NO).path
    visitor.open(gate).send(YES).open(last).send("g", "h")
    assert "Question 1.2?" in visitor.text
    assert visitor.participant.state == "answering"


def test_in_social_stories_people_pick_a_line_and_sections_stay_together(study, by):
    portal = online_run(create_test(study=study, outline=library_test("ssq"), by=by), shuffle=True)
    visitor = Visitor(portal.path).start()
    assert "<span>3. " in visitor.text and "<span>None</span>" in visitor.text
    assert ("3", "answered") in visitor.send(2).stored
    orders = {tuple(step.label for step in admit(portal).route.steps[1:]) for _ in range(4)}
    assert len(orders) > 1
    for order in orders:
        wholes = [label[:-1] for label in order[::3]]
        assert list(order) == [whole + part for whole in wholes for part in "abc"]
        assert len(set(wholes)) == 10


def test_those_under_way_keep_their_rules_and_wordings(test):
    portal = online_run(test)
    visitor = Visitor(portal.path).start()
    replan(portal, one_at_a_time=True, word_limit=1, languages=["de"])
    Wording.objects.filter(story_text__language="en").update(is_current=False)
    assert visitor.finish("two words").stored == answered("two words") * 4


def test_an_idle_place_expires_with_what_was_typed(faux_pas):
    visitor = Visitor(online_run(faux_pas, skip_after_no=True, idle_minutes=30).path).start()
    visitor.send(NO).type("g")
    Participant.objects.update(seen_at=timezone.now() - timedelta(minutes=29))
    assert "Question 1.7?" in visitor.open(visitor.path).text
    Participant.objects.update(seen_at=timezone.now() - timedelta(minutes=31))
    assert "has expired" in visitor.send("late", "late").text
    sitting = visitor.participant.sitting
    assert (sitting.state, sitting.factors) == ("ended", {"finished": "no"})
    assert visitor.stored == [*answered("No"), *[SKIPPED] * 5, *answered("g"), *[MISSING] * 9]


def test_a_page_costs_the_same_queries_however_long_the_test(study, django_assert_max_num_queries):
    for stories in (2, 30):
        test = making.small_test(study, kinds=[""] * stories, name=f"Of {stories}")
        visitor = Visitor(online_run(test).path).start()
        with django_assert_max_num_queries(15):
            visitor.send("a", "b")


def test_a_forgotten_tab_overwrites_only_what_was_changed_in_it(test):
    phone = Visitor(online_run(test).path).start()
    laptop = Visitor(phone.participant.path)
    laptop.send("a", "b")
    assert phone.send("", "B").stored[:2] == answered("a", "B")


def test_an_answer_can_be_taken_back(test):
    visitor = Visitor(online_run(test).path).start().send("a", "b").send(move="back")
    assert visitor.send("", move="leave empty").stored[:2] == [BLANK, *answered("b")]


def test_coming_back_just_in_time_keeps_the_place(test):
    visitor = Visitor(online_run(test, idle_minutes=30).path).start()
    Participant.objects.update(seen_at=timezone.now() - timedelta(minutes=29))
    visitor.open(visitor.participant.path)
    Participant.objects.update(seen_at=F("seen_at") - timedelta(minutes=2))
    assert visitor.send("a", "b").stored[:2] == answered("a", "b")


def test_the_completion_code_is_not_shown_before_the_end(test):
    visitor = Visitor(online_run(test).path).start()
    person = visitor.participant
    information = visitor.open(f"{person.path}information/").text
    assert person.code not in information
    quoted = re.search(r"quote the code (\w+)", information)[1]
    assert list(matching(person.portal, quoted)) == [person]
    assert person.code in visitor.open(person.path).finish().text


def test_the_sweeper_ends_idle_sittings_without_a_visitor(test):
    gone, patient = (admit(online_run(test, idle_minutes=minutes)) for minutes in (30, 60))
    Participant.objects.update(seen_at=timezone.now() - timedelta(minutes=31))
    do_upkeep()
    assert list(Participant.objects.values_list("pk", "state", "sitting__state")) == [
        (gone.pk, "abandoned", "ended"),
        (patient.pk, "answering", "open"),
    ]
