"""Real Chromium for tests of the server's pages."""

import os
import shutil
from contextlib import contextmanager
from unittest.mock import patch

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import sync_playwright


@contextmanager
def open_page(base_url, **context_options):
    """Yield a page, and fail the test on a script error or a Content Security Policy violation."""
    errors = []

    def record_csp_violation(message):
        if "Content Security Policy" in message.text:
            errors.append(message.text)

    # Playwright runs an event loop in this thread, which Django detects as an async context.
    with patch.dict(os.environ, DJANGO_ALLOW_ASYNC_UNSAFE="1"), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_context(base_url=base_url, **context_options).new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", record_csp_violation)
        yield page
        browser.close()
    assert errors == []


def find_serious_violations(page):
    """Return axe-core's serious and critical violations on `page`, in both colour schemes."""
    violations = []
    for scheme, extra_options in (("light", {}), ("dark", {"runOnly": ["color-contrast"]})):
        page.emulate_media(color_scheme=scheme)
        options = {"resultTypes": ["violations"], "preload": False, **extra_options}
        violations += [
            f"{page.url} ({scheme}): {violation['id']} at {node['target']}"
            for violation in Axe().run(page, options=options).response["violations"]
            for node in violation["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
    return violations
