"""Draws docs/images/ from invented chats, in a real AstrBot: `python -m tools.screenshots`."""

import argparse
import io
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from tests.support import page_data

from .browser import View, chromium, dashboard
from .real_host import PLUGIN
from .shared_host import SharedHost

IMAGES = Path(__file__).parents[1] / "docs" / "images"
IN_DOCS = ("overview", "chat", "person", "why", "graph", "backups", "settings")
DESKTOP, PHONE = {"width": 1440, "height": 920}, {"width": 390, "height": 844}


def prepare(host: SharedHost) -> None:
    page_data.fill(host.database, int(time.time()), lived_in=True)
    host.settle()
    for name, arguments in [
        ("backup", {}),
        ("memory/correct", {"memory_id": 5, "text": "老周去过两次四姑娘山"}),
        ("chat/report/set", {"chat": page_data.HIKING, "hour": 22}),
        ("memory/add", {"chat": page_data.GAMES, "text": "国庆想组队去四姑娘山露营"}),
        ("backup", {}),
    ]:
        host.post(f"/api/v1/plugins/extensions/{PLUGIN}/call/zh", name=name, arguments=arguments)
    host.settle()


def tour(view: View) -> Iterator[str]:
    """Stops at each picture, with its name."""

    def tab(number: int) -> None:
        view.frame.locator(".top [role=tab]").nth(number).click()
        view.settle()

    for number, name in enumerate(
        ["overview", "chats", "people", "memory", "why", "graph", "style", "backups", "settings"]
    ):
        tab(number)
        if name == "why":
            view.frame.locator("[type=text]").fill("谁去过四姑娘山？")
            view.page.keyboard.press("Enter")
            view.settle()
        yield name
        if name == "chats":
            view.press("周末爬山小分队")
            yield "chat"
        if name == "people":
            view.item("阿林").click()
            view.settle()
            yield "person"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--into", type=Path, default=IMAGES)
    parser.add_argument(
        "--every-look", action="store_true", help="every view, also dark, in English and on a phone"
    )
    options = parser.parse_args()
    looks = {"": ("zh-CN", "light", DESKTOP)}
    if options.every_look:
        looks |= {"-dark": ("en-US", "dark", DESKTOP), "-phone": ("zh-CN", "dark", PHONE)}
    with (
        tempfile.TemporaryDirectory() as root,
        SharedHost(Path(root)) as host,
        chromium() as browser,
    ):
        assert isinstance(host, SharedHost)
        prepare(host)
        for suffix, (locale, scheme, size) in looks.items():
            with dashboard(browser, host, locale, color_scheme=scheme, viewport=size) as view:
                view.page.on("pageerror", lambda error: print(error.stack))
                for name in tour(view):
                    if not (options.every_look or name in IN_DOCS):
                        continue
                    shot = view.page.locator("iframe").screenshot(animations="disabled")
                    picture = Image.open(io.BytesIO(shot)).convert("RGB")
                    small = picture.quantize(256, kmeans=1, dither=Image.Dither.NONE)
                    small.save(options.into / f"{name}{suffix}.png", optimize=True)


if __name__ == "__main__":
    main()
