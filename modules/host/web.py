"""The dashboard page's routes. AstrBot checks the login before any of them runs."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from astrbot.api.star import Context
from astrbot.api.web import error_response, file_response, json_response, request

from ..core.db.database import UNAVAILABLE
from ..core.language import Refusal, Words, logger
from ..page import WRITES, Page, files, imports
from ..page.context import unavailable
from .services import NAME

MARK = "amber: "


class Web:
    def __init__(
        self, context: Context, page: Page, *, after_change: Callable[[], Awaitable[None]]
    ) -> None:
        self._context, self._page, self._after_change = context, page, after_change
        self._open = False

    def start(self) -> None:
        routes = {"call": self._call, "upload": self._upload, "download": self._download}
        for name, work in routes.items():
            method = "GET" if name == "download" else "POST"
            route = f"/{NAME}/{name}/<language>"
            self._context.register_web_api(route, partial(self._serve, work), [method], "Amber")
        self._open = True

    def stop(self) -> None:
        """The host keeps a disabled plugin's routes."""
        self._open = False

    async def _serve(self, work: Callable[[], Awaitable[Any]], language: str) -> Any:
        try:
            if self._open:
                return await work()
            status, words = 503, Words("琥珀已停用。", "Amber is disabled.")
        except Refusal as refusal:
            status, words = 400, refusal.words
        except UNAVAILABLE as error:
            status, words = 503, unavailable(error)
        except Exception:
            logger.exception("A request from the page failed")
            status = 500
            words = Words("出错了，详情见 AstrBot 日志。", "That failed; see AstrBot's log.")
        # The bridge hands the page only a message, so the mark tells Amber's from the browser's own.
        return error_response(MARK + words.in_language(language), status_code=status)

    async def _call(self) -> Any:
        match await request.json():
            case {"name": str(name), "arguments": dict(arguments)}:
                result = await self._page.call(name, **arguments)
                if name in WRITES:
                    await self._after_change()
                return _ok(result)
        raise Refusal("请求的格式不对。", "A call takes a name and arguments.")

    async def _upload(self) -> Any:
        if not (file := (await request.files()).get("file")):
            raise Refusal("没有收到文件。", "No file was sent.")
        return _ok(await imports.receive(self._page.env, file.filename or "", file.read))

    async def _download(self) -> Any:
        if not (path := files.downloads(self._page.env).get(request.query.get("name"))):
            raise Refusal("没有这个文件。", "There is no such file.")
        return file_response(path, filename=path.name)


def _ok(result: object) -> Any:
    # Wrapped, since the dashboard passes on the whole body in place of a null.
    return json_response({"status": "ok", "data": {"result": result}})
