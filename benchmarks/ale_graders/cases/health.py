"""Health and medicine."""

import numpy as np

from benchmarks.ale_graders.case import (
    EXTRA_KEY,
    FIXED_HEADER,
    MARK,
    Case,
    Cause,
    check,
    only_ale,
    only_ours,
    present,
)
from benchmarks.ale_graders.files import File


def form_mapping() -> Case:
    def row(label: str, dataset: str, variable: str) -> dict[str, str]:
        return {
            "crf_form": "Medicines",
            "crf_field_label": label,
            "crf_item_or_placeholder": f"Item for {label.lower()}",
            "sdtm_dataset": dataset,
            "sdtm_variable": variable,
            "role": "Qualifier",
            "origin": "CRF",
            "mapping_rule": f"Copy the {label.lower()}, as it is written",
            "controlled_terms_or_expected_values": "",
            "goes_to_suppqual": "NO" if dataset == "CM" else "YES",
            "notes": "Asked at each visit",
        }

    fields = (
        ("Name", "CM", "CMTRT"),
        ("Dose", "CM", "CMDOSE"),
        ("Route", "CM", "CMROUTE"),
        ("Brand", "SUPPCM", "QVAL"),
    )
    file = File("cm_mapping.csv", [row(*each) for each in fields])
    columns = list(file.at(0))
    return Case(
        "health_medicine/crf_sdtm_mapping_1",
        output=(file,),
        checks=(check("tabular", file, key=columns[:5], text_columns=columns[5:]),),
        ale_key=(file,),
        right={
            "spaces around a cell": file.set(1, "role", to=" Qualifier "),
            "two spaces between words": file.set(1, "notes", to="Asked at  each visit"),
            "a key in lower case": file.set(1, "crf_field_label", to="dose"),
        },
        damaged={
            "a wrong variable": file.set(1, "sdtm_variable", to="CMDOSU"),
            "a wrong flag": file.set(3, "goes_to_suppqual", to="NO"),
            "a flag in lower case": file.set(3, "goes_to_suppqual", to="yes"),
            "another origin": file.set(0, "origin", to="Derived"),
        },
        explained=FIXED_HEADER | {"a key in lower case": only_ours(Cause.SPELLING, "Our keys ignore letter case.")},
    )


def ct_calibration() -> Case:
    random, (y, x) = np.random.default_rng(8), np.mgrid[-1:1:96j, -1:1:96j]
    slab = 0.02 * (np.hypot(x, y) < 0.8) + 0.02 * (np.hypot(x - 0.3, y) < 0.15)  # attenuation, in 1/mm
    image, geometry = File("reconstructed_calibrated.npy", slab), File("geometry_calibrated.json", {"offset": 1.5})

    def noisy(spread: float) -> File:
        return image.instead(slab + random.normal(0, spread, slab.shape))

    return Case(
        "health_medicine/ct_geometry_calibration_catphan",
        output=(image, geometry),
        checks=(
            check("metric", image, metric="ssim", at_least=0.95),
            check("metric", image, metric="mse", at_most=4e-6),
            present(geometry),
        ),
        ale_key=(image.named("reference_image.npy"),),
        right={
            "single precision": image.instead(slab.astype(np.float32)),
            "faint noise": noisy(5e-5),
            "an error of 3.6e-6, by a gain": image.instead(slab * (1 + (3.6e-6 / np.mean(slab**2)) ** 0.5)),
        },
        damaged={
            "an error of 4.4e-6, by a gain": image.instead(slab * (1 + (4.4e-6 / np.mean(slab**2)) ** 0.5)),
            "noise that spoils only SSIM": noisy(1e-3),
            "strong noise": noisy(3e-3),
            "mirrored": image.instead(slab[:, ::-1]),
            "half the size": image.instead(slab[::2, ::2]),
        },
        explained={
            "noise that spoils only SSIM": only_ours(Cause.LACKING, "ALE's data range is 0.04 here, and ours is 1."),
        },
    )


def mask_mandate() -> Case:
    ratios = {"ratio_week2": 0.9312, "ratio_week4": 0.8748, "ratio_week6": 0.8101, "ratio_avg_6wk": 0.8823}
    file = File("results.json", {"n_pairs": 351, "n_unique_counties": 512, **ratios})
    return Case(
        "health_medicine/public_health_mask_mandate_ratio",
        output=(file,),
        checks=(check("fields", file, field={name: {"abs": 0.001} for name in ratios}),),
        ale_key=(file.named("reference_output.json"),),
        right={
            "a ratio to three decimals": file.set("ratio_week2", to=0.931),
            "a ratio off by 0.0009": file.shift("ratio_week6", by=0.0009),
            "a ratio off by 0.0004, across 0.875": file.shift("ratio_week4", by=0.0004),
            "a count with a decimal point": file.set("n_pairs", to=351.0),
        },
        damaged={
            "a ratio off by 0.0012": file.shift("ratio_week6", by=0.0012),
            "a ratio off by 0.002": file.shift("ratio_week6", by=0.002),
            "a count off by 1": file.shift("n_pairs", by=1),
            "a ratio as text": file.set("ratio_week2", to="0.9312"),
        },
        explained={
            "a byte order mark": MARK,
            "an extra key": EXTRA_KEY,
            "a ratio off by 0.0004, across 0.875": only_ours(Cause.BOUNDARY, "ALE also rounds both to two decimals."),
            "a count with a decimal point": only_ours(Cause.SPELLING, "ALE wants a count to be stored as an integer."),
            "a ratio off by 0.0012": only_ale(Cause.BOUNDARY, "ALE rounds to three decimals before it subtracts."),
        },
    )
