"""Small checkouts in the harness's form, with helper modules of their own."""

import json
from textwrap import dedent, indent

from tests.evaluation.building import write_files

ID = "business_finance/2nd-Ledger"
HOME = f"/media/user/data/agenthle/{ID}"
HELPERS = {
    "tasks/places.py": dedent("""
        def metadata(task, variant):
            home = f"/media/user/data/agenthle/{task}/{variant}"
            folders = {"input_dir": "input", "reference_dir": "reference", "remote_output_dir": "output"}
            named = {key: f"{home}/{name}" for key, name in folders.items()}
            return {"variant_name": variant, "requires_task_data": True, "task_dir": home, **named}
        """),
    "tasks/business_finance/_shared/marks.py": dedent("""
        def share(given, expected):
            return len(set(given) & set(expected)) / len(expected)
        """),
}
COMPARE = """
    if not await session.file_exists(f"{output}/answer.txt") or not await session.directory_exists(reference):
        return [0.0]
    given, expected = [await session.read_file(f"{folder}/answer.txt") for folder in (output, reference)]
    return [share(words(given), words(expected))]
"""
MAIN = """\
import cua_bench as cb
from score_outputs import words
from tasks.business_finance._shared.marks import share
from tasks.places import metadata
{top}

@cb.tasks_config(split="train")
def load():
    machine = {{"provider": "computer", "setup_config": {{"os_type": {system!r}}}}}
    places = [metadata({task_id!r}, name) for name in {variants!r}]
    return [cb.Task(f"Write {{at['remote_output_dir']}}/answer.txt.", metadata=at, computer=machine) for at in places]

@cb.setup_task
async def start(task, session: cb.DesktopSession):
    home, output, reference = (task.metadata[key] for key in ("task_dir", "remote_output_dir", "reference_dir"))
{start}

@cb.evaluate_task(split="train")
async def evaluate(task, session: cb.DesktopSession):
    home, output, reference = (task.metadata[key] for key in ("task_dir", "remote_output_dir", "reference_dir"))
{evaluate}
"""
DATA = {
    "spring/input/notes.txt": "Think of the first season.",
    "spring/reference/answer.txt": "march april may june",
    "autumn/input/notes.txt": "Think of the third season.",
    "autumn/reference/answer.txt": "september october",
}


def card(task_id=ID, **keys):
    usual = {
        "title": "Second ledger",
        "summary": "Name the months.",
        "taskPrompt": "Write base/output/answer.txt.",
        "vm": {"snapshot": "cpu-free-ubuntu", "timeout": 600},
        "taxonomy": {"subdomain_id": "6.1", "subdomain_code": "accounting"},
    }
    kept = {key: value for key, value in (usual | keys).items() if value is not ...}
    return {f"tasks/{task_id}/task_card.json": json.dumps(kept)}


def code(task_id=ID, evaluate=COMPARE, start="", top="", system="linux", variants=("spring", "autumn")):
    start, evaluate = (indent(dedent(body), "    ") for body in (start, evaluate))
    main = MAIN.format(task_id=task_id, evaluate=evaluate, start=start, top=top, system=system, variants=variants)
    own = {"main.py": main, "scripts/score_outputs.py": "words = str.split\n"}
    return HELPERS | {f"tasks/{task_id}/{name}": text for name, text in own.items()}


def write_ale_task(root, files=None, **parts):
    """The task's folder, in a checkout at root/checkout. Its data is at root/data."""
    write_files(root / "data", DATA)
    return write_files(root / "checkout", card() | code(**parts) | (files or {})) / "tasks" / ID
