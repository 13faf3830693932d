"""An OpenAI-compatible server on loopback that answers from a script."""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from .fake_chat import toy_vector

type Json = dict[str, Any]

LOOPBACK = "127.0.0.1"
NEWS = threading.Condition()  # of a request to a model, or a message from the bot


def announce() -> None:
    with NEWS:
        NEWS.notify_all()


@dataclass(frozen=True)
class Request:
    body: Json

    @property
    def texts(self) -> list[str]:
        """Every piece of text that the model is shown, in order."""
        contents = [message.get("content") or [] for message in self.body["messages"]]
        parts = [part for c in contents for part in ([{"text": c}] if isinstance(c, str) else c)]
        return [part["text"] for part in parts if "text" in part]

    @property
    def text(self) -> str:
        return "\n".join(self.texts)

    @property
    def is_reply(self) -> bool:
        """Amber's background calls offer no tools."""
        return "tools" in self.body


@dataclass(frozen=True)
class CallTool:
    name: str
    arguments: Json
    text: str | None = None  # said beside the call


class StandInModel:
    """`chat` returns text or a CallTool, and `embed` vectors. What they raise is an HTTP 400."""

    chat: Callable[[Request], str | CallTool]
    embed: Callable[[list[str]], list[list[float]]]

    def __init__(self) -> None:
        self.reset()
        respond = self._respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                try:
                    status, answer = 200, respond(body)
                except Exception as error:
                    status, answer = 400, json.dumps({"error": {"message": str(error)}})
                streamed = answer.startswith("data:")
                with suppress(ConnectionError):
                    self.send_response(status)
                    self.send_header(
                        "Content-Type", "text/event-stream" if streamed else "application/json"
                    )
                    self.end_headers()
                    self.wfile.write(answer.encode())

            def log_message(self, *_: Any) -> None:
                pass

        self._server = ThreadingHTTPServer((LOOPBACK, 0), Handler)
        self.url = f"http://{LOOPBACK}:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def reset(self) -> None:
        self.chat = lambda request: "好的" if request.is_reply else "{}"
        self.embed = lambda texts: [toy_vector(text) for text in texts]
        self.requests: list[Request] = []

    def script(self, *answers: str | CallTool | Exception) -> None:
        """The next replies, of which the last repeats. Background calls learn nothing."""
        left = list(answers)

        def chat(request: Request) -> str | CallTool:
            if not request.is_reply:
                return "{}"
            answer = left.pop(0) if len(left) > 1 else left[0]
            if isinstance(answer, Exception):
                raise answer
            return answer

        self.chat = chat

    @property
    def last_reply_request(self) -> Request:
        return next(request for request in reversed(self.requests) if request.is_reply)

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def _respond(self, body: Json) -> str:
        if "input" in body:
            vectors = self.embed(
                [body["input"]] if isinstance(body["input"], str) else body["input"]
            )
            return json.dumps(
                {"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}
            )
        self.requests.append(request := Request(body))
        announce()
        answer = self.chat(request)
        if isinstance(answer, CallTool):
            function = {"name": answer.name, "arguments": json.dumps(answer.arguments)}
            call = {
                "index": 0,
                "id": f"call{len(self.requests)}",
                "type": "function",
                "function": function,
            }
            message: Json
            message, reason = (
                {"role": "assistant", "content": answer.text, "tool_calls": [call]},
                "tool_calls",
            )
        else:
            message, reason = {"role": "assistant", "content": answer}, "stop"
        head = {"id": "stand-in", "created": 0, "model": body["model"]}
        if not body.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": reason}
            return json.dumps(head | {"object": "chat.completion", "choices": [choice]})
        choices = [{"delta": message}, {"delta": {}, "finish_reason": reason}]
        chunks = [
            head | {"object": "chat.completion.chunk", "choices": [{"index": 0, **c}]}
            for c in choices
        ]
        return "".join(f"data: {line}\n\n" for line in [*map(json.dumps, chunks), "[DONE]"])
