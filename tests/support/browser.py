"""Finds Chromium, or installs one. `python -m tests.support.browser` does that ahead of the tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import sync_playwright

NAMES = [
    # The same engine, at a third of the cost of a page.
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"viewport": {"width": 375, "height": 740}, "color_scheme": "dark"}
_SERIOUS_FAULTS = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"], selectors: false});
    return violations.filter(each => /serious|critical/.test(each.impact)).map(each => [each.id, each.nodes[0].html]);
}"""
_FAULTS_OF_EACH = f"""async ([paths, withAxe]) => {{
    const faults = [];
    for (const path of paths) {{
        const answer = await fetch(path), html = await answer.text();
        const drawn = new DOMParser().parseFromString(html, "text/html");
        const sheets = page => [...page.querySelectorAll("link[rel=stylesheet]")];
        const lacking = (one, other) => sheets(one).filter(each => !sheets(other).some(its => its.href == each.href));
        lacking(document, drawn).forEach(each => each.remove());
        await Promise.all(lacking(drawn, document).map(each => new Promise(loaded =>
            Object.assign(document.head.appendChild(each.cloneNode()), {{onload: loaded}}))));
        [document.body, document.title] = [drawn.body, drawn.title];
        const tooWide = [...document.querySelectorAll("html, .scroller, .scroller :is(.card, .list)")]
            .filter(each => each.scrollWidth > each.clientWidth).map(each => `too wide: ${{each.className}}`);
        const found = answer.redirected ? ["redirected"] : answer.ok ? tooWide : [answer.status];
        if (html.includes("has no words for")) found.push("an action without a sentence");
        if (withAxe) found.push(...await ({_SERIOUS_FAULTS})());
        faults.push(...found.map(fault => [path, fault]));
    }}
    return faults;
}}"""


def find(playwright):
    candidates = [os.environ.get("NATMEM_TEST_CHROMIUM", ""), *NAMES, playwright.chromium.executable_path]
    return next((path for name in candidates if name and (path := shutil.which(name)) and _runs(path)), None)


def _runs(path):
    # Ubuntu's chromium-browser can be a script that only asks for a snap.
    return subprocess.run([path, "--version"], capture_output=True).returncode == 0


def launch(playwright):
    path = find(playwright)
    assert path, "No Chromium was found. Run scripts/test, or name one in NATMEM_TEST_CHROMIUM."
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


def serious_faults(page):
    """Of accessibility, by axe. Only the faults leave the browser: its whole report is slow to pass on."""
    page.evaluate(AXE_SCRIPT)
    return [(page.url, *fault) for fault in page.evaluate(_SERIOUS_FAULTS)]


def faults_of_each(page, paths, *, with_axe=False):
    """Each takes the place of the last, with its styles and without its scripts. It spares hundreds of loads."""
    if with_axe:
        page.evaluate(AXE_SCRIPT)
    return page.evaluate(_FAULTS_OF_EACH, [paths, with_axe])


def install():
    with sync_playwright() as playwright:
        ways = [[sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]]
        if os.geteuid() == 0 and Path("/etc/debian_version").exists():
            ways.insert(0, ["sh", "-c", "apt-get update -qq && apt-get install -y -qq chromium-headless-shell"])
        while not find(playwright):
            if not ways:
                sys.exit("Chromium could not be installed. Install it, or name one in NATMEM_TEST_CHROMIUM.")
            subprocess.run(ways.pop(0), env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})


if __name__ == "__main__":
    install()
