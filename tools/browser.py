"""Amber's page in headless Chromium, inside a RealHost's dashboard."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from .real_host import PLUGIN, RealHost

CHROMIUM = os.environ.get("AMBER_CHROMIUM") or shutil.which("chromium")


PATIENCE_MS = 15_000


@contextmanager
def chromium() -> Iterator[Browser]:
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        yield browser
        browser.close()


class View:
    """Amber's page as its reader uses it."""

    def __init__(self, page: Page) -> None:
        self.page, self.frame = page, page.frame_locator("iframe")
        self.body, self.toast = self.frame.locator("body"), self.frame.locator(".toast")
        self.dialog = self.frame.locator("dialog").last

    def load(self) -> None:
        """After the dashboard has been opened or reloaded."""
        # A new AstrBot greets its admin with dialogs.
        self.page.add_style_tag(content=".v-overlay-container { display: none }")
        expect(self.frame.locator("main[aria-busy=false]")).to_be_visible()

    def settle(self) -> None:
        expect(self.frame.locator("[aria-busy=true]")).to_have_count(0)

    def open(self, *tabs: str) -> None:
        """A view, and perhaps one of its tabs."""
        for bar, name in zip((".top", ".tabs"), tabs, strict=False):
            self.frame.locator(bar).get_by_role("tab", name=name, exact=True).click()
            self.settle()

    def item(self, text: str) -> Locator:
        return self.frame.locator("main :is(.item, .setting, .person)", has_text=text)

    def press(self, name: str, within: Locator | None = None) -> None:
        (within or self.body).get_by_role("button", name=name, exact=True).first.click()
        self.settle()

    def pick(self, picker: Locator, words: str) -> None:
        """Search for an option, and take the first."""
        picker.click()
        self.dialog.get_by_role("searchbox").fill(words)
        before = self.frame.locator("dialog").count()
        self.page.keyboard.press("Enter")
        expect(self.frame.locator("dialog")).to_have_count(before - 1)
        self.settle()

    def fill(self, label: str, text: str) -> None:
        self.dialog.get_by_label(label, exact=True).fill(text)

    def confirm(self, name: str = "确定") -> None:
        self.press(name, self.dialog)
        expect(self.frame.locator("dialog")).to_have_count(0)


@contextmanager
def dashboard(
    browser: Browser, host: RealHost, locale: str = "zh-CN", **options: Any
) -> Iterator[View]:
    """Logged in, and showing the page. `options` are those of Playwright's contexts."""
    stored = {
        "token": host.dashboard.headers["Authorization"].removeprefix("Bearer "),
        "user": "astrbot",
        "astrbot-locale": locale,
        "themeMode": "system",
    }
    origin = str(host.dashboard.base_url).rstrip("/")
    storage = [{"name": name, "value": value} for name, value in stored.items()]
    page = browser.new_page(
        storage_state={"origins": [{"origin": origin, "localStorage": storage}]},
        timezone_id="Asia/Shanghai",
        **options,
    )
    # The dashboard asks the web for fonts, and has AstrBot ask it for news.
    page.route(re.compile(f"^(?!{re.escape(origin)}/)"), lambda route: route.abort())
    page.route(re.compile("/api/.*(update|market)"), lambda route: route.abort())
    page.goto(f"{origin}/#/plugin-page/{PLUGIN}/amber")
    page.set_default_timeout(PATIENCE_MS)
    view = View(page)
    view.load()
    yield view
    page.close()
