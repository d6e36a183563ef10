from rest_framework.test import APIClient

from recommender.models import ApiToken, User
from tests.support.site import PASSWORD


def ask(username="ada", password=PASSWORD, **headers):
    return APIClient().post("/api/v1/tokens/", {"username": username, "password": password}, **headers)


def me(token):
    return APIClient().get("/api/v1/me/", HTTP_AUTHORIZATION=f"Token {token}")


def test_each_token_is_new_and_stored_hashed(ada):
    first, second = ask().json()["token"], ask("ADA").json()["token"]
    assert first != second
    assert (
        me(first).json()
        == me(second).json()
        == {"id": ada.pk, "username": "ada", "is_staff": False, "algorithm": "best-match"}
    )
    assert first not in str(list(ApiToken.objects.values()))


def test_a_wrong_token_or_a_deactivated_account_is_refused(ada):
    token = ask().json()["token"]
    assert me(token[::-1]).status_code == 401
    User.objects.update(is_active=False)
    assert me(token).status_code == 401


def test_a_rater_cannot_sign_in_even_if_given_a_password(films):
    rater = User.objects.exclude(dataset=None).first()
    rater.set_password(PASSWORD)
    rater.is_active = True
    rater.save()
    assert ask(rater.username).status_code == 400


def test_guessing_is_throttled_whatever_address_the_caller_claims(ada):
    statuses = [ask(password="guess", HTTP_X_FORWARDED_FOR=f"192.0.2.{n}").status_code for n in range(6)]
    assert statuses == [400] * 5 + [429]
    assert 0 < int(ask()["Retry-After"]) <= 300
    assert ask(REMOTE_ADDR="127.0.0.2").status_code == 201


def test_right_passwords_do_not_count(ada):
    assert {ask().status_code for _ in range(8)} == {201}


def test_calls_are_limited_for_each_member(api, settings):
    settings.API_RATE = (3, 10**10)
    replies = [api.get("/api/v1/me/") for _ in range(4)]
    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert int(replies[-1]["Retry-After"]) > 0
