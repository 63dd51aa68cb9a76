from django.contrib.auth.models import User
from django.core.management import call_command

from composer.models import Ruleset
from composer.tokens import services as tokens
from rulewright.first_start import load_examples, setup_token
from tests.browsing import PASSWORD


def test_the_examples_are_loaded_and_published_once(db):
    load_examples()
    assert Ruleset.objects.get(slug="loan").live.number == 1
    assert Ruleset.with_flows.get(slug="claim-handling").live.number == 1
    assert Ruleset.objects.get(slug="motor").saved_tests.count() == 9
    Ruleset.objects.filter(slug="loan").delete()
    load_examples()
    assert not Ruleset.objects.filter(slug="loan").exists()


def test_the_setup_link_works_once(db, client):
    link = f"/setup/{setup_token()}/"
    assert client.get("/setup/guess/").status_code == 404
    client.post(link, {"username": "ada", "password1": PASSWORD, "password2": PASSWORD})
    assert User.objects.get().is_superuser
    assert client.get(link).status_code == 404
    User.objects.update(is_superuser=False)
    assert client.get(link).status_code == 404


def test_a_token_made_first_spoils_neither_the_examples_nor_the_link(db, client):
    link = f"/setup/{setup_token()}/"
    tokens.issue("shop", tokens.role_named("admin"))
    load_examples()
    assert Ruleset.objects.filter(slug="loan").exists()
    assert client.get(link).status_code == 200


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes detected" in capsys.readouterr().out
