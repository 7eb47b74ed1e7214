"""Computing and mathematics."""

import numpy as np

from benchmarks.ale_graders.case import (
    EXTRA_KEY,
    FIXED_HEADER,
    MARK,
    Case,
    Cause,
    check,
    condition,
    only_ale,
    only_ours,
    rule,
)
from benchmarks.ale_graders.files import File


def causal_structure() -> Case:
    random = np.random.default_rng(4)

    def prediction(number: int) -> dict[str, object]:
        a, b, c, d = (f"X{n}" for n in random.permutation(6)[:4])
        return {
            "dataset_id": f"set_{number:02}",
            "scenario": ("confounding", "mediation", "instrument")[number % 3],
            "identification_strategy": ("backdoor", "frontdoor")[number % 2],
            "identifiable_effect": number % 4 > 0,
            "directed_edges": [[a, b], [b, c], [d, c]],
            "latent_confounders": [[a, c]],
            "variable_roles": {a: "treatment", b: "mediator", c: "outcome", d: "covariate"},
        }

    file = File("submission.json", {"benchmark_name": "made_up", "predictions": [prediction(n) for n in range(8)]})
    edges, pairs = ("predictions", 2, "directed_edges"), ("predictions", 2, "latent_confounders")
    lists = ["predictions", "predictions.*.directed_edges", "predictions.*.latent_confounders"]

    def backwards(*path: object) -> File:
        return file.set(*path, to=file.at(*path)[::-1])

    return Case(
        "computing_math/synthetic_causal_structure_inference",
        output=(file,),
        checks=(check("fields", file, unordered=[*lists, "predictions.*.latent_confounders.*"]),),
        ale_key=(file.named("gold_standard_submission.json"),),
        right={
            "data sets reversed": backwards("predictions"),
            "edges in another order": backwards(*edges),
            "a confounded pair turned round": backwards(*pairs, 0),
            "an edge listed twice": file.set(*edges, to=[*file.at(*edges), file.at(*edges, 0)]),
            "true written as 1": file.set("predictions", 1, "identifiable_effect", to=1),
        },
        damaged={
            "an edge turned round": backwards(*edges, 0),
            "an edge missing": file.without(*edges, 1),
            "an extra edge": file.set(*edges, to=[*file.at(*edges), ["X7", "X8"]]),
            "a wrong scenario": file.set("predictions", 0, "scenario", to="mediation"),
            "a data set missing": file.without("predictions", 5),
        },
        explained={
            "a byte order mark": MARK,
            "an extra key": EXTRA_KEY,
            "an edge listed twice": only_ale(Cause.LAYOUT, "ALE takes a set. In `fields` a repeat is a surplus item."),
            "true written as 1": only_ale(Cause.SPELLING, "In Python 1 equals true, and in `fields` it does not."),
        },
    )


def ising_chain() -> Case:
    random, size = np.random.default_rng(5), 2**10
    amplitudes = random.random(size)
    state = File("critical_state.npy", amplitudes / np.linalg.norm(amplitudes))
    chances = File("post_probs.npy", state.content**2)
    densities = File("rdm_site1.npy", random.random((size, 2, 2)) + 1j * random.random((size, 2, 2)))
    means = File("correlators.npz", {name: random.uniform(-1, 1, (size, 10)) for name in ("Z_one_body", "X_one_body")})
    files = (state, chances, densities, means)

    def noisy(infidelity: float) -> File:
        return state.instead(state.content + random.normal(0, (infidelity / size) ** 0.5, size))

    return Case(
        "computing_math/ising_post_measurement_1",
        output=files,
        checks=(
            # For a real state of norm 1, the infidelity is close to the sum of the squared errors.
            check("metric", state, metric="mse", at_most=1e-4 / size),
            *(check("array", file, abs=0.01) for file in files[1:]),
        ),
        ale_key=files,
        right={
            "single precision": densities.instead(densities.content.astype(np.complex64)),
            "an infidelity of 0.8e-4": noisy(0.8e-4),
            "the state with the other sign": state.instead(-state.content),
            "a probability off by 0.009": chances.shift(7, by=0.009),
        },
        damaged={
            "an infidelity of 1.3e-4": noisy(1.3e-4),
            "a probability off by 0.011": chances.shift(7, by=0.011),
            "matrices conjugated": densities.instead(densities.content.conj()),
            "an array missing": means.without("X_one_body"),
            "a NaN": means.set("Z_one_body", 3, 3, to=np.nan),
        },
        explained={
            "the state with the other sign": only_ale(Cause.MEASURE, "ALE's fidelity ignores a state's phase."),
        },
    )


def error_rates() -> Case:
    def row(code: str, qubits: int, chance: float, failures: int) -> dict[str, object]:
        rates = {"lfr_per_round": 1 / 6, "lfr_per_round_per_qubit": 1 / 6 / qubits}
        sizes = {"n": 9 * qubits, "k": qubits, "d": 6, "p_physical": chance, "num_rounds": 6, "num_shots": 20000}
        counted = {"num_failures": failures, "p_logical": failures / 20000}
        return {
            "code": code,
            **sizes,
            **counted,
            **{name: 1 - (1 - failures / 20000) ** n for name, n in rates.items()},
        }

    settings = (("A", 4, 0.001, 200), ("A", 4, 0.002, 900), ("B", 8, 0.001, 120), ("B", 8, 0.002, 700))
    file, key = File("logical_error_rates_3codes.csv", [row(*each) for each in settings]), ["code", "p_physical"]
    powers = {"lfr_per_round": "num_rounds", "lfr_per_round_per_qubit": "(num_rounds * k)"}
    rules = [rule("whole", "num_failures"), rule("formula", "p_logical", "num_failures / num_shots", rel=1e-9)]
    for name, power in powers.items():
        rules.append(rule("formula", name, f"1 - (1 - p_logical) ^ (1 / {power})", abs=1e-12, rel=1e-9))
        rules.append(rule("range", name, f"more than key.{name} / 10 ^ 0.1 and less than key.{name} * 10 ^ 0.1"))
    lookup = {"name": "key", "source": "reference", "file": file.name, "match": key}

    def failing(count: int) -> File:
        return file.set(0, to=row("A", 4, 0.001, count))

    return Case(
        "computing_math/clustered_cyclic_code_circuit_level_simulation",
        output=(file,),
        checks=(
            check("tabular", file, key=key, ignore_columns=["num_failures", "p_logical", *powers]),
            check("rules", file, rules=rules, lookups=[lookup]),
        ),
        ale_key=(file,),
        right={"1.24 times the failures": failing(248), "0.81 times the failures": failing(162)},
        damaged={
            "1.27 times the failures": failing(254),
            "0.78 times the failures": failing(156),
            "a rate that is only divided by the rounds": file.set(1, "lfr_per_round", to=0.045 / 6),
            "a count that does not give the rate": file.shift(2, "num_failures", by=1),
            "another distance": file.set(3, "d", to=5),
        },
        explained=FIXED_HEADER,
    )


def incident_report() -> Case:
    inputs = (
        File("cluster_state.txt", "Last State: Terminated\nReason: OOMKilled\n"),
        File("deployment.yaml", "livenessProbe:\n  initialDelaySeconds: 5\n"),
        File("failing_pod.log", "INFO cache warm-up complete\nWARN METRICS_PORT is not set\n"),
    )
    pods = [f"pod/payment-api-7c9d4b85f5-{ending}" for ending in ("2m8xq", "kz7rv")]
    resources = [f"{each}@prod" for each in ("deployment/payment-api", "horizontalpodautoscaler/payment-api", *pods)]
    probe = ["initialDelaySeconds: 5", "cache warm-up complete"]
    report = {
        "incident_metadata": {"safe_to_rollback": True},
        "root_causes": [
            {"type": "OOMKilled", "severity": "critical", "evidence": ["Reason: OOMKilled"]},
            {"type": "Early liveness probe", "severity": "high", "evidence": probe},
            {"type": "Setting", "severity": "low", "evidence": ["METRICS_PORT is not set"]},
        ],
        "affected_resources": resources,
        "remediation_plan": ["Raise the memory limit to 512Mi", "Add a startup probe", "Set METRICS_PORT"],
        "summary": "The pods run out of memory.",
    }
    file, cause = File("root_cause_analysis.json", report), "root_causes.*"
    causes = (
        [f"{cause}.type matches (?i)oom|memory.?limit", f"{cause}.severity is critical"],
        [f"{cause}.type matches (?i)liveness|probe", f"{cause}.evidence contains {', '.join(probe)}"],
        [f"{cause} contains metrics port", f"{cause}.severity is low, medium"],
    )
    conditions = [
        *(condition(cause, "count", "at least 1", where=where) for where in causes),
        condition(f"{cause}.evidence.*", "quoted", ", ".join(each.name for each in inputs)),
        condition("remediation_plan", "pattern", r"(?i)memory\D*(512|768|1024|1 ?Gi)"),
        condition("remediation_plan", "contains", "startup probe | startupProbe, metrics port"),
        condition("summary", "filled"),
    ]
    free = ["root_causes", "remediation_plan", "summary"]
    return Case(
        "computing_math/k8s_payment_api_root_cause_analysis",
        output=(file,),
        checks=(check("fields", file, ignore=free, unordered=["affected_resources"], conditions=conditions),),
        inputs=inputs,
        ale_key=(file,),
        right={
            "causes reversed": file.set("root_causes", to=report["root_causes"][::-1]),
            "a cause in other words": file.set("root_causes", 0, "type", to="memory_limit_too_low"),
            "a quotation in lower case": file.set("root_causes", 0, "evidence", 0, to="reason: oomkilled"),
        },
        damaged={
            "a made-up quotation": file.set("root_causes", 0, "evidence", 0, to="Reason: Evicted"),
            "a cause with no evidence": file.set("root_causes", 0, "evidence", to=[]),
            "the main cause called minor": file.set("root_causes", 0, "severity", to="low"),
            "half of the evidence for the probe": file.without("root_causes", 1, "evidence", 1),
            "too little memory": file.set("remediation_plan", 0, to="Raise the memory limit to 300Mi"),
            "a pod missing": file.without("affected_resources", 3),
        },
        explained={"a quotation in lower case": only_ours(Cause.SPELLING, "Our quotations ignore letter case.")},
    )
