"""Education and information."""

import numpy as np

from benchmarks.ale_graders.case import Case, Cause, check, condition, only_ale, only_ours, phrases
from benchmarks.ale_graders.files import File


def homework() -> Case:
    parts, students = ("problem_1a", "problem_1b", "problem_2a", "problem_2b"), [f"S0{n}" for n in range(1, 6)]
    marks = (np.random.default_rng(6).integers(0, 11, (5, 4)) / 2).tolist()
    rows = [
        {"student_id": student, **dict(zip(parts, row, strict=True)), "total_score": sum(row)}
        for student, row in zip(students, marks, strict=True)
    ]
    grades = File("grades.csv", rows)
    faults = {"S01": "sign", "S02": "stability", "S04": "boundary"}
    tags = File("error_tags.csv", [{"student_id": student, "error_tag": tag} for student, tag in faults.items()])
    feedback = File("per_student_feedback.json", {student: f"Check the {tag}." for student, tag in faults.items()})
    summary = File("common_mistakes_summary.md", "Most marks were lost on the time step and on a boundary condition.\n")
    manifest = File("grader_manifest.json", {"python_version": "3.12", "platform": "Linux", "rubric_version": "2"})
    required = ["time step", "boundary condition"]
    unread = "ALE looks up the key's students, and ignores other rows."
    return Case(
        "education_info/homework_grading_numerical_pdes_instance_02",
        output=(grades, tags, feedback, summary, manifest),
        checks=(
            check("tabular", grades, key=["student_id"], abs=1e-8),
            check("overlap", tags, key=["student_id", "error_tag"]),
            phrases(summary, *required),
            check(
                "fields",
                feedback,
                ignore=["."],
                conditions=[condition(who, "contains", tag) for who, tag in faults.items()],
            ),
            check("fields", manifest, ignore=["."], conditions=[condition(key, "filled") for key in manifest.content]),
        ),
        ale_key=(
            grades.named("gold_scores.csv"),
            tags.named("gold_error_tags.csv"),
            File("feedback_requirements.json", {student: [tag] for student, tag in faults.items()}),
            File("summary_requirements.json", {"required_phrases": required}),
            File("evaluation_spec.json", {}),
            File("source_manifest.json", {}),
        ),
        right={
            "other words of feedback": feedback.set("S01", to="Mind the sign of the flux."),
            "a phrase over two lines": summary.instead("The time\nstep was too long, or a boundary condition wrong.\n"),
            "a phrase in the plural": summary.instead("Time steps were too long, or boundary conditions wrong.\n"),
        },
        damaged={
            "a mark off by a half": grades.shift(1, "problem_2a", by=0.5),
            "a wrong tag": tags.set(0, "error_tag", to="stability"),
            "a phrase missing": summary.instead("Most marks were lost on the time step.\n"),
            "feedback that misses the fault": feedback.set("S02", to="Well done."),
            "a manifest without its platform": manifest.without("platform"),
        },
        explained={
            "a byte order mark": only_ours(Cause.SPELLING, "ALE's grader raises an error on the first column's name."),
            "a row repeated": only_ale(Cause.UNREAD, unread),
            "an unknown row": only_ale(Cause.UNREAD, unread),
            "a phrase over two lines": only_ours(Cause.SPELLING, "ALE wants a space between the words."),
            "a phrase in the plural": only_ale(Cause.SPELLING, "ALE finds part of a word, and `phrases` whole words."),
        },
    )
