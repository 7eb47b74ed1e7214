"""One reply, with words and a call of `shell`, as each API streams it: 100 tokens in, 20 of them cached, and 7 out."""

WORDS = ("Look\u2028", "ing.")
ARGUMENTS = ('{"comm', 'and": "ls"}')


def chat_events():
    def chunk(finish=None, **delta):
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return {"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "scripted", "choices": choices}

    call = {"index": 0, "id": "call_1", "type": "function", "function": {"name": "shell", "arguments": ""}}
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 20}}
    return [
        chunk(role="assistant", reasoning_content="Hm."),
        *(chunk(content=words) for words in WORDS),
        chunk(tool_calls=[call]),
        *(chunk(tool_calls=[{"index": 0, "function": {"arguments": part}}]) for part in ARGUMENTS),
        chunk("tool_calls"),
        chunk() | {"choices": [], "usage": usage},
    ]


def response():
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}]},
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "".join(WORDS)}],
        },
        {"type": "function_call", "call_id": "call_1", "name": "shell", "arguments": "".join(ARGUMENTS)},
    ]
    usage = {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 20}}
    return {"id": "resp_1", "object": "response", "output": output, "usage": usage}


def responses_events():
    return [
        {"type": "response.created", "response": response() | {"output": [], "usage": None}},
        *({"type": "response.output_text.delta", "delta": words} for words in WORDS),
        {"type": "response.completed", "response": response()},
    ]


def messages_events():
    def block(index, start, kind, key, parts):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from (
            {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: part}} for part in parts
        )
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": 80, "cache_read_input_tokens": 20, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "scripted", "content": [], "usage": usage}
    call = {"type": "tool_use", "id": "call_1", "name": "shell", "input": {}}
    return [
        {"type": "message_start", "message": message},
        *block(0, {"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", ["Hm."]),
        *block(1, {"type": "text", "text": ""}, "text_delta", "text", WORDS),
        *block(2, call, "input_json_delta", "partial_json", ARGUMENTS),
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use"},
            "usage": {"output_tokens": 7, "input_tokens": None},
        },
        {"type": "message_stop"},
    ]
