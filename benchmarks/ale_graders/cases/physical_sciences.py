"""Physical sciences."""

import numpy as np

from benchmarks.ale_graders.case import FIXED_HEADER, MARK, Case, Cause, check, condition, only_ale, only_ours, present
from benchmarks.ale_graders.files import File, picture


def implausible_structures() -> Case:
    names = [f"mol_{n:03}.xyz" for n in np.random.default_rng(13).permutation(20)]

    def listed(chosen: list[str], line: str = "{}\n") -> File:
        return File("problematic_structures.txt", "".join(map(line.format, chosen)))

    wrong = names[:6]
    key, found = listed(wrong), "ALE finds the names anywhere in the text, and `overlap` takes each line as an item."
    return Case(
        "physical_sciences/molecular_structure_plausibility",
        output=(key,),
        checks=(check("overlap", key),),
        ale_key=(key.named("answer_key.txt"),),
        inputs=tuple(File(f"xyz_files/{name}", "1\n\nC 0 0 0\n") for name in names),
        right={
            "sorted": listed(sorted(wrong)),
            "with bullets": listed(wrong, "- {}\n"),
            "a name repeated": listed([*wrong, wrong[0]]),
            "on one line": listed(wrong, "{}, "),
            "with their folder": listed(wrong, "xyz_files/{}\n"),
        },
        damaged={
            "a name missing": listed(wrong[1:]),
            "an extra name": listed(names[:7]),
            "every name": listed(names),
            "a name that is not an input": listed([*wrong, "mol_999.xyz"]),
        },
        explained={"on one line": only_ale(Cause.LAYOUT, found), "with their folder": only_ale(Cause.SPELLING, found)},
    )


def phonons() -> Case:
    random, grid = np.random.default_rng(14), np.linspace(0, 3, 40)
    exact, tight, close, loose = ({"rel": rel, "abs": rel / 100} for rel in (1e-10, 1e-8, 1e-6, 2e-3))
    loose["abs"] = 1e-5
    archives = {
        "diatomic_1d.npz": {"q_points": exact, "omega_acoustic": tight, "omega_optical": tight},
        "dispersion_2d.npz": {"q_points": exact, "q_distance": exact, "frequencies": close},
        "dos.npz": {"omega_bins": exact, "dos": loose},
        "thermodynamics.npz": {"temperatures": exact, "energy": loose, "heat_capacity": loose, "free_energy": loose},
    }
    chain, sheet, states, heat = files = tuple(
        File(name, {array: grid * random.uniform(0.5, 2) for array in arrays}) for name, arrays in archives.items()
    )
    states = states.set("dos", 1, to=0.005)  # where the absolute and the relative tolerance are equal
    figures = {
        "tier1": {"optical_frequency_at_gamma": (1.7, tight), "max_acoustic_at_gamma": (0.0, tight)},
        "tier2": {"freq_range": ([0.0, 2.4], close), "acoustic_at_gamma": ([0.0, 0.0], tight)},
        "tier3": {"omega_max": (2.4, close), **dict.fromkeys(("dos_integral", "cv_high_T", "cv_low_T"), (0.9, loose))},
    }
    counts = {
        "tier1": {"num_q_points": 40},
        "tier2": {"num_q_points": 40, "num_branches": 4, "negative_eigenvalue_count": 0},
        "tier3": {"num_temperatures": 40, "q_grid_size": 30},
    }
    tree = {tier: counts[tier] | {name: value for name, (value, _) in figures[tier].items()} for tier in figures}
    results, files = File("results.json", tree), (chain, sheet, states, heat)
    field = {f"{tier}.{name}": within for tier in figures for name, (_, within) in figures[tier].items()}
    return Case(
        "physical_sciences/phonon_dispersion_thermodynamics",
        output=(*files, results),
        checks=(
            *(check("array", file, tolerance=archives[file.name]) for file in files),
            check("fields", results, field=field),
        ),
        ale_key=(*files, results),
        right={
            "energies 0.19% high": heat.scale("energy", by=1.0019),
            "a frequency off by 0.9e-6 of itself": sheet.scale("frequencies", 9, by=1 + 0.9e-6),
            "a figure 0.19% low": results.scale("tier3", "cv_low_T", by=0.9981),
            "an extra array": chain.set("masses", to=np.array([1, 2])),
        },
        damaged={
            "energies 0.22% high": heat.scale("energy", by=1.0022),
            "a small value off by 1.5 times each tolerance": states.shift("dos", 1, by=1.5e-5),
            "branches in single precision": chain.set("omega_optical", to=chain.at("omega_optical").astype("f4")),
            "an array missing": heat.without("free_energy"),
            "a count off by 1": results.shift("tier2", "num_branches", by=1),
        },
        explained={
            "an extra array": only_ours(Cause.LAYOUT, "ALE wants the stated arrays and no others."),
            "a small value off by 1.5 times each tolerance": only_ale(
                Cause.BOUNDARY, "ALE adds the two tolerances, and we take the wider."
            ),
        },
    )


def exciton_spectrum() -> Case:
    random = np.random.default_rng(15)
    values = np.column_stack([np.linspace(1, 3, 60), random.uniform(0, 9, (60, 2)), random.uniform(100, 200, 60)])

    def columns(table: np.ndarray, name: str = "absorption_eh.dat", form: str = "{:14.6f}", top: str = "# eV") -> File:
        return File(name, "\n".join([top, *("".join(map(form.format, row)) for row in table), ""]))

    def moved(column: int, by: float) -> File:
        return columns(File("", values).shift(20, column, by=by).content)

    spectrum, bands = columns(values), columns(values[:, :2], "MoSe2_bands.dat.gnu")
    plots = (picture("MoSe2_bands.png"), picture("exciton_absorption_spectra_avg.png"))
    return Case(
        "physical_sciences/mose2_bse_absorption_soc",
        output=(spectrum, bands, *plots),
        checks=(*(check("array", file, abs=5e-3, rel=1e-4) for file in (spectrum, bands)), present(*plots)),
        ale_key=(spectrum, bands, *plots),
        right={
            "with exponents": columns(values, form=" {:.7E}"),
            "a heading without #": columns(values, top="energy eps2 eps1 jdos"),
            "a value off by 0.0049": moved(1, 0.0049),
            "a large value off by 0.009": moved(3, 0.009),
        },
        damaged={
            "a value off by 0.0051": moved(1, 0.0051),
            "a row missing": columns(values[1:]),
            "a column missing": columns(values[:, :3]),
            "a plot that is text": plots[0].instead("No display was found."),
            "a plot cut off": plots[0].instead(plots[0].content[:60]),
        },
        explained={
            "a heading without #": only_ours(Cause.LAYOUT, "ALE reads every line without # as numbers."),
            "a plot cut off": only_ale(Cause.UNREAD, "ALE reads only the first bytes of a picture."),
        },
    )


def potency_table() -> Case:
    structures = ("Cc1ccccc1C(=O)O", "C[C@H](N)C(=O)Nc1ccncc1", "O=c1cccc[nH]1", "FC(F)(F)c1cnn(C)c1")
    potencies = ("0.25", "12", "3.10", ">100")
    pairs = enumerate(zip(structures, potencies, strict=True), start=1)
    file = File(
        "table.csv", [{"Ligand_ID": n, "SMILES": smiles, "EC50_MT4": potency} for n, (smiles, potency) in pairs]
    )
    return Case(
        "physical_sciences/lenacapavir_sar_table2_extraction",
        output=(file,),
        checks=(check("tabular", file, key=["Ligand_ID"], text_columns=["EC50_MT4"], structure_columns=["SMILES"]),),
        ale_key=(file,),
        right={
            "atoms in another order": file.set(0, "SMILES", to="OC(=O)c1ccccc1C"),
            "a ring with double bonds": file.set(0, "SMILES", to="CC1=CC=CC=C1C(=O)O"),
            "another tautomer": file.set(2, "SMILES", to="Oc1ccccn1"),
        },
        damaged={
            "the mirror image": file.set(1, "SMILES", to="C[C@@H](N)C(=O)Nc1ccncc1"),
            "a saturated ring": file.set(0, "SMILES", to="CC1CCCCC1C(=O)O"),
            "a ring left open": file.set(3, "SMILES", to="FC(F)(F)c1cnn(C)c"),
            "a potency with a digit less": file.set(2, "EC50_MT4", to="3.1"),
        },
        explained=FIXED_HEADER
        | {"another tautomer": only_ale(Cause.MEASURE, "ALE's InChIKey joins tautomers, and we keep them apart.")},
    )


def drawn_molecule() -> Case:
    file = File("molecule.smi", "C[C@H](N)C(=O)Nc1ccc(Cl)cc1\n")
    return Case(
        "physical_sciences/ketcher_smiles_reproduction",
        output=(file,),
        checks=(check("overlap", file, key=["smiles"]),),
        ale_key=(file,),
        right={
            "atoms in another order": file.instead("Clc1ccc(cc1)NC(=O)[C@@H](N)C\n"),
            "with a name": file.instead(file.content.replace("\n", " ligand\n")),
        },
        damaged={
            "bromine for chlorine": file.instead(file.content.replace("Cl", "Br")),
            "the mirror image": file.instead(file.content.replace("@", "@@")),
            "a second molecule": file.instead(f"{file.content}CCO\n"),
        },
        explained={"the mirror image": only_ale(Cause.MEASURE, "ALE's fingerprint holds no stereochemistry.")},
    )


def ground_states() -> Case:
    def tier(molecule: str, energy: float, operators: list[str]) -> dict[str, object]:
        steps = {"adapt_iterations": len(operators), "operator_sequence": operators}
        return {
            "molecule": molecule,
            "energy_ha": energy,
            "method": "ADAPT-VQE",
            "n_parameters": len(operators),
            **steps,
        }

    tiers = {
        "tier1": tier("H2", -1.2345, ["D(0,1,2,3)"]),
        "tier2": tier("LiH", -7.6543, ["D(0,1,4,5)", "S(2,6)"]),
        "tier3": tier("BeH2", -15.4321, ["D(2,3,8,9)", "S(0,6)", "S(1,7)"]),
    }
    file = File("results.json", tiers)
    conditions = [
        condition("tier1.method", "one_of", "VQE, ADAPT-VQE"),
        condition("tier1.n_parameters", "whole"),
        condition("tier1.n_parameters", "range", "at least 1"),
    ]
    for name in ("tier2", "tier3"):
        conditions.append(condition(f"{name}.operator_sequence.*", "pattern", r"^(S|D)\(.+\)$"))
        conditions.append(condition(f"{name}.operator_sequence.*", "count", f"[{name}.adapt_iterations]"))
        conditions.append(condition(f"{name}.n_parameters", "formula", f"{name}.adapt_iterations"))
    free = ["tier1.method", "*.n_parameters", "*.adapt_iterations", "*.operator_sequence"]
    return Case(
        "physical_sciences/adapt_vqe_molecular_energy",
        output=(file,),
        checks=(check("fields", file, abs=0.0016, field={"tier1": {"abs": 1e-4}}, ignore=free, conditions=conditions),),
        ale_key=(file.instead({name: {"exact_energy_ha": each["energy_ha"]} for name, each in tiers.items()}),),
        right={
            "other operators": file.set("tier2", to=tier("LiH", -7.6531, ["S(0,4)", "S(1,5)", "D(0,1,6,7)"])),
            "plain VQE for hydrogen": file.set("tier1", "method", to="VQE"),
        },
        damaged={
            "an energy off by 0.0002": file.shift("tier1", "energy_ha", by=0.0002),
            "plain VQE for a hydride": file.set("tier2", "method", to="VQE"),
            "an operator missing": file.without("tier3", "operator_sequence", 0),
            "an operator of no known kind": file.set("tier3", "operator_sequence", 1, to="T(0,6)"),
            "more parameters than steps": file.shift("tier2", "n_parameters", by=1),
        },
        explained={"a byte order mark": MARK},
    )
