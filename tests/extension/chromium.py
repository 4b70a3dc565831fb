"""Real Chromium with the extension loaded. Streaming pages are routed, never fetched."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

EXTENSION_DIR = Path(__file__).resolve().parents[2] / "extension"
NETFLIX_URL = "https://www.netflix.com/browse"
# Sized for loaded machines; a passing test returns earlier.
TIMEOUT_MS = 45_000


class Chromium:
    def __init__(self, context):
        self.context, self.pages, self.errors = context, {}, []
        context.set_default_timeout(TIMEOUT_MS)
        context.route("https://**/*", self._handle_route)
        context.on("weberror", lambda event: self.errors.append(event.error.stack))
        # Installing opens the welcome page. It stays open to evaluate extension code in.
        self.control_page = self.wait_for_page("welcome.html")
        self.base_url = self.control_page.url.removesuffix("pages/welcome.html")

    def _handle_route(self, route):
        html = self.pages.get(route.request.url.partition("#")[0])
        route.fulfill(
            status=200 if html else 404, body=html, content_type="text/html;charset=utf-8"
        )

    def wait_for_page(self, name):
        def find_page():
            return next((page for page in self.context.pages if name in page.url), None)

        self.wait_until(find_page)
        find_page().wait_for_load_state()
        return find_page()

    def wait_until(self, condition):
        """Poll `condition`. Unlike `time.sleep`, this keeps Playwright's event loop running."""
        for _ in range(TIMEOUT_MS // 100):
            if condition():
                return
            self.context.pages[0].wait_for_timeout(100)
        raise AssertionError(f"`condition` was still false after {TIMEOUT_MS} ms.")

    def call_export(self, module, function, *arguments):
        """Call `function`, exported by the extension's `module`, and return its result."""
        script = "async ([module, name, args]) => (await import(module))[name](...args)"
        return self.control_page.evaluate(script, [f"/{module}", function, arguments])

    def load_settings(self):
        return self.call_export("lib/settings.js", "loadSettings")

    def update_settings(self, **changes):
        settings = {**self.load_settings(), **changes}
        self.control_page.evaluate("settings => chrome.storage.local.set({settings})", settings)

    def set_active_profiles(self, *profiles):
        self.update_settings(profiles=profiles, watching=[profile["id"] for profile in profiles])

    def reset_state(self, server_url):
        for page in self.context.pages[1:]:
            if page is not self.control_page:
                page.close()
        self.control_page.evaluate("chrome.storage.local.clear()")
        self.control_page.evaluate("chrome.storage.session.clear()")
        self.call_export("worker/store.js", "clearStores")
        self.update_settings(server=server_url)
        self.errors.clear()

    def expire_cached_answers(self):
        """Backdate every cached answer by a week, which exceeds every TTL."""
        self.control_page.evaluate("""() => new Promise((done) => {
            indexedDB.open("matinee").onsuccess = ({target: {result: database}}) => {
                const answers = database.transaction("answers", "readwrite").objectStore("answers");
                answers.transaction.oncomplete = () => done();
                answers.openCursor().onsuccess = ({target: {result: cursor}}) => {
                    cursor?.update({...cursor.value, saved: Date.now() - 7 * 86400e3});
                    cursor?.continue();
                };
            };
        })""")

    def set_pin(self, pin):
        self.update_settings(pin=self.call_export("lib/pin.js", "hashPin", pin))

    def stop_worker(self):
        states = []
        devtools = self.context.new_cdp_session(self.control_page)
        devtools.on(
            "ServiceWorker.workerVersionUpdated",
            lambda event: states.extend(version["runningStatus"] for version in event["versions"]),
        )
        devtools.send("ServiceWorker.enable")
        devtools.send("ServiceWorker.stopAllWorkers")
        self.wait_until(lambda: "stopped" in states)
        devtools.detach()

    def open_page(self, html, url=NETFLIX_URL, height=720):
        self.pages[url.partition("#")[0]] = html
        page = self.context.new_page()
        page.set_viewport_size({"width": 1280, "height": height})
        page.goto(url)
        return page

    def open_extension_page(self, name):
        page = self.context.new_page()
        page.goto(f"{self.base_url}pages/{name}")
        return page

    def open_popup(self, active_page):
        """Open the popup in a tab, then activate `active_page` so the popup reports on it."""
        popup = self.open_extension_page("popup.html")
        active_page.bring_to_front()
        return popup

    def get_toolbar_text(self, page):
        page.bring_to_front()
        return self.control_page.evaluate("""async () => {
            const [tab] = await chrome.tabs.query({active: true, currentWindow: true});
            return chrome.action.getBadgeText({tabId: tab.id});
        }""")


@contextlib.contextmanager
def launch_chromium(**options):
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as profile:
        context = playwright.chromium.launch_persistent_context(
            profile,
            executable_path=shutil.which("chromium"),
            args=[
                f"--disable-extensions-except={EXTENSION_DIR}",
                f"--load-extension={EXTENSION_DIR}",
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            ],
            **options,
        )
        with contextlib.closing(context):
            yield Chromium(context)


def enter_pin(page, pin):
    page.get_by_label("Parent’s PIN").fill(pin)
    page.get_by_role("button", name="Unlock").click(no_wait_after=True)


def build_profile(name, limit, **overrides):
    """Return a profile in the stored settings format."""
    defaults = {"age": 9, "topics": {}, "over": "blur", "unchecked": "blur", "exceptions": []}
    return {"id": name, "name": name, "limit": limit, **defaults, **overrides}
