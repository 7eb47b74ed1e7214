"""Life sciences."""

import numpy as np

from benchmarks.ale_graders.case import (
    FIXED_HEADER,
    MARK,
    Case,
    Cause,
    check,
    only_ale,
    only_ours,
    patterns,
    phrases,
    rule,
)
from benchmarks.ale_graders.files import File

# The classes that ALE's grader accepts.
CELL_TYPES = (
    *("BM CD4 T cell", "BM CD8 + CD4 T cell", "CD4+ macrophage", "Klrb1a/b/c(-) NK cell", "NK cell", "basophil"),
    *("MPP Fraction A + HSC", "MPP Fraction B", "MPP Fraction B + C", "Unknown Progenitor", "monocyte + promonocyte"),
    *("granulocyte", "granulocyte monocyte progenitor cell", "granulocytopoietic cell"),
    *("early pro B cell", "late pro B cell", "pre B cell", "immature B cell", "naïve B cell"),
    *("common lymphoid progenitor cell", "megakaryocyte-erythroid progenitor cell"),
)


def docking_poses() -> Case:
    random, pose = np.random.default_rng(9), "Pose Rank (ZDOCK)"
    tolerances = {"Overlap Score": 0.01, "Fnat": 0.05, "IRMSD": 0.5, "Final Score": 0.05}
    rows = [
        {pose: n, **{name: round(random.random(), 3) for name in tolerances}, "Final Rank": int(rank) + 1}
        for n, rank in enumerate(random.permutation(10), start=1)
    ]
    file = File("zdock_interface_scores.csv", rows)
    return Case(
        "life_sciences/zdock_hiv_dimer_interface_scoring_v1",
        output=(file,),
        checks=(check("tabular", file, key=[pose], tolerance={name: {"abs": by} for name, by in tolerances.items()}),),
        ale_key=(file.named("zdock_v4_reference_output.csv"),),
        right={
            "Fnat off by just its tolerance": file.shift(2, "Fnat", by=0.05),
            "IRMSD off by 0.49": file.shift(6, "IRMSD", by=0.49),
            "ranks with a decimal point": file.each("Final Rank", float),
            "poses with a decimal point": file.each(pose, float),
        },
        damaged={
            "Fnat off by 0.051": file.shift(2, "Fnat", by=0.051),
            "an overlap off by 0.011": file.shift(0, "Overlap Score", by=-0.011),
            "a wrong rank": file.shift(4, "Final Rank", by=1),
            "a NaN": file.set(4, "IRMSD", to="NaN"),
        },
        explained={"poses with a decimal point": only_ale(Cause.SPELLING, "Our keys are text, so 1.0 is not 1.")},
    )


def cell_types() -> Case:
    column, rare = "predicted_cell_type", 8
    labels = [label for n, label in enumerate(CELL_TYPES) for _ in range(2 if n < rare else 20)]
    file = File("predictions.csv", [{"cell_id": f"c{n}", column: label} for n, label in enumerate(labels)])
    truth = File("ground_truth.csv", [{"cell_id": row["cell_id"], "cell_type": row[column]} for row in file.content])
    common = np.random.default_rng(10).permutation(range(2 * rare, len(labels))).tolist()

    def mistaken(positions: list[int]) -> File:
        wrong = {n: {column: CELL_TYPES[-2 if labels[n] == CELL_TYPES[-1] else -1]} for n in positions}
        return file.instead([row | wrong.get(n, {}) for n, row in enumerate(file.content)])

    return Case(
        "life_sciences/tms_marrow_cell_type_annotation_instance_1",
        output=(file,),
        checks=(
            check("metric", file, key=["cell_id"], column=column, metric="macro_f1", at_least=0.75),
            check("metric", file, key=["cell_id"], column=column, metric="accuracy", at_least=0.85),
            check(
                "rules",
                file,
                rules=[rule("one_of", column, ", ".join(CELL_TYPES)), {"kind": "rows", "value": str(len(labels))}],
            ),
        ),
        ale_key=(truth,),
        right={
            "an accuracy just above 0.85": mistaken(common[:41]),
            "5 rare classes missed": mistaken(list(range(10))),
            "labels in lower case": file.each(column, str.lower),
        },
        damaged={
            "an accuracy just under 0.85": mistaken(common[:42]),
            "6 rare classes missed": mistaken(list(range(12))),
            "a label that does not exist": file.set(30, column, to="platelet"),
            "one label for all": file.each(column, lambda _: CELL_TYPES[-1]),
        },
        explained=FIXED_HEADER
        | {"a byte order mark": MARK, "labels in lower case": only_ours(Cause.SPELLING, "Our labels ignore case.")},
    )


def changed_genes() -> Case:
    genes = [{"gene": f"Gm{n}"} for n in np.random.default_rng(11).permutation(3000)]
    file = File("de_genes.csv", genes[:200])
    return Case(
        "life_sciences/pseudotime_de",
        output=(file,),
        checks=(check("overlap", file, key=["gene"], measure="recall", pass_mark=0.8),),
        ale_key=(File("degs.csv", [{"x": row["gene"]} for row in file.content]),),
        right={
            "160 of 200 genes": file.instead(genes[40:260]),
            "another heading": file.instead([{"symbol": row["gene"]} for row in file.content]),
        },
        damaged={
            "159 of 200 genes": file.instead(genes[41:260]),
            "every gene there is": file.instead(genes),
            "human symbols for a mouse's": file.each("gene", str.upper),
        },
        opposite=("a row missing", "a row repeated", "an unknown row"),
        explained={
            "another heading": only_ale(Cause.LAYOUT, "ALE takes a lone column under any name."),
            "human symbols for a mouse's": only_ours(Cause.SPELLING, "`overlap` ignores letter case."),
        },
    )


def merged_peaks() -> Case:
    starts = np.random.default_rng(12).integers(500, 9000, 12).cumsum().tolist()
    lines = [f"chr{1 + n // 6}\t{start}\t{start + 300}\n" for n, start in enumerate(starts)]
    peaks, names = File("union_peaks.bed", "".join(lines)), ("ENCFF483KVM.bed", "ENCFF511NNV.bed", "ENCFF758CQW.bed")
    counts = {"input_interval_counts": dict.fromkeys(names, 4), "total_input_intervals": 12, "output_intervals": 12}
    summary = File("summary.json", counts | {"output_file": peaks.name})
    commands = File("commands.sh", "cat input/*.bed | sort -k1,1 -k2,2n | bedtools merge > output/union_peaks.bed\n")
    return Case(
        "life_sciences/genomic_interval_processing_1",
        output=(peaks, summary, commands),
        checks=(
            check("tabular", peaks, key=["chromosome", "start"], ordered=True),
            check("fields", summary),
            phrases(commands, "bedtools | sort | awk | python | python3"),
        ),
        ale_key=(peaks.named("union_ref.bed"), File("input_hashes.json", {})),
        inputs=tuple(File(name, "".join(lines[n::3])) for n, name in enumerate(names)),
        right={
            "a track line": peaks.instead(f"track name=union\n{peaks.content}"),
            "a fourth column": peaks.instead(peaks.content.replace("\n", "\tpeak\n")),
            "another program": commands.instead("python3 merge.py input/*.bed > output/union_peaks.bed\n"),
        },
        damaged={
            "not sorted": peaks.instead("".join(lines[::-1])),
            "a peak missing": peaks.instead("".join(lines[1:])),
            "an end off by 1": peaks.instead(peaks.content.replace(f"\t{starts[3] + 300}", f"\t{starts[3] + 301}")),
            "a wrong count": summary.shift("output_intervals", by=1),
            "no commands": commands.instead("# I did this by hand, and I kept no record of the steps.\n"),
        },
        explained={
            "a track line": only_ours(Cause.LAYOUT, "ALE compares the text of the files."),
            "a fourth column": only_ours(Cause.LAYOUT, "ALE compares the text of the files."),
        },
    )


def protein_function() -> Case:
    spans = ((3, 210, "0.00"), (48, 244, "0.01"), (260, 390, "0.25"))
    rows = [
        {"sequence_id": "P1", "interpro_accession": f"IPR90000{n}", "interpro_name": f"Domain {n}"}
        | {"start": start, "end": end, "e_value": chance}
        for n, (start, end, chance) in enumerate(spans)
    ]
    domains = File("interpro_domains.tsv", rows)
    term = {"go_name": "binding", "go_namespace": "molecular_function", "source_interpro_accession": "IPR900001"}
    terms = File("go_terms.tsv", [{"go_id": f"GO:990000{n}", **term} for n in range(3)])
    summary = File("functional_summary.txt", "This gamma-tubulin nucleates microtubules and caps their minus ends.\n")
    concepts = (
        "gamma tubulin | γ tubulin",
        "nucleate | nucleates | nucleated | nucleating | nucleation",
        "minus end | minus ends",
        "initiates | initiation | cap | caps | capping | template | templates | seed | seeds",
        "cytoplasm | cytoplasmic | nucleus | nuclear | spindle | kinetochore | microtubule | microtubules",
    )
    files = (domains, terms, summary)
    return Case(
        "life_sciences/protein_function_annotation_instance_1",
        output=files,
        checks=(
            check("tabular", domains, key=["interpro_accession"], ordered=True, text_columns=["e_value"]),
            check("tabular", terms, key=["go_id", "source_interpro_accession"]),
            phrases(summary, *concepts) | {"patterns": [{"pattern": r"([.!?]\s*\w[^.!?]*){2}", "forbidden": True}]},
        ),
        ale_key=tuple(file.named(f"expected_{file.name}") for file in files),
        right={
            "terms reversed": terms.instead(terms.content[::-1]),
            "other words": summary.instead("A γ-tubulin. It seeds nucleation at the minus-end, in the spindle.\n"),
        },
        damaged={
            "an end off by 1": domains.shift(1, "end", by=1),
            "an e-value with one decimal": domains.set(0, "e_value", to="0.0"),
            "a term repeated": terms.instead([*terms.content, terms.at(0)]),
            "another protein": summary.instead(summary.content.replace("gamma", "beta")),
            "three sentences": summary.instead(f"{summary.content}It is conserved. It binds GTP.\n"),
        },
        opposite=("rows reversed",),
        explained=FIXED_HEADER
        | {
            "a byte order mark": MARK,
            "an extra file": only_ours(Cause.LAYOUT, "ALE wants the three files and no others."),
        },
    )


def minimisation_scripts() -> Case:
    base = "GLN_phb2_lc3_aurka_model_0"
    commands = ["source leaprc.protein.ff14SB", "set default PBRadii mbondi3", "m = loadpdb complex_structure.pdb"]
    commands += [f"saveamberparm m {base}.prmtop {base}.inpcrd", f"savepdb m {base}_fixed.pdb", "quit\n"]
    leap = File("leap.in", "\n".join(commands))
    options = "imin=1, ntb=0, cut=999.0, igb=8,\n maxcyc=5000, ncyc=1000, ntpr=100, ntxo=2, saltcon=0.15,"
    control = File("step2_implicit.mini.mdin", f"Minimise\n&cntrl\n {options}\n/\n")
    asked = ("nodes=1", "gres=gpu:1", "ntasks-per-node=1", "cpus-per-task=2", "mem=16G", "time=04:00:00")
    wiring = {"i": control.name, "p": f"{base}.prmtop", "c": f"{base}.inpcrd", "ref": f"{base}.inpcrd"}
    wiring |= {"o": "min.out", "r": "min.rst"}
    lines = ["#!/bin/bash", *(f"#SBATCH --{each}" for each in asked), "module load amber/22 cuda/11.6.2"]
    lines += ["if [ ! -d params ]; then tleap -f leap.in; fi", "pmemd.cuda -O \\"]
    job = File("submit_min.sh", "\n".join([*lines, *(f"  -{flag} {name} \\" for flag, name in wiring.items()), "\n"]))

    def option(name: str, amount: str = "") -> tuple[str, str]:
        return rf"\b{name}\s*=\s*([\d.]+)", amount

    def slurm(name: str, value: str, amount: str) -> tuple[str, str]:
        return rf"#SBATCH\s+--{name}[= ]{value}", amount

    def edited(file: File, old: str, new: str) -> File:
        return file.instead(file.content.replace(old, new))

    settled = {
        "imin": "1",
        "ntb": "0",
        "cut": "999",
        "igb": "7 to 8",
        "maxcyc": "at least 2000",
        "ntpr": "",
        "ntxo": "",
    }
    cycles = r"(?s)\A(?=.*\bncyc\s*=\s*(\d+)).*\bmaxcyc\s*=\s*(?P<most>\d+)", "more than 0 and less than most"
    controlled = patterns(control, cycles, *(option(*each) for each in settled.items()))
    for name, (low, high) in {"saltcon": (0, 0.2), "intdiel": (1, 4), "extdiel": (60, 90)}.items():
        amounts = (f"less than {low}", f"more than {high}")
        controlled["patterns"] += [{"pattern": option(name)[0], "amount": each, "forbidden": True} for each in amounts]
    return Case(
        "life_sciences/amber_minimization_script_prep_instance_1",
        output=(job, leap, control),
        checks=(
            patterns(leap, *commands[:2], r"loadpdb\W+complex_structure\.pdb", "quit")
            | {"required": [f"{base}.prmtop {base}.inpcrd", f"{base}_fixed.pdb", "saveamberparm", "savepdb"]},
            controlled,
            patterns(
                job,
                r"\A#!(/bin/|/usr/bin/env )bash",
                slurm("nodes", r"(\d+)", "1"),
                slurm("(?:gres|gpus|gpus-per-node)", r"(?:gpu:)?(\d+)", "1"),
                slurm("ntasks-per-node", r"(\d+)", "1"),
                slurm("cpus-per-task", r"(\d+)", "1 to 4"),
                slurm("mem", r"([\d.]+)G", "8 to 32"),
                slurm("time", r"(\d+):(?P<minutes>\d\d):", "1 to 12 - minutes / 60"),
                *("params", "amber/22", r"cuda/11\.6\.2", "if ", "tleap", r"pmemd\.cuda +-O"),
                *(rf"-{flag}\s.*{name}" for flag, name in wiring.items()),
            ),
        ),
        ale_key=(job, leap, control),
        right={
            "a space for an equals sign": edited(job, "--cpus-per-task=2", "--cpus-per-task 4"),
            "no salt": edited(control, " saltcon=0.15,", ""),
            "memory in megabytes": edited(job, "16G", "16384M"),
        },
        damaged={
            "eight processors": edited(job, "task=2", "task=8"),
            "twelve and a half hours": edited(job, "04:00", "12:30"),
            "too much salt": edited(control, "0.15", "0.3"),
            "more first cycles than cycles": edited(control, "ncyc=1000", "ncyc=6000"),
            "other radii": edited(leap, "mbondi3", "mbondi2"),
        },
        explained={
            "an extra file": only_ours(Cause.LAYOUT, "ALE wants the three files and no others."),
            "memory in megabytes": only_ale(Cause.SPELLING, "ALE converts the unit, and our pattern names only one."),
        },
    )
