"""A scripted model on loopback that speaks both providers' APIs, for the real SDKs to call.

Under a name like gpt-5.6-sol or claude-opus-5-5, it also thinks and refuses as `provider_rules` says.
"""

import base64
import json
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from evaluation.models import Endpoint, Provider
from tests import provider_rules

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


def refused(status, words, **details):
    """An error in the shape that both providers use. `details` are such as `type` and `code`."""
    return Http(status, json.dumps({"type": "error", "error": {"message": words, **details}}))


def event_stream(events):
    return Http(200, "".join(map(sent, events)), "text/event-stream")


def sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n"


class Silence:
    """No reply until the server stops."""


@dataclass(frozen=True)
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def turns(self):
        """The messages, or the items of a request to the Responses API."""
        turns = self.body["messages"] if "messages" in self.body else self.body["input"]
        return [{"role": "user", "content": turns}] if isinstance(turns, str) else turns

    @property
    def parts(self):
        return self.turns[-1]["content"]

    @property
    def text(self):
        """All the text of the user's turn."""
        return "\n".join(part["text"] for part in self.parts if part["type"] in ("text", "input_text"))

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]

    @property
    def opening(self):
        return next(message["content"] for message in self.turns if message.get("role") == "user")

    @property
    def results(self):
        """The text of each tool result, oldest first."""
        contents = [each.get("content", each.get("output")) for each in self._pieces() if _answered(each)]
        return [content if isinstance(content, str) else content[0]["text"] for content in contents]

    @property
    def images(self):
        """Each image's bytes, oldest first."""
        found = [each for each in self._pieces() if each.get("type") in ("image", "image_url", "input_image")]
        sources = [each.get("source") or each["image_url"] for each in found]
        encoded = [each if isinstance(each, str) else each.get("data") or each["url"] for each in sources]
        return [base64.b64decode(data.rpartition(",")[2]) for data in encoded]

    def is_paired(self):
        """As both providers demand: each call is answered at once, and nothing else is."""
        waiting = []
        for each in self._pieces():
            if answered := _answered(each):
                if not waiting or waiting.pop(0) != answered:
                    return False
            elif each.get("type") in ("tool_use", "function_call"):
                waiting.append(each.get("call_id") or each["id"])
            elif each.get("role") == "assistant" or (each.get("role") == "user" and "chat" in self.path):
                if waiting:
                    return False
                waiting = [made["id"] for made in each.get("tool_calls", [])]
        return not waiting

    def _pieces(self, within=None):
        for each in self.turns if within is None else within:
            yield each
            if isinstance(inner := each.get("content", each.get("output")), list):
                yield from self._pieces(inner)


def _answered(piece):
    """The id of the call that this is the result of."""
    return piece.get("tool_call_id") or piece.get("tool_use_id") or ("output" in piece and piece.get("call_id"))


class ModelServer:
    """Gives the scripted replies in turn, and repeats the last.

    A reply is a dict (the structured answer), Said, Http, Silence, or a function from the Request to one of those.
    """

    def __init__(self, *replies):
        self.requests = []
        self._provider = provider_rules.Provider()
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

    def endpoint(self, provider="openai", model="scripted", **options):
        return Endpoint(Provider(provider), self.url(provider), API_KEY, model, **options)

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
        if fault := self._provider.refusal(request):
            return refused(400, fault, type="invalid_request_error")
        reply = self._replies.popleft() if len(self._replies) > 1 else self._replies[0]
        reply = reply(request) if callable(reply) else reply
        if isinstance(reply, dict):
            reply = Said(json.dumps(reply))
        if not isinstance(reply, Said):
            return reply
        if request.path not in APIS:
            return Http(404)
        wrap, events = APIS[request.path]
        whole = self._provider.with_thoughts(request, wrap(reply))
        return event_stream(events(whole)) if request.body.get("stream") else Http(200, json.dumps(whole))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.model.reply_to(Request(self.path, headers, body))
        if isinstance(reply, Silence):
            self.server.model.stopping.wait()
            return
        content = reply.body.encode(errors="backslashreplace")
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


def response(said):
    part = {"type": "output_text", "text": said.text, "annotations": []}
    content = [{"type": "refusal", "refusal": said.text} if said.stop == "refusal" else part]
    items = [{"type": "message", "role": "assistant", "content": content}] if said.text or not said.calls else []
    items += [
        {"type": "function_call", "call_id": f"call_{uuid4().hex[:8]}", "name": name, "arguments": json.dumps(given)}
        for name, given in said.calls
    ]
    cut_off = said.stop == "max_tokens"
    return {
        "id": f"resp_{uuid4().hex[:8]}",
        "object": "response",
        "created_at": 0,
        "model": "scripted",
        "status": "incomplete" if cut_off else "completed",
        "error": None,
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "output": [item | {"id": f"item_{uuid4().hex[:8]}", "status": "completed"} for item in items],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": {
            "input_tokens": said.input_tokens,
            "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": OUTPUT_TOKENS,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": said.input_tokens + OUTPUT_TOKENS,
        },
    }


def chat_events(whole):
    (choice,) = whole["choices"]
    made = [each | {"index": index} for index, each in enumerate(choice["message"].get("tool_calls", []))]
    chunk = whole | {"object": "chat.completion.chunk", "usage": None}
    delta = choice["message"] | ({"tool_calls": made} if made else {})
    yield chunk | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    yield chunk | {"choices": [], "usage": whole["usage"]}


def response_events(whole):
    yield {"type": "response.created", "response": whole | {"status": "in_progress", "output": [], "usage": None}}
    for index, item in enumerate(whole["output"]):
        for stage in ("added", "done"):
            yield {"type": f"response.output_item.{stage}", "output_index": index, "item": item}
    yield {"type": f"response.{whole['status']}", "response": whole}


def message_events(whole):
    usage = whole["usage"]
    start = whole | {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": start}
    for index, block in enumerate(whole["content"]):
        empty = {
            key: {} if key == "input" else "" for key in ("text", "thinking", "signature", "input") if key in block
        }
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield {"type": "ping"}
        for key in empty:
            kind, name, value = (
                ("input_json", "partial_json", json.dumps(block[key])) if key == "input" else (key, key, block[key])
            )
            for piece in [value] if key == "signature" else [value[:5], value[5:]]:
                yield {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", name: piece}}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": usage["output_tokens"]}}
    yield {"type": "message_stop"}


APIS = {
    "/v1/chat/completions": (chat_completion, chat_events),
    "/v1/responses": (response, response_events),
    "/v1/messages": (message, message_events),
}
