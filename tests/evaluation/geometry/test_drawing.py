from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from evaluation.geometry.drawing import Deviation, draw_deviations, draw_mesh
from tests.evaluation.shapes import block, plate, shape_of


def pixels(png):
    return np.asarray(Image.open(BytesIO(png)), dtype=int)


def test_a_preview_shades_the_three_visible_sides_of_a_block_differently():
    shades, counts = np.unique(pixels(draw_mesh(shape_of(block())))[..., 0], return_counts=True)

    assert len(shades[(counts > 5000) & (shades < 255)]) == 3


def test_a_single_point_is_drawn():
    assert pixels(draw_mesh(shape_of(np.ones((1, 1, 3))))).min() < 255


@pytest.mark.parametrize(("faulty_x", "half"), [(range(20), "left"), (range(80, 100), "right")])
def test_red_dots_show_where_the_fault_is(faulty_x, half):
    shape = shape_of(plate(depth=10))
    points = shape.sample(2000, seed=0).points
    deviation = Deviation(shape, points, np.isin(points[0].astype(int), faulty_x).astype(int))

    above_the_legend = pixels(draw_deviations({"Output": deviation}, [0.3]))[:400]

    _, columns = np.nonzero(above_the_legend[..., 0] - above_the_legend[..., 1] > 100)
    assert {"left" if column < above_the_legend.shape[1] / 2 else "right" for column in columns} == {half}
