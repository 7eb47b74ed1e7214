import csv
from pathlib import Path

import pytest

from evaluation.audit import audit
from evaluation.scoring import MODES
from evaluation.task import load_task

ROOT = Path(__file__).parents[1]
FOLDERS = sorted(path.parent for path in ROOT.glob("examples/*/task.toml"))


def test_the_examples_cover_every_named_cluster():
    with (ROOT / "portal/data/taxonomy.csv").open(encoding="utf-8") as taxonomy:
        clusters = {row["subdomain"]: row["cluster"] for row in csv.DictReader(taxonomy)}
    assert {clusters[load_task(folder).spec.subdomain] for folder in FOLDERS} == set(clusters.values()) - {"other"}


def test_the_examples_cover_every_mode():
    assert {check.mode for folder in FOLDERS for check in load_task(folder).spec.all_checks} == set(MODES)


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_an_example_is_complete_and_its_prompt_names_every_input(folder):
    task = load_task(folder)
    assert task.spec.expected_output
    assert task.spec.software
    assert all(f"input/{path.name}" in task.spec.prompt for path in task.variant().input.iterdir())


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_audit_finds_nothing_in_an_example(folder):
    assert audit(load_task(folder)).findings == ()
