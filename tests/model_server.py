"""A scripted model on loopback that speaks both providers' APIs, for the real SDKs to call."""

import base64
import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from evaluation.models import Endpoint, Provider

API_KEY = "test-key"
INPUT_TOKENS, OUTPUT_TOKENS = 120, 15
FINISH_REASONS = {"end_turn": "stop", "max_tokens": "length", "refusal": "stop", "tool_use": "tool_calls"}


@dataclass(frozen=True)
class Said:
    """The model's raw text, why it stopped (a key of FINISH_REASONS), and its calls as (name, arguments)."""

    text: str
    stop: str = "end_turn"
    calls: tuple = ()
    input_tokens: int = INPUT_TOKENS


def call(name, /, **arguments):
    """A reply that calls one tool."""
    return Said("", "tool_use", ((name, arguments),))


def calls(*replies):
    """A reply that makes the calls of all these."""
    return Said("", "tool_use", tuple(each for reply in replies for each in reply.calls))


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

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def opening(self):
        return next(message["content"] for message in self.body["messages"] if message["role"] == "user")

    @property
    def results(self):
        """The text of each tool result, oldest first."""
        contents = [each["content"] for each in self._pieces() if "tool_call_id" in each or "tool_use_id" in each]
        return [content if isinstance(content, str) else content[0]["text"] for content in contents]

    @property
    def images(self):
        """Each image's bytes, oldest first."""
        found = [each for each in self._pieces() if each.get("type") in ("image", "image_url")]
        encoded = [each["source"]["data"] if "source" in each else each["image_url"]["url"] for each in found]
        return [base64.b64decode(data.rpartition(",")[2]) for data in encoded]

    def is_paired(self):
        """As both providers demand: each call is answered at once, and nothing else is."""
        waiting = []
        for each in self._pieces():
            if answered := each.get("tool_call_id") or each.get("tool_use_id"):
                if not waiting or waiting.pop(0) != answered:
                    return False
            elif each.get("type") == "tool_use":
                waiting.append(each["id"])
            elif each.get("role") == "assistant" or (each.get("role") == "user" and "chat" in self.path):
                if waiting:
                    return False
                waiting = [made["id"] for made in each.get("tool_calls", [])]
        return not waiting

    def _pieces(self, within=None):
        for each in self.body["messages"] if within is None else within:
            yield each
            if isinstance(each.get("content"), list):
                yield from self._pieces(each["content"])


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
    if said.calls:
        functions = [{"name": name, "arguments": json.dumps(arguments)} for name, arguments in said.calls]
        made = [{"id": f"call_{uuid4().hex[:8]}", "type": "function", "function": each} for each in functions]
        words = {"content": said.text or None, "tool_calls": made}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "finish_reason": FINISH_REASONS[said.stop], "message": {"role": "assistant"} | words}],
        "usage": {
            "prompt_tokens": said.input_tokens,
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": said.input_tokens + OUTPUT_TOKENS,
        },
    }


def message(said):
    words = [{"type": "text", "text": said.text}] if said.text or not said.calls else []
    made = [
        {"type": "tool_use", "id": f"toolu_{uuid4().hex[:8]}", "name": name, "input": arguments}
        for name, arguments in said.calls
    ]
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": words + made,
        "stop_reason": said.stop,
        "usage": {"input_tokens": said.input_tokens, "output_tokens": OUTPUT_TOKENS},
    }
