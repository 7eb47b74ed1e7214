"""The keys of a `visual` check, and its score."""

from typing import TYPE_CHECKING, ClassVar

import numpy as np
from PIL import Image, ImageFilter
from pydantic import Field, field_validator

from evaluation.formats import Shape, extensions, may_hold
from evaluation.judge import Judge
from evaluation.pictures import side_by_side
from evaluation.readers.images import deep_levels, flattened, read_image
from evaluation.results import Outcome, Picture
from evaluation.scoring.check import ComparisonCheck, Grading
from evaluation.scoring.visual.pixels import Difference, backdrops, compare, in_distinct_colours
from evaluation.scoring.visual.probes import Probes, for_judge, score_probes

if TYPE_CHECKING:
    from evaluation.task import Variant

_PANEL_PIXELS = 480
_DIFFERS = (190, 20, 70)
_PROBE = "Answer this about the output image. The reference image shows right work, and is only there for comparison."


class VisualCheck(ComparisonCheck):
    mode: ClassVar[str] = "visual"
    title = "An image looks right"
    shapes = (Shape.PICTURE,)

    probes: Probes = Field(
        (), title="Probes", description="Yes/no questions for a vision model. With none, the pixels are compared."
    )
    tolerance: int = Field(
        16, ge=0, le=63, title="Tolerance", description="The levels, of 255, by which a pixel may differ."
    )

    @field_validator("output", "reference")
    @classmethod
    def _named_as_an_image(cls, name: str) -> str:
        if not may_hold(name, *cls.shapes):
            raise ValueError(f"should end in one of {', '.join(extensions(*cls.shapes))}")
        return name

    @property
    def uses_judge(self) -> bool:
        return bool(self.probes)

    def describe(self) -> str:
        if self.probes:
            return f"A vision model sees {self.output} beside the answer key and answers yes/no questions about it."
        leeway = f"may be off by {self.tolerance} levels of 255" if self.tolerance else "must be exactly the same"
        return f"{self.output} must look like the answer key: each pixel {leeway}."

    def verify(self, variant: "Variant") -> None:
        read_image(self.reference_file(variant))

    def score(self, grading: Grading) -> Outcome:
        paths = grading.output_file(self.output), grading.variant.reference_file(self.reference)
        output, reference = map(read_image, paths)
        if self.probes:
            return self._by_probes(output, reference, grading.judge)
        if not self.tolerance and (found := deep_levels(paths[0])) is not None:
            wanted = deep_levels(paths[1])
            if wanted is not None and (found.dtype.kind == "f") == (wanted.dtype.kind == "f"):
                output, reference = in_distinct_colours(found, wanted)
        return self._by_pixels(output, reference)

    def _by_pixels(self, output: Image.Image, reference: Image.Image) -> Outcome:
        sizes = f"{output.width} × {output.height} pixels and the answer key {reference.width} × {reference.height}"
        if not _same_proportions(output, reference):
            return Outcome(
                score=0,
                reason=f"{self.output} has other proportions: it is {sizes}.",
                public_reason=f"{self.output} has the wrong proportions.",
                evidence=(_pair(*_on_one_backdrop(output, reference)),),
            )
        scaled = f" It was scaled first, since it is {sizes}." if output.size != reference.size else ""
        difference = compare(output.resize(reference.size, Image.Resampling.LANCZOS), reference, self.tolerance)
        return Outcome(
            score=difference.score, reason=self._summary(difference) + scaled, evidence=(_with_difference(difference),)
        )

    def _summary(self, difference: Difference) -> str:
        if difference.blank:
            return f"{self.output} is blank: all of it is one colour."
        if not difference.wrong:
            return f"{self.output} matches the answer key."
        return (
            f"{self.output} differs from the answer key in {difference.wrong:,} of its pixels; "
            f"a blank image would differ in {difference.content:,}."
        )

    def _by_probes(self, output: Image.Image, reference: Image.Image, judge: Judge) -> Outcome:
        output, reference = _on_one_backdrop(output, reference)
        material = {"The reference image": for_judge(reference), "The output image": for_judge(output)}
        return score_probes(self.probes, judge, _PROBE, material, _pair(output, reference))


def _same_proportions(output: Image.Image, reference: Image.Image) -> bool:
    """To within the rounding of a side to whole pixels."""
    skew = abs(output.width * reference.height - output.height * reference.width)
    return skew <= max(*output.size, *reference.size)


def _on_one_backdrop(output: Image.Image, reference: Image.Image) -> tuple[Image.Image, Image.Image]:
    backdrop = backdrops(output, reference)[0]
    return flattened(output, backdrop), flattened(reference, backdrop)


def _shrunk(image: Image.Image, side: int = _PANEL_PIXELS) -> Image.Image:
    small = image.copy()
    small.thumbnail((side, side))
    return small


def _pair(output: Image.Image, reference: Image.Image) -> Picture:
    panels = {"Output": _shrunk(output), "Answer key": _shrunk(reference)}
    return Picture(title="The output beside the answer key", png=side_by_side(panels))


def _with_difference(difference: Difference) -> Picture:
    reference = _shrunk(difference.reference)
    marked = reference.convert("L").point(lambda level: 191 + level // 4).convert("RGB")
    # Shrunk as fractions and then thickened, so that a single wrong pixel of a large image still shows.
    spots = Image.fromarray(np.asarray(difference.mask.convert("F").resize(reference.size, Image.Resampling.BOX)) > 0)
    marked.paste(_DIFFERS, mask=spots.convert("L").filter(ImageFilter.MaxFilter(3)))
    panels = {"Output": _shrunk(difference.output), "Answer key": reference, "Difference": marked}
    return Picture(title="Where the images differ", png=side_by_side(panels, legend=[(_DIFFERS, "differs")]))
