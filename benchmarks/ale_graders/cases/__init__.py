"""The restated tasks, in a module for each of ALE's clusters.

Names of files and columns, and tolerances, are facts of ALE's tasks. All the data is made up here.
"""

from collections.abc import Callable

from benchmarks.ale_graders.case import Case
from benchmarks.ale_graders.cases import (
    agriculture,
    business,
    computing,
    education,
    engineering,
    health,
    life_sciences,
    other,
    physical_sciences,
    psychology,
    social_sciences,
    visual_media,
)

CASES: tuple[Callable[[], Case], ...] = (
    agriculture.crop_rotation,
    agriculture.vegetation_index,
    business.balance_sheet,
    business.operational_risk,
    business.equity_summary,
    computing.causal_structure,
    computing.ising_chain,
    computing.error_rates,
    computing.incident_report,
    education.homework,
    engineering.feeder_reliability,
    engineering.milled_stock,
    health.form_mapping,
    health.ct_calibration,
    health.limited_angle_ct,
    health.ecg_classes,
    health.mask_mandate,
    life_sciences.docking_poses,
    life_sciences.cell_types,
    life_sciences.changed_genes,
    life_sciences.merged_peaks,
    life_sciences.protein_function,
    life_sciences.minimisation_scripts,
    other.aerobics_routine,
    physical_sciences.implausible_structures,
    physical_sciences.phonons,
    physical_sciences.ground_states,
    physical_sciences.exciton_spectrum,
    physical_sciences.potency_table,
    physical_sciences.drawn_molecule,
    psychology.resampled_mask,
    psychology.coded_posts,
    social_sciences.reproduced_coefficients,
    visual_media.transcription,
    visual_media.keyed_composite,
    visual_media.migrated_stems,
)
