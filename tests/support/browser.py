"""A real browser. Any script error or breach of the content security policy fails the test."""

import shutil

import pytest

PHONE = {"width": 360, "height": 740}
PATIENCE_MS = 30_000
INSECURE_HOST = "club.test"
"""The browser takes it for this machine, and treats it as it would a laptop's address on a club's wifi."""
NO_OTHER_HOSTS = f"MAP {INSECURE_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1"


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django mistakes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        chromium = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--no-proxy-server", f"--host-resolver-rules={NO_OTHER_HOSTS}"]
        )
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(browser):
    """Open a page as another visitor would, on a phone unless Playwright's options say otherwise."""
    contexts, errors = [], []

    def note(message):
        # A refused form or a dropped connection is logged too, and tests cause those on purpose.
        expected = message.text.startswith(("Failed to load resource", "htmx:", "Response Status Error"))
        missing_asset = "404" in message.text and "/static/" in message.location["url"]
        if message.type == "error" and (missing_asset or not expected):
            errors.append(f"{message.text} ({message.location['url']})")

    def open_page(**options):
        context = browser.new_context(**{"viewport": PHONE, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note)
        context.on("weberror", lambda failure: errors.append(str(failure.error)))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not errors, "The browser reported:\n" + "\n".join(errors)


@pytest.fixture
def page(new_page):
    return new_page()


def sign_in(page, site_url, user):
    """Give the page a user's session, without the form."""
    from django.test import Client

    client = Client()
    client.force_login(user)
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": site_url} for name, cookie in client.cookies.items()]
    )


def scrolls_sideways(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def enter_knock(pad, knocker, theirs, defenders, upcard=None):
    """Score a hand on a pad, as a thumb would. `theirs` is None for gin."""
    pad.get_by_role("group", name="Who knocked?").get_by_text(knocker, exact=True).click()
    if theirs is None:
        pad.get_by_label("Gin", exact=True).check()
    else:
        pad.fill("[name=knocker_deadwood]", str(theirs))
    pad.fill("[name=defender_deadwood]", str(defenders))
    if upcard:
        pad.select_option("[name=upcard]", upcard)
    pad.get_by_role("button", name="Score the hand").click()
