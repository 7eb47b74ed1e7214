"""A scripted model on loopback that speaks both providers' APIs, for the real SDKs to call."""

import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from evaluation.models import Endpoint, Provider

API_KEY = "test-key"
INPUT_TOKENS, OUTPUT_TOKENS = 120, 15
FINISH_REASONS = {"end_turn": "stop", "max_tokens": "length", "refusal": "stop"}


@dataclass(frozen=True)
class Said:
    """The model's raw text, and why it stopped: end_turn, max_tokens or refusal."""

    text: str
    stop: str = "end_turn"


@dataclass(frozen=True)
class Http:
    """A reply that no model wrote."""

    status: int
    body: str = '{"error": {"message": "scripted failure"}}'
    content_type: str = "application/json"


class Silence:
    """No reply until the server stops."""


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def parts(self):
        return self.body["messages"][-1]["content"]

    @property
    def text(self):
        """All the text of the user's turn."""
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")


class ModelServer:
    """Gives the scripted replies in turn, and repeats the last.

    A reply is a dict (the structured answer), Said, Http, Silence, or a function from the Request to one of those.
    """

    def __init__(self, *replies):
        self.requests = []
        self.answer(*replies or [Http(500)])
        self.stopping = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, *replies):
        self._replies = deque(replies)

    def url(self, provider="openai"):
        return f"http://127.0.0.1:{self._http.server_port}" + ("/v1" if provider == "openai" else "")

    def endpoint(self, provider="openai", **options):
        return Endpoint(Provider(provider), self.url(provider), API_KEY, "scripted", **options)

    def settings(self, role="judge", provider="openai", may_see_private=False):
        """The environment variables that point a role at this server."""
        return {
            f"LASTEXAM_{role.upper()}_MODEL": f"{provider}/scripted",
            f"LASTEXAM_{provider.upper()}_BASE_URL": self.url(provider),
            f"LASTEXAM_{provider.upper()}_API_KEY": API_KEY,
            f"LASTEXAM_{provider.upper()}_MAY_SEE_PRIVATE": str(may_see_private),
        }

    def reply_to(self, request):
        self.requests.append(request)
        reply = self._replies.popleft() if len(self._replies) > 1 else self._replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, dict):
            reply = Said(json.dumps(reply))
        if isinstance(reply, Said):
            wrap = {"/v1/chat/completions": chat_completion, "/v1/messages": message}.get(request.path)
            return Http(200, json.dumps(wrap(reply))) if wrap else Http(404)
        return reply


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.model.reply_to(Request(self.path, headers, body))
        if isinstance(reply, Silence):
            self.server.model.stopping.wait()
            return
        content = reply.body.encode()
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


def chat_completion(said):
    words = {"refusal": said.text, "content": None} if said.stop == "refusal" else {"content": said.text}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "finish_reason": FINISH_REASONS[said.stop], "message": {"role": "assistant"} | words}],
        "usage": {
            "prompt_tokens": INPUT_TOKENS,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        },
    }


def message(said):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": [{"type": "text", "text": said.text}],
        "stop_reason": said.stop,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }
