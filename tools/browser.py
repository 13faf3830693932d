"""Amber's page in headless Chromium, inside a RealHost's dashboard."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page, sync_playwright

from .real_host import PLUGIN, RealHost

CHROMIUM = os.environ.get("AMBER_CHROMIUM") or shutil.which("chromium")


@contextmanager
def dashboard(host: RealHost, locale: str = "zh-CN", **options: Any) -> Iterator[Page]:
    """Logged in, and showing the page. `options` are those of Playwright's contexts."""
    stored = {
        "token": host.dashboard.headers["Authorization"].removeprefix("Bearer "),
        "user": "astrbot",
        "astrbot-locale": locale,
        "themeMode": "system",
    }
    origin = str(host.dashboard.base_url).rstrip("/")
    storage = [{"name": name, "value": value} for name, value in stored.items()]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-quic"])
        page = browser.new_page(
            storage_state={"origins": [{"origin": origin, "localStorage": storage}]},
            timezone_id="Asia/Shanghai",
            **options,
        )
        # The dashboard asks the web for fonts, and has AstrBot ask it for news.
        page.route(lambda url: not url.startswith(origin), lambda route: route.abort())
        page.route(re.compile("/api/.*(update|market)"), lambda route: route.abort())
        page.goto(f"{origin}/#/plugin-page/{PLUGIN}/amber")
        # A new AstrBot greets its admin with dialogs.
        page.add_style_tag(content=".v-overlay-container { display: none }")
        yield page
        browser.close()
