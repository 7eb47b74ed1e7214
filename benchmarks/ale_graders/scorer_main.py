"""The main.py that stands in for a task's own. It runs only in the sandbox, beside a copy of that task's code.

These tasks need Windows or a desktop only for the steps around a scorer in plain Python. This calls that scorer.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent


def _run(script: str, **options: Any) -> str:
    words = [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", str(value))]
    command = [sys.executable, HERE / "scripts" / script, *words]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def _reported(script: str, key: str = "score", **options: Any) -> float:
    return json.loads(_run(script, **options))[key]


def crop_rotation_d02(output: Path, reference: Path) -> float:
    return _reported("score_outputs.py", "total_score", pred_dir=output, gt_dir=reference) / 100


def ndvi_zonal_statistics_d02(output: Path, reference: Path) -> float:
    return _reported("verify_outputs.py", pred_dir=output, gt_dir=reference)


def equity_research_summary(output: Path, reference: Path) -> float:
    book = output / "TSLA_Financial_Summary.xlsx"
    return book.exists() and _reported("score_workbook.py", agent=book, manifest=reference / "reference_manifest.json")


def reddit_ai_post_codebook_boolean_coding(output: Path, reference: Path) -> float:
    book = output / "coded.xlsx"
    return book.exists() and _reported("score_annotation_workbook.py", candidate=book, reference=reference / book.name)


def ecg_superclass_ptbxl(output: Path, reference: Path) -> float:
    from ale_main import EXPECTED_LABELS, score_prediction_tables

    if not (given := output / "predictions.csv").exists():
        return 0
    tables = {"agent_csv": given.read_text("utf-8"), "reference_csv": (reference / given.name).read_text("utf-8")}
    return score_prediction_tables(**tables, expected_labels=EXPECTED_LABELS, threshold=0.65).score


def scene2_resample(output: Path, reference: Path) -> float:
    return _reported("verify_outputs.py", input_dir=reference, reference_dir=reference, output_dir=output)


def lenacapavir_sar_table2_extraction(output: Path, reference: Path) -> float:
    return _reported("verify_submission.py", agent=output / "table.csv", ref=reference / "table.csv")


def ketcher_smiles_reproduction(output: Path, reference: Path) -> float:
    return _reported("verify_smiles.py", agent=output / "molecule.smi", ref=reference / "molecule.smi")


def gcode(output: Path, reference: Path) -> float:
    """Only the comparison of surfaces, which follows PowerMill's simulation."""
    stock = output / "agent_sim.stl"
    return stock.exists() and _reported("verify_stl.py", agent=stock, reference=reference / "reference_sim.stl")


def music_transcription(output: Path, reference: Path) -> float:
    """Only the four measures of the MIDI file, on the grid of a sixteenth note. A judge gives the rest."""
    from ale_main import compare_midi_unified

    midi, brief = output / "transcription.mid", json.loads((reference / "task_brief.json").read_bytes())
    if not midi.exists():
        return 0
    key, sixteenth = (reference / "reference.mid").read_bytes(), 15 / brief["tempo_bpm"]
    return min(compare_midi_unified(midi.read_bytes(), key, brief["instruments"], sixteenth)[:4])


def chroma_key_from_reference(output: Path, reference: Path) -> float:
    """Only the comparison of frames. A judge can lower it."""
    video, report = output / "output.mp4", HERE / "report.json"
    if not video.exists():
        return 0
    videos = {"input_video": reference / "input.mp4", "reference_video": reference / video.name, "output_video": video}
    _run("remote_hard_eval.py", **videos, breakpoint_json="none.json", report_json=report, frames_dir=HERE / "frames")
    found = json.loads(report.read_bytes())
    return all(frame["roi_input_gate_passed"] for frame in found["details"]) and found["summary"]["hard_score"]


def project_migration(output: Path, reference: Path) -> float:
    """Only the two measures of the stems. A judge looks at a screenshot first."""
    report = HERE / "report.json"
    _run("score_audio_remote.py", agent_stems_dir=output, ref_stems_dir=reference, result_path=report)
    found = json.loads(report.read_bytes())
    return min(found["num_valid"] / found["num_expected"], found["avg_timbre"])


async def evaluate(task: Any, session: Any) -> list[float]:
    folders = (Path(task.metadata[name]) for name in ("remote_output_dir", "reference_dir"))
    return [float(globals()[HERE.name](*folders))]
