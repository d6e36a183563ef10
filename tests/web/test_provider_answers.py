"""What the site sends to the OpenID Connect provider, and which of its answers it believes."""

import hashlib
import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from urllib.parse import parse_qsl, urlsplit

import pytest
import requests
from joserfc import jwt
from joserfc.jwk import KeySet, OctKey, RSAKey

from recommender.services.accounts import provider_links

START = "/sign-in/provider/"
DISCOVERY = "/.well-known/openid-configuration"
TOKEN = "/oauth2/token"
WRONG_TOKEN = "Its ID token has a wrong"


class Wire:
    """Notes each request to the provider by its path. `edits` has a function for a reply to change."""

    def __init__(self):
        self.sent, self.edits = {}, {}

    def carry(self, request, reply):
        path = urlsplit(request.url).path
        self.sent[path] = request
        if path in self.edits:
            reply._content = json.dumps(self.edits[path](reply.json())).encode()
        return reply


@pytest.fixture(autouse=True)
def wire(ada, settings, provider, monkeypatch):
    settings.OIDC = provider.register("http://testserver")
    provider_links.link(ada, "a-1")
    wire, send = Wire(), requests.Session.send
    monkeypatch.setattr(
        requests.Session, "send", lambda own, request, **how: wire.carry(request, send(own, request, **how))
    )
    return wire


@pytest.fixture
def sign_in(client, provider):
    return lambda: client.get(provider.answer(client.get(START).url, "a-1"))


@pytest.fixture(scope="module")
def key():
    return RSAKey.generate_key(auto_kid=True)


def signed_again(key, algorithm="RS256", **changes):
    """An edit that changes the claims in the provider's ID token, and signs it with this key."""

    def edit(reply):
        payload = reply["id_token"].split(".")[1]
        claims = json.loads(urlsafe_b64decode(payload + "==")) | changes
        return reply | {"id_token": jwt.encode({"alg": algorithm, "kid": key.kid}, claims, key)}

    return edit


def is_signed_in(client):
    return "_auth_user_id" in client.session


def test_the_verifier_fits_the_challenge(client, provider, wire):
    address = client.get(START).url
    client.get(provider.answer(address, "a-1"))
    asked = dict(parse_qsl(urlsplit(address).query))
    verifier = dict(parse_qsl(wire.sent[TOKEN].body))["code_verifier"]
    challenge = urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    assert (asked["code_challenge_method"], asked["code_challenge"]) == ("S256", challenge)
    assert verifier not in address


def test_a_new_key_works_once_it_is_published(client, sign_in, wire, key):
    wire.edits[TOKEN] = signed_again(key)
    assert WRONG_TOKEN in sign_in().text
    assert not is_signed_in(client)
    wire.edits["/jwks"] = lambda keys: KeySet([key]).as_dict(private=False)
    sign_in()
    assert is_signed_in(client)


@pytest.mark.parametrize(
    "change", [{"nonce": "another"}, {"aud": "another"}, {"iss": "https://id.example.org"}, {"exp": 1}]
)
def test_a_token_for_another_sign_in_is_refused(client, sign_in, wire, key, change):
    wire.edits = {
        TOKEN: signed_again(key, **change),
        "/jwks": lambda keys: KeySet([key]).as_dict(private=False),
    }
    assert WRONG_TOKEN in sign_in().text
    assert not is_signed_in(client)


def test_an_answer_with_no_id_token_is_refused(client, sign_in, wire):
    unsigned = {"userinfo": {"sub": "a-1"}, "token_type": "Bearer"}
    wire.edits[TOKEN] = lambda reply: unsigned | {"access_token": reply["access_token"]}
    assert "It sent no ID token" in sign_in().text
    assert not is_signed_in(client)


def test_the_issuer_may_differ_only_by_a_final_slash(client, provider, wire):
    wire.edits[DISCOVERY] = lambda reply: reply | {"issuer": f"{provider.url}/"}
    assert client.get(START).url.startswith(provider.url)
    wire.edits[DISCOVERY] = lambda reply: reply | {"issuer": f"{provider.url}/another"}
    assert "calls itself by another address" in client.get(START).text


def test_the_secret_goes_in_the_form_if_the_provider_asks(sign_in, wire, settings):
    methods = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    wire.edits[DISCOVERY] = lambda reply: reply | methods
    sign_in()
    assert dict(parse_qsl(wire.sent[TOKEN].body))["client_secret"] == settings.OIDC.client_secret
    assert "Authorization" not in wire.sent[TOKEN].headers


@pytest.mark.parametrize("reply", [{}, [], None])
def test_an_empty_answer_signs_nobody_in_and_unlinks_nobody(client, sign_in, wire, ada, reply):
    wire.edits[TOKEN] = lambda _: reply
    assert sign_in().status_code == 503
    assert not is_signed_in(client)
    assert provider_links.is_linked(ada)


@pytest.mark.parametrize("offered", [["HS256"], ["RS256", "HS256"]])
def test_a_token_signed_with_the_secret_names_the_setting_to_change(client, sign_in, wire, settings, offered):
    """Authentik with no signing key offers only HS256, and publishes an object with no keys."""
    secret = OctKey.import_key(settings.OIDC.client_secret, {"kid": "secret"})
    wire.edits = {
        DISCOVERY: lambda reply: reply | {"id_token_signing_alg_values_supported": offered},
        TOKEN: signed_again(secret, "HS256"),
        "/jwks": lambda keys: {},
    }
    page = sign_in().text
    assert "(HS256)" in page
    assert "choose a “Signing Key”" in page
    assert not is_signed_in(client)
