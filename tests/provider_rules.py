"""What the providers' own models do that a scripted one does not: they think, and they refuse some requests.

The rules apply to models named gpt-* or claude-*. Any other name stands for a compatible server, which takes anything.
"""

import hashlib
import json
import re
from itertools import pairwise
from uuid import uuid4

THOUGHT = "Let me think."


def version(model):
    """(5, 6) for gpt-5.6-sol, and (4, 5) for claude-haiku-4-5-20251001. None for a name that is not a provider's."""
    found = re.match(r"(?:gpt|claude-[a-z]+)-(\d)(?:[-.](\d)\b)?", str(model))
    return found and (int(found[1]), int(found[2] or 0))


def digest(*values):
    """Where a client puts its cache marks changes nothing."""
    plain = json.loads(
        json.dumps(values), object_hook=lambda each: {k: v for k, v in each.items() if k != "cache_control"}
    )
    return hashlib.sha256(json.dumps(plain, sort_keys=True).encode()).hexdigest()


def blocks_of(message):
    return (
        message["content"] if isinstance(message["content"], list) else [{"type": "text", "text": message["content"]}]
    )


class Provider:
    """It remembers what it has said, as a signature would."""

    def __init__(self):
        self._signed = {}
        self._reasoning_before = {}

    def refusal(self, request):
        """The message of the HTTP 400 that the request would get, if any."""
        rules = {"/v1/chat/completions": self._chat, "/v1/responses": self._responses, "/v1/messages": self._messages}
        model = version(request.body.get("model"))
        return next(rules[request.path](request, model), None) if model and request.path in rules else None

    def with_thoughts(self, request, reply):
        """The reply with a thought before each of its blocks, if this model would think."""
        body, model = request.body, version(request.body.get("model"))
        if model and request.path == "/v1/responses" and model >= (5, 0):
            return reply | {"output": [each for item in reply["output"] for each in (self._reasoning(item), item)]}
        asked = model and body.get("thinking", {}).get("type", "adaptive" if model >= (5, 0) else "disabled")
        if request.path == "/v1/messages" and asked in ("adaptive", "enabled"):
            thought = {"type": "thinking", "thinking": THOUGHT}
            content = [each for block in reply["content"] for each in (thought | {"signature": uuid4().hex}, block)]
            before = digest(body.get("system"), body.get("tools"), body["messages"])
            self._signed |= {each["signature"]: (before, content) for each in content if "signature" in each}
            return reply | {"content": content}
        return reply

    def _reasoning(self, item):
        self._reasoning_before[item["id"]] = id = f"rs_{uuid4().hex}"
        return {"type": "reasoning", "id": id, "summary": [], "encrypted_content": digest(id)}

    def _chat(self, request, model):
        body = request.body
        effort = body.get("reasoning_effort", "medium" if model >= (5, 5) else "none")
        if body.get("tools") and model >= (5, 4) and effort != "none":
            yield (
                f"Function tools with reasoning_effort are not supported for {body['model']} in /v1/chat/completions. "
                "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
            )
        if not request.is_paired():
            yield "An assistant message with 'tool_calls' must be followed by a tool message for each of them."

    def _responses(self, request, model):
        body = request.body
        items = body["input"] if isinstance(body["input"], list) else []
        for name in {"messages", "max_tokens", "reasoning_effort", "response_format"} & body.keys():
            yield f"Unsupported parameter: '{name}'."
        if model < (5, 0) and "reasoning.encrypted_content" in body.get("include", ()):
            yield "Encrypted content is not supported with this model."
        if any(tool["type"] == "function" and "name" not in tool for tool in body.get("tools", ())):
            yield "Missing required parameter: 'tools[0].name'."
        for item, following in pairwise([{}, *items, {}]):
            needed = self._reasoning_before.get(following.get("id"))
            if needed and item.get("id") != needed:
                yield f"Item '{following['id']}' was provided without its required 'reasoning' item: '{needed}'."
            if item.get("type") == "reasoning" and "id" in item:
                if item.get("encrypted_content") != digest(item["id"]):
                    yield f"Item with id '{item['id']}' not found. Items are not persisted when `store` is false."
                if following.get("type") != "function_call" and following.get("role") != "assistant":
                    yield f"Item '{item['id']}' of type 'reasoning' was provided without its required following item."
        if not request.is_paired():
            yield "No tool output found for a function call."

    def _messages(self, request, model):
        body = request.body
        thinking = body.get("thinking", {})
        if thinking.get("type") == ("adaptive" if model < (4, 6) else "enabled" if model > (4, 6) else ""):
            yield f'"thinking.type.{thinking["type"]}" is not supported for this model.'
        if "budget_tokens" in thinking and not 1024 <= thinking["budget_tokens"] < body["max_tokens"]:
            yield "`thinking.budget_tokens` must be at least 1024, and less than `max_tokens`."
        if body["max_tokens"] > (64_000 if model < (4, 6) else 128_000):
            yield "`max_tokens` is above the maximum allowed number of output tokens."
        if not request.is_paired():
            yield "`tool_use` ids were found without `tool_result` blocks immediately after."
        for place, message in enumerate(body["messages"]):
            before = body.get("system"), body.get("tools"), body["messages"][:place]
            yield from (f"messages.{place}: {fault}" for fault in self._content(blocks_of(message), before, model))

    def _content(self, blocks, before, model):
        kinds = [block["type"] for block in blocks]
        if kinds[-1:] == ["thinking"]:
            yield "The final block in an assistant message cannot be `thinking`."
        if "tool_result" in kinds[kinds.count("tool_result") :]:
            yield "`tool_result` blocks must come first."
        for block in blocks:
            if block["type"] == "text" and not block["text"].strip():
                yield "text content blocks must contain non-whitespace text"
            if block.get("is_error") and any(part["type"] != "text" for part in blocks_of(block)):
                yield "all content must be type `text` if `is_error` is true"
            if block["type"] == "thinking":
                prefix, content = self._signed.get(block.get("signature"), ("", []))
                if digest(content) != digest(blocks):
                    yield "`thinking` blocks cannot be modified. They must remain as they were in the response."
                if model >= (5, 1) and prefix != digest(*before):
                    yield "Invalid `signature` in `thinking` block. The block is bound to a different conversation."
