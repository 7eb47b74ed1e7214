"""Run folders in the harness's layout, made up for tests."""

import io
import json

from PIL import Image

from tests.evaluation.ale.trees import ID
from tests.evaluation.building import write_files

SECRET = "sk-made-up-0123456789"
USAGE = {"total_input_tokens": 900, "total_output_tokens": 100, "total_cost_usd": 0.5, "total_duration_ms": 60_000}


def png(colour="navy"):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 6), colour).save(buffer, "PNG")
    return buffer.getvalue()


def exchange(tool, result="ok", image=None, failed=False, call_id="c", metrics=None, **arguments):
    """A call and its result, as two steps."""
    content = [{"type": "text", "text": result}, *([{"type": "image", "image": image}] if image else [])]
    answer = {"tool_call_id": call_id, "content": content, "is_error": failed}
    return [
        {"source": "agent", "tool_calls": [{"id": call_id, "name": tool, "arguments": arguments}], "metrics": metrics},
        {"source": "environment", "observation": {"results": [answer]}},
    ]


def trajectory(*steps, instruction="Name the months.", **fields):
    every = [{"source": "user", "message": instruction}, *steps]
    return {
        "schema_version": "ALE-v1.0",
        "episode_id": "e",
        "agent": {"name": "lab-harness", "extra": {"config_repr": {"token": SECRET}}},
        "task_path": ID,
        "variant_index": 0,
        "instruction": instruction,
        "steps": [{"step_id": number, **step} for number, step in enumerate(every, 1)],
        **fields,
    }


def run_files(score=1.0, minute=0, task=ID, variant=0, status="completed", agent="lab_harness", files=None, **fields):
    """By path. A file given as None is left out; a dict is written as JSON."""
    stamp, executed = f"20260610_12{minute:02}00", fields.pop("executed", True)
    place = f"{agent}/lab-model-2/{task.replace('/', '__')}/v{variant}/{stamp}"
    started = {"agent": agent, "model": "lab/Model.2", "task": task, "variant_index": variant}
    summary = {
        "schema_version": 2,
        "run_id": place.replace("/", "__"),
        "agent": {"id": agent, "name": "lab-harness", "model": "lab/Model.2", "config_repr": {"token": SECRET}},
        "task": {"path": f"tasks/{task}", "variant_index": variant},
        "status": status,
        "score": score,
        "timings": {"duration_s": 300},
        "usage": USAGE if executed else None,
    }
    verdict = "not_executed" if not executed else "failed" if score is None else "success"
    usual = {
        "run.json": summary | fields,
        "eval_result.json": {"eval_status": verdict, "score": score},
        "events.jsonl": json.dumps({"type": "run_started", "run_id": summary["run_id"], "data": started}) + "\n",
        "trajectory.json": trajectory(*exchange("bash", command="ls input")) if executed else None,
        "origin_log/lab-harness/transcript.jsonl": SECRET,
    }
    given = {name: content for name, content in (usual | (files or {})).items() if content is not None}
    return {f"{place}/{name}": json.dumps(each) if isinstance(each, dict) else each for name, each in given.items()}


def write_run(root, *arguments, **options):
    files = run_files(*arguments, **options)
    return write_files(root, files).joinpath(*next(iter(files)).split("/")[:5])
