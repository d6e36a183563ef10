import re

import pytest
from django.utils import timezone

from recommender.models import ApiToken, Feed, Invitation, User
from recommender.services.accounts import feeds, members, tokens
from recommender.services.histories import ratings
from tests.support.fixtures import add_films, api_as, make_member
from tests.support.site import PASSWORD

pytestmark = pytest.mark.django_db
NEW = "another long password"


def sign_up(client, username="cy", path="/sign-up/"):
    return client.post(path, {"username": username, "password1": PASSWORD, "password2": PASSWORD})


def test_signing_up_leads_to_the_first_visit(client, settings):
    settings.SIGNUP = "open"
    assert sign_up(client).url == "/welcome/"
    assert client.get("/welcome/").status_code == 200


@pytest.mark.parametrize(("username", "is_free"), [("ADA", False), ("1:7", False), ("7", True)])
def test_raters_take_no_names_but_members_do(client, settings, ada, films, username, is_free):
    settings.SIGNUP = "open"
    assert (sign_up(client, username).status_code == 302) == is_free


def test_an_invitation_is_needed_by_default_and_works_once(client):
    assert sign_up(client).status_code == 403
    path = members.invite(Invitation())
    assert sign_up(client, path=path).status_code == 302
    client.logout()
    assert sign_up(client, "di", path).status_code == 403


def test_an_expired_invitation_is_refused(client):
    path = members.invite(Invitation())
    Invitation.objects.update(expires_at=timezone.now())
    assert "expired" in sign_up(client, path=path).text
    assert not User.objects.exists()


def test_closed_refuses_invitations_too(client, settings):
    path = members.invite(Invitation())
    settings.SIGNUP = "closed"
    assert sign_up(client, path=path).status_code == 403


@pytest.mark.parametrize("path", ["/sign-in/", "/admin/login/"])
def test_sign_in_is_throttled(client, path):
    make_member("boss", is_staff=True)
    for _ in range(5):
        assert client.post(path, {"username": "boss", "password": "guess"}).status_code == 200
    refusal = client.post(path, {"username": "Boss", "password": PASSWORD})
    assert (refusal.status_code, "Retry-After" in refusal) == (429, True)
    assert "Too many attempts" in refusal.text


def test_a_member_cannot_sign_in_to_the_admin(client, ada):
    assert client.post("/admin/login/", {"username": "ada", "password": PASSWORD}).status_code == 200


def test_changing_the_password_and_signing_out(signed_in):
    signed_in.post(
        "/account/password/", {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW}
    )
    signed_in.post("/sign-out/")
    assert signed_in.get("/account/").status_code == 302
    assert signed_in.post("/sign-in/", {"username": "ada", "password": NEW}).url == "/for-you/"


@pytest.mark.parametrize(("password", "email"), [(PASSWORD, "a@example.org"), ("guess", "")])
def test_changing_the_email_needs_the_password(signed_in, password, email):
    signed_in.post("/account/email/", {"email": "a@example.org", "password": password})
    assert User.objects.get().email == email


def test_without_email_no_page_claims_to_send_any(client, mailoutbox):
    make_member("ada", email="ada@example.org")
    assert "does not send email" in client.post("/reset/", {"email": "ada@example.org"}).text
    assert not mailoutbox


def test_a_reset_by_email_is_throttled(client, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    make_member("ada", email="ada@example.org")
    statuses = [client.post("/reset/", {"email": "ada@example.org"}).status_code for _ in range(4)]
    assert (statuses, len(mailoutbox)) == ([302, 302, 302, 429], 3)
    assert "new_password1" in client.get(re.search(r"http\S+", mailoutbox[0].body)[0], follow=True).text


def test_a_link_from_staff_works_once(client, staff, ada):
    page = staff.post(
        "/admin/recommender/user/", {"action": "make_reset_links", "_selected_action": [ada.pk]}
    )
    link = re.search(r"http://\S+/reset/[^<]+", page.text)[0]
    client.post(client.get(link).url, {"new_password1": NEW, "new_password2": NEW})
    assert User.objects.get(pk=ada.pk).check_password(NEW)
    assert "has been used" in client.get(link, follow=True).text


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(signed_in, ada):
    token = re.search(r'secret">(\w+)', signed_in.post("/account/", {"name": "script"}).text)[1]
    assert token not in signed_in.get("/account/").text
    api_as(make_member("ben"))
    for pk in ApiToken.objects.values_list("pk", flat=True):
        signed_in.post(f"/account/tokens/{pk}/revoke/")
    assert ApiToken.objects.get().user.username == "ben"


def change_password(client, old=PASSWORD, **fields):
    form = {"old_password": old, "new_password1": NEW, "new_password2": NEW, **fields}
    return client.post("/account/password/", form)


def reset_password(client, user):
    client.post(client.get(members.reset_path(user)).url, {"new_password1": NEW, "new_password2": NEW})


@pytest.mark.parametrize(("route", "left"), [("reset", 0), ("staff", 0), ("ticked", 0), ("unticked", 1)])
def test_a_new_password_ends_tokens_and_the_feed(signed_in, staff, ada, api, route, left):
    ada.refresh_from_db()
    feeds.renew_feed(ada)
    if route == "reset":
        reset_password(signed_in, ada)
    elif route == "staff":
        staff.post(f"/admin/recommender/user/{ada.pk}/password/", {"password1": NEW, "password2": NEW})
    else:
        assert re.search(r'name="end_access"[^>]* checked', signed_in.get("/account/password/").text)
        change_password(signed_in, end_access=route == "ticked")
    assert User.objects.get(pk=ada.pk).check_password(NEW)
    assert (ApiToken.objects.count(), Feed.objects.count()) == (left, left)


def test_guesses_at_the_old_password_are_limited(signed_in, staff):
    assert [change_password(signed_in, "guess").status_code for _ in range(6)] == [200] * 5 + [429]
    assert change_password(signed_in).status_code == 429
    assert staff.post("/admin/password_change/").url == "/account/password/"


def test_a_reset_says_whose_it_is_and_lifts_the_lock_elsewhere(client, ada):
    def sign_in(password):
        return client.post("/sign-in/", {"username": "ada", "password": password}, REMOTE_ADDR="192.0.2.1")

    assert [sign_in("guess").status_code for _ in range(6)][-1] == 429
    assert "<strong>ada</strong>" in client.get(members.reset_path(ada), follow=True).text
    reset_password(client, ada)
    assert sign_in(NEW).status_code == 302


def test_asking_for_a_reset_says_what_to_do_if_nothing_comes(client, settings):
    settings.SENDS_EMAIL = True
    assert "spam folder" in client.post("/reset/", {"email": "a@example.org"}, follow=True).text


def test_an_email_address_is_removed_only_on_purpose(signed_in, ada):
    members.set_email(ada, "a@example.org")
    assert "Enter the new address" in signed_in.post("/account/email/", {"password": PASSWORD}).text
    assert User.objects.get().email
    page = signed_in.post("/account/email/", {"password": PASSWORD, "remove": "on"}, follow=True)
    assert ("is removed" in page.text, User.objects.get().email) == (True, "")


@pytest.mark.parametrize(("taken", "wanted"), [("Émile", "émile"), ("ольга", "ОЛЬГА"), ("STRASSE", "straße")])
def test_names_ignore_case_in_any_alphabet(client, settings, taken, wanted):
    settings.SIGNUP, user = "open", make_member(taken)
    assert "already exists" in sign_up(client, wanted).text
    assert members.check_password(wanted, PASSWORD, address="") == user


def test_stored_names_that_differ_only_in_case_each_sign_in():
    for user in [make_member("Straße"), make_member("strasse")]:
        user.full_clean()
        assert members.check_password(user.username, PASSWORD, address="") == user


@pytest.mark.parametrize("header", ["{}", " {} ", "Token {}"])
def test_a_token_works_as_the_account_page_shows_it(client, ada, header):
    statuses = [
        client.get("/api/v1/me/", HTTP_AUTHORIZATION=header.format(token)).status_code
        for token in (tokens.create_token(ada), "wrong")
    ]
    assert statuses == [200, 401]


def test_a_feed_with_no_film_that_radarr_can_use_is_an_error(client, ada):
    path = feeds.renew_feed(ada)
    assert client.get(path).status_code == 409
    _, known = add_films(("Unknown", 2001), ("Known", 2000, (), (), "tt0000001", 5))
    assert client.get(path).status_code == 200
    ratings.rate(ada, known, 4)
    assert "TMDB id" in client.get(path).json()["detail"]
