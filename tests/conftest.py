import os

import pytest

from tests.browsing import EXAMPLES, PASSWORD, program

pytest_plugins = ["tests.flows.fixtures", "tests.service.fixtures"]

QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
REPORT_CSP = """document.addEventListener("securitypolicyviolation",
    (event) => console.error(`CSP violation: ${event.violatedDirective} ${event.blockedURI}`))"""


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker(pytest.mark.browser)
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker(pytest.mark.database)


@pytest.fixture
def ada(django_user_model):
    """An administrator."""
    return django_user_model.objects.create_superuser("ada", password=PASSWORD)


@pytest.fixture
def user_in(django_user_model):
    """Makes a user in the group of the given role."""

    def user_in(role, name=None):
        user = django_user_model.objects.create_user(name or role, password=PASSWORD)
        user.groups.add(user.groups.model.objects.get(name=role))
        return user

    return user_in


@pytest.fixture
def ben(user_in):
    """A colleague who may write and publish, but not see sensitive values."""
    return user_in("publisher", "ben")


@pytest.fixture
def make_ruleset(ada):
    """Stores a text as a draft."""
    from composer.services import rulesets

    return lambda text, name="Test": rulesets.create(name, text, ada)


@pytest.fixture
def loan(make_ruleset):
    return make_ruleset((EXAMPLES / "loan" / "loan.rules").read_text(encoding="utf-8"), "Loan")


@pytest.fixture
def signed_in(client, ada):
    client.force_login(ada)
    return client


@pytest.fixture(scope="module")
def browser():
    executable = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    # Playwright keeps an event loop running in this thread, which Django mistakes for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=QUIET_CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture
def open_window(browser):
    """Opens a window with cookies of its own. A console error or CSP violation in it fails the test."""
    contexts, errors = [], []

    def open_window(base_url):
        context = browser.new_context(
            base_url=base_url, viewport={"width": 1280, "height": 800}, reduced_motion="reduce"
        )
        contexts.append(context)
        context.set_default_timeout(15_000)
        context.add_init_script(REPORT_CSP)
        context.on("console", lambda line: line.type == "error" and errors.append((line.text, line.location)))
        context.on("weberror", lambda failure: errors.append(failure.error))
        return context.new_page()

    yield open_window
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def page_of(live_server, transactional_db, open_window, settings):
    """Opens a window on the live server, signed in as the given user."""
    from django.test import Client

    def page_of(user):
        client = Client()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        page = open_window(live_server.url)
        page.context.add_cookies(
            [{"name": name, "value": client.cookies[name].value, "url": live_server.url}]
        )
        return page

    return page_of


@pytest.fixture
def page(page_of, ada):
    return page_of(ada)
