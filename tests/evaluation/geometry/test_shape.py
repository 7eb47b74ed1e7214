import numpy as np
import pytest

from tests.evaluation.shapes import plate, shape_of, strips


def test_samples_follow_area_and_not_the_number_of_triangles():
    shape = shape_of(np.concatenate([strips(500), plate(300, at=(0, 0, 9))]))

    assert (shape.sample(10_000, seed=0).points[2] == 9).mean() == pytest.approx(0.75, abs=0.001)


@pytest.mark.parametrize("count", [1, 50, 2500, 5000, 10_000])
def test_samples_are_even_however_the_triangles_divide_into_them(count):
    x, y, _ = shape_of(strips(count)).sample(10_000, seed=0).points

    shares = np.histogram2d(x, y, bins=4, range=[(0, 100)] * 2)[0] / 10_000

    assert shares == pytest.approx(np.full((4, 4), 1 / 16), abs=0.006)


def test_the_seed_decides_the_samples():
    first, again, other = (shape_of(plate()).sample(100, seed).points for seed in (1, 1, 2))

    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("count", [40, 100, 10_000])
def test_no_point_of_a_cloud_is_sampled_twice(count):
    cloud = shape_of(np.random.default_rng(0).random((100, 1, 3)))

    pieces = cloud.sample(count, seed=0).pieces

    assert len(pieces) == len(set(pieces)) == min(count, 100)
