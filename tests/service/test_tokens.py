"""Issuing, using and revoking tokens, and the limit on signing in."""

import pytest
from django.core.exceptions import PermissionDenied
from rest_framework.test import APIClient

from composer.services.errors import Refused
from composer.tokens import services
from composer.tokens.models import Token
from tests.browsing import PASSWORD
from tests.service.samples import error, version_saying


def issue(name, role, by=None):
    return services.issue(name, services.role_named(role), by=by)


def client_with(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_stored_only_as_a_hash(db):
    _, secret = issue("shop", "runner")
    assert secret[9:] not in str(Token.objects.values().get())


def test_no_token_is_answered_with_how_to_send_one(db):
    answer = APIClient().get("/api/rulesets/")
    assert (error(answer, 401)["code"], answer["WWW-Authenticate"]) == ("unauthenticated", "Bearer")


@pytest.mark.parametrize(
    ("take_back", "status"),
    [
        (lambda token: services.revoke(token, token.account), 401),
        (lambda token: type(token.account).objects.update(is_active=False), 401),
        (lambda token: token.account.groups.clear(), 403),
        (lambda token: token.role.permissions.clear(), 403),
    ],
)
def test_what_is_taken_back_holds_for_the_next_request(db, take_back, status):
    token, secret = issue("shop", "viewer")
    assert client_with(secret).get("/api/rulesets/").status_code == 200
    take_back(token)
    assert client_with(secret).get("/api/rulesets/").status_code == status


def test_a_token_keeps_its_own_role_when_its_account_has_more(ada):
    _, of_service = issue("shop", "viewer")
    issue("shop", "admin")
    _, of_administrator = issue("ada", "viewer")
    for secret in (of_service, of_administrator):
        error(client_with(secret).post("/api/rulesets/", {"name": "New"}), 403)


def test_a_limited_token_creates_and_runs_its_own_rulesets_alone(api_as, live_loan):
    client = api_as("publisher", ["own"])
    error(client.post("/api/rulesets/", {"slug": "other"}), 403)
    assert "limited to the rulesets own" in error(client.post(live_loan, {}), 403)["message"]
    client.post("/api/rulesets/", {"slug": "own", "source": version_saying(1)})
    assert client.post("/api/rulesets/own/runs/?version=draft", {}).status_code == 200


def test_a_token_promotes_no_person(user_in):
    user_in("viewer", "vera")
    with pytest.raises(Refused, match="is a person who may do less"):
        issue("vera", "admin")


def test_a_person_makes_tokens_only_for_themselves_and_within_their_role(ben, ada):
    assert issue("ben", "runner", by=ben)[0].account == ben
    for name, role in (("ben", "admin"), ("shop", "runner")):
        with pytest.raises(PermissionDenied):
            issue(name, role, by=ben)
    with pytest.raises(Refused, match="makes their own tokens"):
        issue("ben", "runner", by=ada)


def test_a_person_neither_sees_nor_revokes_anothers_token(client, ben):
    token, _ = issue("shop", "runner")
    client.force_login(ben)
    assert token.hint not in client.get("/tokens/").text
    assert client.post(f"/tokens/{token.pk}/revoke/").status_code == 404


def test_a_program_replaces_a_token(api, live_loan):
    wish = {"account": "shop", "role": "Runner", "rulesets": ["loan"], "note": "Checkout"}
    made = api.post("/api/tokens/", wish)
    secret, token = made.json().values()
    assert (made.status_code, made["Cache-Control"]) == (201, "no-store")
    assert token.items() >= (wish | {"role": "runner", "created_by": "admin-service"}).items()
    assert client_with(secret).post(live_loan, {}).status_code == 200
    listed = api.get("/api/tokens/")
    assert [each["rulesets"] for each in listed.json()["results"]] == [["loan"], None]
    assert secret not in listed.text + api.get(f"/api/tokens/{token['id']}/").text
    assert api.post(f"/api/tokens/{token['id']}/revoke/").json()["revoked_by"] == "admin-service"
    error(client_with(secret).post(live_loan, {}), 401)


def test_a_lesser_token_of_an_administrator_makes_and_revokes_none(ada):
    token, _ = issue("ada", "admin")
    client = client_with(issue("ada", "publisher")[1])
    error(client.post("/api/tokens/", {"role": "viewer"}), 403)
    error(client.post(f"/api/tokens/{token.pk}/revoke/"), 403)


@pytest.mark.parametrize(
    ("wish", "status", "words"),
    [
        ({"role": "king"}, 400, "role: There is no role king"),
        ({"role": "runner", "rulesets": []}, 400, "rulesets: This list may not be empty"),
        ({"role": "runner", "ruleset": ["loan"]}, 400, "Did you mean rulesets"),
        ({"role": "admin", "account": "ada"}, 409, "ada is a person"),
    ],
)
def test_a_wrong_wish_makes_no_token(api, ada, wish, status, words):
    assert words in error(api.post("/api/tokens/", wish), status)["message"]
    assert Token.objects.count() == 1


@pytest.mark.parametrize("page", ["/sign-in/", "/admin/login/"])
def test_after_five_wrong_passwords_even_the_right_one_must_wait(client, ada, page):
    def sign_in(password, **more):
        return client.post(page, {"username": "ada", "password": password}, **more)

    assert [sign_in("wrong").status_code for _ in range(5)] == [200] * 4 + [429]
    assert sign_in(PASSWORD, HTTP_X_FORWARDED_FOR="192.0.2.9").status_code == 429
    assert sign_in(PASSWORD, REMOTE_ADDR="192.0.2.1").status_code == 302


def test_behind_a_proxy_attempts_count_for_the_address_that_the_proxy_saw(client, ada, settings):
    def sign_in(password, forwarded):
        return client.post(
            "/sign-in/", {"username": "ada", "password": password}, HTTP_X_FORWARDED_FOR=forwarded
        )

    settings.PUBLIC_URL = "http://rules.example"
    for made_up in range(5):
        sign_in("wrong", f"192.0.2.{made_up}, 198.51.100.1")
    assert [sign_in(PASSWORD, f"198.51.100.{last}").status_code for last in (1, 2)] == [429, 302]


@pytest.mark.parametrize("name", ["\0", "x" * 5000])
def test_a_junk_name_does_not_break_signing_in(client, db, name):
    assert client.post("/sign-in/", {"username": name, "password": "x"}).status_code == 200
