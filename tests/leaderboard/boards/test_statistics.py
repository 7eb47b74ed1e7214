import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from leaderboard.boards.statistics import difference, frontier, paired_p_value, shared_ranks, wilson


@pytest.mark.parametrize("tasks", [1, 2, 7, 38, 152, 1490])
def test_the_interval_is_statsmodels_wilson_interval(tasks):
    for passes in [0, 0.5, tasks / 3, tasks - 0.25, tasks]:
        ours = wilson(passes / tasks, tasks)

        assert (ours.low, ours.high) == pytest.approx(proportion_confint(passes, tasks, method="wilson"), abs=1e-12)
        assert 0 <= ours.low <= ours.value <= ours.high <= 1


def test_the_documented_intervals():
    none, some = wilson(0, 38), wilson(36.5 / 152, 152)

    assert [f"{rate:.1%}" for rate in (none.low, none.high, some.low, some.high)] == ["0.0%", "9.2%", "17.9%", "31.4%"]


@pytest.mark.parametrize("counts", [(56, 70, 48, 80), (0, 10, 0, 20), (10, 10, 0, 20), (36.5, 149, 290.25, 1341)])
def test_the_gap_has_statsmodels_newcombe_interval(counts):
    public, seen, private, unseen = counts
    gap = difference(wilson(public / seen, seen), wilson(private / unseen, unseen))

    assert gap.value == pytest.approx(public / seen - private / unseen)
    assert (gap.low, gap.high) == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (1, 0), (5, 0), (6, 0), (4, 4), (3, 12), (700, 620), (1400, 10)])
def test_with_one_attempt_a_task_the_paired_test_is_mcnemars(wins, losses):
    first, second = [1] * wins + [0] * losses + [0, 1], [0] * wins + [1] * losses + [0, 1]

    assert paired_p_value(first, second) == pytest.approx(mcnemar([[1, wins], [losses, 1]], exact=True).pvalue)


@pytest.mark.parametrize("seed", range(12))
def test_with_repeats_the_paired_test_is_scipys_exact_permutation_test(seed):
    random = np.random.default_rng(seed)
    repeats = random.integers(1, 11, (2, 10))
    passes = random.binomial(repeats, [[0.7], [0.4]])
    whole = passes * 2520 // repeats  # so that scipy sees ties as ties
    theirs = stats.permutation_test(
        whole, lambda a, b, axis: (a - b).sum(axis), permutation_type="samples", n_resamples=np.inf
    )

    assert paired_p_value(*(passes / repeats)) == pytest.approx(theirs.pvalue)


def test_equals_share_a_rank_as_in_scipy():
    ordered = [1, 1, 2, 3, 3, 3, 9]

    assert shared_ranks(ordered) == list(stats.rankdata(ordered, "min")) == [1, 1, 3, 4, 4, 4, 7]


@settings(deadline=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5))))
def test_the_frontier_is_the_points_that_none_dominates(points):
    def dominated(x, y):
        return any(a <= x and b >= y and (a, b) != (x, y) for a, b in points)

    assert sorted(frontier(points)) == [at for at, point in enumerate(points) if not dominated(*point)]
