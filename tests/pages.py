"""The console in a browser tab."""

from contextlib import contextmanager

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@contextmanager
def tab(browser, url):
    """Fails on a script error, and on any request to another address."""
    with browser.new_context() as context:
        page, faults = context.new_page(), []
        origin = "/".join(str(url).split("/")[:3])
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(str(url))
        yield page
        assert faults == []


def sign_in(page, name="first", key=None):
    page.get_by_label("Your name").fill(name)
    if key:
        page.get_by_label("Operators' key").fill(key)
    page.keyboard.press("Enter")
