from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from django.db import connection
from django.db.models import F
from django.test import Client

from tests import making
from tomlab.labs import links
from tomlab.labs.audit import COMMAND
from tomlab.labs.models import Attempt
from tomlab.labs.throttles import prune_attempts

IN, WRONG, WAIT = 302, 200, 429


def sign_in(password=making.PASSWORD, *, username="lead", address="192.0.2.1", client=None):
    form = {"username": username, "password": password}
    return (client or Client()).post("/sign-in/", form, REMOTE_ADDR=address)


def guess_from_everywhere(username="lead"):
    for number in range(25):
        sign_in("a guess", username=username, address=f"198.51.100.{number}")


def pass_time(minutes):
    Attempt.objects.update(at=F("at") - timedelta(minutes=minutes))


def test_after_five_wrong_passwords_even_the_right_one_waits_a_quarter_of_an_hour(lead):
    spellings = ("lead", "LEAD", " Lead", "ｌｅａｄ", "lead")
    assert {sign_in("a guess", username=name).status_code for name in spellings} == {WRONG}
    refusal = sign_in()
    assert refusal.status_code == WAIT and "Try again in 15 minutes" in refusal.text
    assert 0 < int(refusal["Retry-After"]) <= 900
    assert sign_in(address="192.0.2.2").status_code == IN
    pass_time(10)
    assert {sign_in().status_code for _ in range(6)} == {WAIT}
    pass_time(5)  # had the knocking counted, the wait would go on
    assert sign_in().status_code == IN


def test_a_class_behind_one_address_can_all_sign_in(lead):
    assert {sign_in().status_code for _ in range(55)} == {IN}


def test_a_name_without_an_account_is_treated_alike(db):
    statuses = [sign_in("a guess", username="nobody").status_code for _ in range(6)]
    assert statuses == [WRONG] * 5 + [WAIT]


def test_one_network_cannot_try_name_after_name(lead):
    for number in range(50):
        sign_in("a guess", username=f"name{number}", address=f"2001:db8::{number + 1}")
    assert sign_in(address="2001:db8::ffff").status_code == WAIT
    assert sign_in(address="2001:db8:1::1").status_code == IN


def test_strangers_cannot_lock_out_the_browser_that_the_owner_uses(lead):
    own = Client()
    sign_in(client=own)
    own.post("/sign-out/")
    guess_from_everywhere()
    assert sign_in().status_code == WAIT
    assert sign_in(client=own).status_code == IN
    statuses = [sign_in("a guess", client=own).status_code for _ in range(11)]
    assert statuses == [WRONG] * 10 + [WAIT]


def test_a_browser_is_known_for_its_own_account_only(lead, rater):
    own, other = Client(), Client()
    sign_in(client=own)
    sign_in(username=rater.username, client=other)
    name, theirs = (next(n for n in one.cookies if "known" in n) for one in (own, other))
    other.cookies[name] = other.cookies[theirs].value
    guess_from_everywhere()
    assert sign_in(client=other).status_code == WAIT


def test_a_reset_link_lets_the_owner_in_from_a_new_browser_for_good(lead):
    guess_from_everywhere()
    new, password = Client(), "quite another password"
    form = dict.fromkeys(("new_password1", "new_password2"), password)
    assert new.post(links.reset_link(lead, by=COMMAND), form).status_code == IN
    new.post("/sign-out/")
    assert sign_in(password, client=new).status_code == IN


def test_guesses_sent_at_once_over_separate_connections_share_one_count(transactional_db, lead):
    def guess(_):
        try:
            return sign_in("a guess").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(guess, range(24)))
    assert statuses.count(WRONG) <= 5 and set(statuses) <= {WRONG, WAIT}


def test_neither_name_nor_address_is_stored_and_old_counts_go(db):
    sign_in("a guess", username="typed-my-password-here")
    stored = str(list(Attempt.objects.values()))
    assert "typed" not in stored and "192.0.2.1" not in stored
    prune_attempts()
    assert Attempt.objects.exists()
    pass_time(15)
    prune_attempts()
    assert not Attempt.objects.exists()


def test_a_new_password_makes_strangers_of_the_browsers_that_knew_the_old_one(lead):
    own, other, password = Client(), Client(), "quite another password"
    sign_in(client=own)
    sign_in(client=other)
    form = dict.fromkeys(("new_password1", "new_password2"), password)
    own.post("/account/", {"form": "password", "old_password": making.PASSWORD, **form})
    guess_from_everywhere()
    assert sign_in("a guess", client=other).status_code == WAIT
    assert sign_in(password, client=own).status_code == IN


def test_a_browser_that_was_left_signed_in_cannot_guess_the_password_for_ever(lead, client_of):
    def send(form, password):
        new = dict.fromkeys(("new_password1", "new_password2"), "quite another password")
        fields = {"old_password": password, "password": password, "email": "x@example.org", **new}
        return client_of(lead).post("/account/", {"form": form, **fields}, follow=True).text

    for form in ("password", "address") * 5:
        assert "too many attempts" not in send(form, "a guess")
    for form in ("password", "address"):
        assert "too many attempts" in send(form, making.PASSWORD)
    lead.refresh_from_db()
    assert lead.email == "" and sign_in().status_code == IN
