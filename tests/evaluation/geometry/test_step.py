import numpy as np
import pytest
import trimesh

from evaluation.formats import Shape, format_of
from evaluation.previews import preview
from evaluation.readers.meshes import read_mesh
from tests.evaluation.building import grade_check, write_files
from tests.evaluation.proposed import pictures_in, proposal_for
from tests.evaluation.shapes import block, shape_of, stl

MILLIMETRE = "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))"
METRE = "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT($,.METRE.))"
INCH = "(CONVERSION_BASED_UNIT('INCH',#31)LENGTH_UNIT()NAMED_UNIT(#32))"


def ball(radius, unit=MILLIMETRE, more=""):
    """An exact sphere around a point that lies twice its radius along z."""
    return f"""ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('ball','2024-01-05',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');
#2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('ball','ball','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('design','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8={unit};
#9=(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.));
#10=(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((#8,#9))REPRESENTATION_CONTEXT('',''));
#11=CARTESIAN_POINT('',(0.,0.,{2 * radius:.9f}));
#12=AXIS2_PLACEMENT_3D('',#11,$,$);
#13=SPHERICAL_SURFACE('',#12,{radius:.9f});
#14=CARTESIAN_POINT('',(0.,0.,{radius:.9f}));
#15=VERTEX_POINT('',#14);
#16=VERTEX_LOOP('',#15);
#17=FACE_BOUND('',#16,.T.);
#18=ADVANCED_FACE('',(#17),#13,.T.);
#19=CLOSED_SHELL('',(#18));
#20=MANIFOLD_SOLID_BREP('',#19);
#21=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#20),#10);
#22=SHAPE_DEFINITION_REPRESENTATION(#7,#21);
#30={MILLIMETRE};
#31=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#30);
#32=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);
{more}ENDSEC;
END-ISO-10303-21;
"""


KEY = ball(25.4)


def graded(folder, output, name="a.step"):
    check = {"mode": "geometric", "output": name, "reference": "a.step", "bands": [{"within": 0.1}], "samples": 300}
    return grade_check(folder, check, {"reference/a.step": KEY}, {name: output})


@pytest.mark.parametrize("content", [KEY, ball(1, INCH), ball(0.0254, METRE)], ids=["mm", "inches", "metres"])
def test_a_curved_surface_is_read_closely_and_in_millimetres(tmp_path, content):
    points = read_mesh(write_files(tmp_path, {"a.stp": content}) / "a.stp").sample(500, 0).points
    distances = np.linalg.norm(points.T - (0, 0, 50.8), axis=1)
    assert np.abs(distances - 25.4).max() < 0.02


def test_a_mesh_in_millimetres_can_match_it(tmp_path):
    result = graded(tmp_path, stl(trimesh.creation.icosphere(4, 25.4).triangles + np.array([0, 0, 50.8])), "a.stl")
    assert (result.score, "100.00% within 0.1 mm" in result.reason) == (1, True)


def test_the_same_numbers_in_another_unit_are_wrong_and_the_deviation_is_drawn(tmp_path):
    result = graded(tmp_path, ball(25.4, INCH))
    assert (result.score, result.public_reason) == (0, "a.step seems to be in the wrong unit of length.")
    assert pictures_in(result) == ["Where the surfaces deviate"]


@pytest.mark.parametrize(
    ("output", "reason"),
    [
        (KEY[: len(KEY) // 2], "a.step"),
        ("A ball of one inch.", "a.step"),
        (KEY.replace("#22=", "/*").replace("#21);\n#30", "*/\n#30").replace("(#20),#10", "(),#10"), "holds no solid"),
        (ball(25.4, more="#40=DOCUMENT_FILE('part.step','',$,#1,'',$);\n"), "a.step refers to other files."),
    ],
    ids=["cut short", "words", "no solid", "assembly of files"],
)
def test_a_corrupt_output_scores_0_with_a_reason(tmp_path, output, reason):
    result = graded(tmp_path, output)
    assert (result.score, reason in result.public_reason) == (0, True)


def test_what_the_audit_writes_is_read_again(tmp_path):
    content = format_of("a.step", Shape.SURFACE).write(shape_of(block()), ".step")
    assert read_mesh(write_files(tmp_path, {"a.step": content}) / "a.step").size == pytest.approx([40, 20, 10])


def test_the_proposal_and_the_preview_speak_of_millimetres(tmp_path):
    [proposed] = proposal_for(tmp_path, {"a.step": KEY}).checks
    assert "within 0.2 mm counts as right" in proposed.why
    assert preview(tmp_path / "task/reference/a.step").title.endswith("× 50.8 mm")
