"""Real Firefox with the Firefox zip installed, driven by Marionette."""

import contextlib
import json
import shutil
import ssl
import subprocess

from marionette_driver.addons import Addons
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette

from ratings.web.extension_zips import build_zip
from tests.extension.stub_server import run_stub_server
from tests.servers import get_free_port, kill_tree, wait_until

HOST = "www.netflix.com"
# Returns the first rendered match of a selector that contains a text, searching shadow roots too.
FIND_SCRIPT = """const [selector, text] = arguments;
    const hosts = document.querySelectorAll("matinee-badge, matinee-card, matinee-player");
    return [document, ...[...hosts].map((host) => host.shadowRoot)]
        .flatMap((root) => [...root.querySelectorAll(selector)])
        .find((node) => node.checkVisibility() && node.textContent.includes(text))"""


class Firefox:
    def __init__(self, driver, site, addon_id):
        self.driver, self.site, self.addon_id = driver, site, addon_id
        # Installing opens the welcome page. It stays open to evaluate extension code in.
        self.control_tab = self.switch_to_page("welcome.html")
        self.pages_url = driver.get_url().removesuffix("welcome.html")

    def switch_to_tab(self, handle):
        self.driver.switch_to_window(handle)

    def switch_to_page(self, name):
        def find_handle():
            for handle in reversed(self.driver.window_handles):
                self.switch_to_tab(handle)
                if name in self.driver.get_url():
                    return handle
            return None

        return wait_until(find_handle, 45, name)

    def open_tab(self, url):
        handle = self.driver.open("tab", focus=True)["handle"]
        self.switch_to_tab(handle)
        self.driver.navigate(url)
        return handle

    def open_page(self, html, path="/browse"):
        self.site.pages[path] = html
        return self.open_tab(f"https://{HOST}:{self.site.server_port}{path}")

    def open_extension_page(self, name):
        return self.open_tab(self.pages_url + name)

    def reset_state(self, **settings):
        for handle in self.driver.window_handles:
            if handle != self.control_tab:
                self.switch_to_tab(handle)
                self.driver.close()
        self.switch_to_tab(self.control_tab)
        script = "return window.browser.storage.local.set({settings: JSON.parse(arguments[0])})"
        self.driver.execute_script(script, [json.dumps(settings)], sandbox=None)

    def find_element(self, selector, text=""):
        def find_match():
            # The page may be reloading.
            with contextlib.suppress(MarionetteException):
                return self.driver.execute_script(FIND_SCRIPT, [selector, text])

        return wait_until(find_match, 45, f"{selector} with the text {text!r}")

    def click_button(self, text):
        self.find_element("button", text).click()

    def enter_pin(self, pin):
        self.find_element("#unlock input").send_keys(pin)
        self.click_button("Unlock")

    def stop_background_script(self):
        script = """const { extension } = WebExtensionPolicy.getByID(arguments[0]);
            return extension.terminateBackground({ disableResetIdleForTest: true })"""
        with self.driver.using_context("chrome"):
            self.driver.execute_script(script, [self.addon_id])


def _create_tls_context(directory):
    pem = directory / "site.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST}".split()
    subprocess.run(["openssl", *request, "-keyout", pem, "-out", pem], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    return tls


@contextlib.contextmanager
def launch_firefox(directory):
    """Yield a Firefox that resolves HOST to a local HTTPS server."""
    with contextlib.ExitStack() as cleanup:
        site = cleanup.enter_context(run_stub_server(_create_tls_context(directory)))
        proxy = cleanup.enter_context(run_stub_server())
        port = get_free_port()
        preferences = {
            "marionette.port": port,
            "network.dns.localDomains": HOST,
            # All other requests are proxied to a stub server, which forwards nothing.
            "network.proxy.type": 1,
            "network.proxy.no_proxies_on": HOST,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            **{f"network.proxy.{scheme}": "127.0.0.1" for scheme in ("http", "ssl")},
            **{f"network.proxy.{scheme}_port": proxy.server_port for scheme in ("http", "ssl")},
        }
        lines = [f'user_pref("{key}", {json.dumps(value)});' for key, value in preferences.items()]
        (directory / "user.js").write_text("\n".join(lines))
        executable = shutil.which("firefox-esr") or "firefox"
        flags = ["--headless", "--marionette", "--remote-allow-system-access", "--no-remote"]
        cleanup.callback(kill_tree, subprocess.Popen([executable, *flags, "--profile", directory]))
        driver = Marionette(port=port)
        driver.start_session({"acceptInsecureCerts": True}, timeout=120)
        cleanup.callback(driver.delete_session)
        (directory / "matinee.zip").write_bytes(build_zip("firefox"))
        addon_id = Addons(driver).install(str(directory / "matinee.zip"), temp=True)
        yield Firefox(driver, site, addon_id)
