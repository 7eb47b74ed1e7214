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
    rule,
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
        explained=FIXED_HEADER
        | {
            "a key in lower case": only_ours(Cause.SPELLING, "Our keys ignore letter case."),
            "two spaces between words": only_ale(Cause.SPELLING, "ALE joins spaces, and `text_columns` keeps them."),
        },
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
            check("metric", image, metric="ssim", at_least=0.95, data_range=float(np.ptp(slab))),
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


def limited_angle_ct() -> Case:
    random, (y, x) = np.random.default_rng(21), np.mgrid[-1:1:512j, -1:1:512j]
    body = (0.02 * (np.hypot(x, 1.3 * y) < 0.8) + 0.015 * (np.hypot(x + 0.3, y) < 0.2)).astype(np.float32)
    image, keys = File("reconstruction.npy", body), {"data_range": 0.04, "margin": 16}

    def framed(width: int) -> File:
        return image.instead(np.pad(body[width:-width, width:-width], width, constant_values=0.1))

    return Case(
        "health_medicine/limited_angle_ct_dps_reconstruction",
        output=(image,),
        checks=(
            check("metric", image, metric="psnr", at_least=32, **keys),
            check("metric", image, metric="ssim", at_least=0.9, **keys),
        ),
        ale_key=(image.named("reference.npy"),),
        right={
            "faint noise": image.instead(body + random.normal(0, 1e-4, body.shape)),
            "a frame of 16 pixels": framed(16),
            "32.2 dB, by a gain": image.instead(
                body * (1 + 0.04 * 10**-1.61 / np.mean(body[16:-16, 16:-16] ** 2) ** 0.5)
            ),
        },
        damaged={
            "a frame of 17 pixels": framed(17),
            "31.8 dB, by a gain": image.instead(
                body * (1 + 0.04 * 10**-1.59 / np.mean(body[16:-16, 16:-16] ** 2) ** 0.5)
            ),
            "noise that spoils only SSIM": image.instead(body + random.normal(0, 8e-4, body.shape)),
        },
    )


def ecg_classes() -> Case:
    classes, truth = ["NORM", "MI", "STTC", "CD", "HYP"], np.random.default_rng(22).integers(0, 2, (80, 5))

    def table(labels: np.ndarray) -> File:
        rows = [{"ecg_id": 100 + n, **dict(zip(classes, row, strict=True))} for n, row in enumerate(labels.tolist())]
        return File("predictions.csv", rows)

    file = table(truth)
    return Case(
        "health_medicine/ecg_superclass_ptbxl",
        output=(file,),
        checks=(
            check("metric", file, metric="f1", key=["ecg_id"], columns=classes, at_least=0.65),
            check(
                "rules",
                file,
                rules=[{"kind": "rows", "value": "80"}, *(rule("one_of", each, "0, 1") for each in classes)],
            ),
        ),
        ale_key=(file,),
        right={
            "one class never found": table(truth * [1, 1, 1, 1, 0]),
            "a quarter of the rows wrong": table(np.where(np.arange(80)[:, None] < 20, 1 - truth, truth)),
        },
        damaged={
            "two classes never found": table(truth * [1, 1, 1, 0, 0]),
            "half of the rows wrong": table(np.where(np.arange(80)[:, None] < 40, 1 - truth, truth)),
            "a probability for a label": file.set(3, "MI", to=0.7),
        },
        explained=FIXED_HEADER
        | {
            "a byte order mark": MARK,
            "rows reversed": only_ours(Cause.LAYOUT, "ALE wants the rows in the order of the key."),
        },
    )
