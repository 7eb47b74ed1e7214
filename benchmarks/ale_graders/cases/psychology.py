"""Psychology and neuroscience."""

import nibabel
import numpy as np

from benchmarks.ale_graders.case import Case, Cause, check, only_ale, only_ours, present
from benchmarks.ale_graders.files import File, picture, written


def resampled_mask() -> Case:
    scores, affine = np.random.default_rng(16).normal(0, 2, (12, 14, 10)), np.diag([2.0, 2.0, 2.0, 1.0])
    region = np.zeros(scores.shape, np.uint8)
    region[2:6, 5:9, 3:7] = 1

    def volume(values: np.ndarray, place: np.ndarray = affine, name: str = "roi_mask_2mm_nn.nii.gz") -> File:
        return written(name, nibabel.Nifti1Image(values, place).to_filename)

    inside, mask, screenshot = scores[region > 0], volume(region), picture("resample_settings.png")
    figures = File("scene2_stats.csv", [{"mean": inside.mean(), "max": inside.max(), "voxel_count": inside.size}])
    mirrored = nibabel.affines.from_matvec(np.diag([-2.0, 2, 2]), [22, 0, 0])
    return Case(
        "psychology_neuro/scene2_resample",
        output=(mask, figures, screenshot),
        checks=(
            check("metric", mask, metric="dice", at_least=1),
            check("tabular", figures, by_position=True, abs=1e-6),
            present(screenshot),
        ),
        ale_key=(figures, volume(scores, name="statmap_z_2mm.nii.gz")),
        right={
            "a mask of floats": volume(region.astype(np.float32)),
            "a mask of 255": volume(region * 255),
            "stored from right to left": volume(region[::-1], mirrored),
            "a mean off by 0.9e-6": figures.shift(0, "mean", by=0.9e-6),
        },
        damaged={
            "a voxel missing": volume(File("", region).set(2, 5, 3, to=0).content),
            "moved by a voxel": volume(np.roll(region, 1, axis=0)),
            "voxels of 1 mm": volume(region, np.eye(4)),
            "a smoothed mask": volume((region * 0.8 + 0.1).astype(np.float32)),
            "a mean off by 1.1e-6": figures.shift(0, "mean", by=1.1e-6),
        },
        explained={
            "stored from right to left": only_ours(Cause.SPELLING, "ALE wants the same affine, and we the same place."),
            "a smoothed mask": only_ale(Cause.UNREAD, "ALE cuts the mask at 0.5, and `dice` refuses fractions."),
        },
    )


def coded_posts() -> Case:
    flags = np.random.default_rng(17).integers(0, 2, (95, 36)).tolist()
    rows = [
        {"post": f"p{n}", "forum": "careers", "title": f"Post {n}", "votes": 3 * n, "text": f"The text of post {n}"}
        | {f"focus_{k}": int(n % 3 == k) for k in range(3)}
        | {f"code_{k}": flag for k, flag in enumerate(row)}
        for n, row in enumerate(flags)
    ]
    file = File("coded.xlsx", rows)
    return Case(
        "psychology_neuro/reddit_ai_post_codebook_boolean_coding",
        output=(file,),
        checks=(check("cells", file, cells=["Sheet1!A1:AR96"]),),
        ale_key=(file,),
        right={
            "codes as true and false": file.each("code_4", bool),
            "codes as text": file.each("code_4", str),
            "zeros left empty": file.each("code_4", lambda flag: flag or None),
        },
        damaged={
            "one code wrong": file.set(40, "code_9", to=1 - rows[40]["code_9"]),
            "two foci": file.set(0, "focus_1", to=1),
            "a title changed": file.set(7, "title", to="Another post"),
        },
        opposite=("rows reversed", "columns reversed"),
        explained={
            "codes as true and false": only_ale(Cause.SPELLING, "ALE reads TRUE as 1, and in `cells` the type counts."),
            "zeros left empty": only_ale(Cause.SPELLING, "ALE reads an empty cell as 0."),
        },
    )
