"""The tasks that benchmarks/ale_graders restates. Nothing here needs a checkout of ALE."""

import pytest

from benchmarks.ale_graders.cases import CASES
from benchmarks.ale_graders.coverage import read_coverage
from benchmarks.ale_graders.files import by_name, save
from evaluation.grading import grade


@pytest.mark.parametrize("make", CASES, ids=lambda make: make.__name__)
def test_a_restated_task_passes_its_right_output_with_no_script(make, tmp_path):
    case = make()

    result = grade(case.restated(tmp_path / "task"), save(tmp_path / "output", by_name(*case.output)))

    assert [check.reason for check in result.checks if not check.passed] == []
    assert not {check.mode for check in result.checks} & {"verifier", "behavioral", "executable", "main.py"}
    assert {*case.explained, *case.opposite} <= {trial.name for trial in case.trials()}
    assert case.id in read_coverage()
