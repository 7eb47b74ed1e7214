import pytest

from evaluation.ale.cards import Card
from evaluation.ale.checkout import Checkout
from evaluation.ale.code import Code
from evaluation.errors import InvalidTask
from evaluation.task import load_task
from tests.evaluation.ale.trees import ID, card, code, write_ale_task
from tests.evaluation.building import write_files


def spec_from(tmp_path, **keys):
    folder = write_files(tmp_path, card(**keys)) / "tasks" / ID
    return Card.read(folder).spec(folder)


@pytest.mark.parametrize(
    ("keys", "title"),
    [
        ({"title": ..., "taskName": "Books"}, "Books"),
        ({"title": None, "task_name": "Books"}, "Books"),
        ({"title": ...}, "2nd-Ledger"),
        ({"title": " Bo\0oks\n"}, "Books"),
    ],
)
def test_a_title_is_found_however_the_card_spells_it(tmp_path, keys, title):
    assert spec_from(tmp_path, **keys).title == title


def test_a_card_needs_only_a_summary_and_may_hold_anything_else(tmp_path):
    odd = {"evaluation": {"hardGates": []}, "variants": 5, "software": "Ledger 3", "unheard_of": [None]}
    spec = spec_from(tmp_path, taskPrompt=..., taxonomy=..., vm={"snapshot": "cpu-free-ubuntu"}, **odd)
    assert (spec.prompt, spec.time_limit_seconds, spec.software) == ("Name the months.", 7200, ("Ledger 3",))


@pytest.mark.parametrize(
    ("snapshot", "needs"),
    [
        ("cpu-free-ubuntu", ("linux", "", "")),
        ("cpu-free", ("windows", "", "")),
        ("gpu-license", ("windows", "Ledger 3", "A GPU")),
    ],
)
def test_the_snapshot_says_what_the_machine_needs(tmp_path, snapshot, needs):
    found = spec_from(tmp_path, vm={"snapshot": snapshot}, software=["Ledger 3"]).needs
    assert (found.os, found.licence, found.compute) == needs


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"title": ', "not valid JSON"), ("[]", "the card"), ('{"vm": {"timeout": "soon"}}', r"vm\.timeout")],
)
def test_a_broken_card_says_where(tmp_path, text, message):
    with pytest.raises(InvalidTask, match=message):
        Card.read(write_files(tmp_path, {"task_card.json": text}))


def test_a_card_alone_cannot_be_graded(tmp_path):
    with pytest.raises(InvalidTask, match=r"a task_card\.json, but no main\.py"):
        load_task(write_files(tmp_path, card()) / "tasks" / ID)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_are_read_as_people_save_them(tmp_path, encoding):
    lines = f"{ID}  # hard\r\n\r\n# legal/gone\r\n tasks\\legal\\fees/ \r\n{ID}".encode(encoding)
    write_files(tmp_path, card() | {"selected_tasks/full/last-exam.txt": lines, "selected_tasks/licensed.txt": ""})
    for given in (tmp_path, tmp_path / "tasks"):
        checkout = Checkout.read(given)
        assert (checkout.tiers, checkout.subsets) == ({"last-exam": (ID, "legal/fees")}, {"licensed": ()})
        assert list(checkout.folders) == [ID]


def test_a_task_takes_the_helpers_that_it_names_and_nothing_private(tmp_path):
    others = {
        **card("legal/fees"),
        **code("legal/fees"),
        **code("legal/unused"),
        "tasks/legal/fees/reference/answer.txt": "theirs",
        "tasks/judging/deep.py": "from tasks.legal.fees.scripts import score_outputs",
        "tasks/unnamed/a.py": "",
        f"tasks/{ID}/.env": "KEY=1",
        f"tasks/{ID}/reference/answer.txt": "ours",
    }
    folder = write_ale_task(tmp_path, others, top="from tasks import judging")
    (folder / "link.py").symlink_to(tmp_path / "data/spring/reference/answer.txt")
    found = Code.of(folder)
    assert sorted(found.own) == ["main.py", "scripts/score_outputs.py", "task_card.json"]
    assert sorted(found.helpers) == [
        "business_finance/_shared/marks.py",
        "judging/deep.py",
        "legal/fees/main.py",
        "legal/fees/scripts/score_outputs.py",
        "legal/fees/task_card.json",
        "places.py",
    ]
