"""Computing and mathematics."""

import numpy as np

from benchmarks.ale_graders.case import EXTRA_KEY, MARK, Case, Cause, check, only_ale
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
