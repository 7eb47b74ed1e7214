"""What a scripted model says to each harness, since each gives its tools other names."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from uuid import uuid4

from tests.model_server import ModelServer, Request, Said, call, event_stream, response, response_events


class HarnessModel(ModelServer):
    """Also takes calls of custom tools, which are paired with their results as those of functions are."""

    def reply_to(self, request):
        body = json.loads(json.dumps(request.body).replace('"type": "custom_tool_call"', '"type": "function_call"'))
        return super().reply_to(Request(request.path, request.headers, body))


@dataclass(frozen=True)
class Pairing:
    """A harness and a model. `shell(line)` and `desktop(tool, arguments)` make replies, and `done` ends the work."""

    harness: str
    model: str
    shell: Callable
    done: object
    desktop: Callable | None = None

    def __str__(self):
        return f"{self.harness}-{self.model}"


def item(**fields):
    """A reply of the Responses API with one call, of a kind that `call` cannot make."""
    made = {"id": f"item_{uuid4().hex[:8]}", "call_id": f"call_{uuid4().hex[:8]}", "status": "completed"}
    return event_stream(response_events(response(Said("")) | {"output": [made | fields]}))


def javascript(tool, arguments):
    """Codex gives current models one tool, which runs a script that calls the others."""
    script = (
        f"const result = await tools.{tool}({json.dumps(arguments)});"
        "for (const part of result.content ?? [result]) (part.type === 'image' ? image : text)(part);"
    )
    return item(type="custom_tool_call", namespace="functions", name="exec", input=script)


def mini(model):
    return Pairing(
        "mini-swe-agent",
        model,
        shell=lambda line: call("bash", command=line),
        done=call("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"),
    )


CLAUDE_CODE = Pairing(
    "claude-code",
    "anthropic/claude-opus-5",
    shell=lambda line: call("Bash", command=line),
    desktop=lambda tool, arguments: call(f"mcp__desktop__{tool}", **arguments),
    done=Said("Done."),
)
CODEX = Pairing(
    "codex",
    "openai/gpt-5.6-sol",
    shell=lambda line: javascript("exec_command", {"cmd": line}),
    desktop=lambda tool, arguments: javascript(f"mcp__desktop__{tool}", arguments),
    done=Said("Done."),
)
CODEX_ON_ANOTHER_SERVER = Pairing(
    "codex",
    "openai/scripted",
    shell=lambda line: call("exec_command", cmd=line),
    desktop=lambda tool, arguments: item(
        type="function_call", namespace="mcp__desktop", name=tool, arguments=json.dumps(arguments)
    ),
    done=Said("Done."),
)
MINI_OPENAI, MINI_ANTHROPIC = mini("openai/gpt-5.6-sol"), mini("anthropic/claude-opus-5")
PAIRINGS = [CLAUDE_CODE, CODEX, CODEX_ON_ANOTHER_SERVER, MINI_OPENAI, MINI_ANTHROPIC, mini("openai/scripted")]
