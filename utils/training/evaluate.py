"""Compares predictors on the measurements, with each program left out of training in turn."""
import math
import statistics
from typing import Callable, Optional

from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import fit
from samples import Machine, Policy, Sample

SLOWER = 0.97
NEIGHBOURS = 5

# From the machine, the training set and the program that is left out. None runs it in order.
Predictor = Callable[[Machine, list[Sample], Sample], Optional[Policy]]


def speed_up(sample: Sample, policy: Optional[Policy]) -> float:
    return sample.speed_ups.get(policy, 1) if policy else 1


def best_on(samples: list[Sample], policies: list[Optional[Policy]]) -> Optional[Policy]:
    return max(policies, key=lambda p: sum(math.log(speed_up(sample, p)) for sample in samples))


def best_policy(sample: Sample) -> Optional[Policy]:
    return best_on([sample], [None, *sample.speed_ups])


def tree(machine: Machine, training: list[Sample], sample: Sample) -> Optional[Policy]:
    return fit.choose(fit.fit(machine, training), machine, sample)


def nearest(_: Machine, training: list[Sample], sample: Sample) -> Optional[Policy]:
    points = StandardScaler().fit_transform(fit.inputs([s.features for s in [sample, *training]]))
    found = NearestNeighbors(n_neighbors=NEIGHBOURS).fit(points[1:]).kneighbors(points[:1])[1][0]
    return best_on([training[index] for index in found], [None, *sample.speed_ups])


def bayes(_: Machine, training: list[Sample], sample: Sample) -> Optional[Policy]:
    """Predicts the scheme, and gives it the parameters that are best overall."""
    labels = [policy.scheme if policy else "" for policy in map(best_policy, training)]
    model = GaussianNB(var_smoothing=1e-3).fit(fit.inputs([s.features for s in training]), labels)
    odds = model.predict_log_proba(fit.inputs([sample.features]))[0]
    legal = {"", *(policy.scheme for policy in sample.speed_ups)}
    scheme = max(zip(odds, model.classes_), key=lambda pair: (pair[1] in legal, pair[0]))[1]
    return best_on(training, [p for p in sample.speed_ups if p.scheme == scheme] or [None])


def fixed(_: Machine, training: list[Sample], __: Sample) -> Optional[Policy]:
    return best_on(training, [None, *sorted({p for s in training for p in s.speed_ups})])


PREDICTORS: dict[str, Predictor] = {
    "Decision tree": tree,
    f"{NEIGHBOURS} nearest neighbours": nearest,
    "Naive Bayes": bayes,
    "Best fixed policy": fixed,
}


def report(machine: Machine, samples: list[Sample]) -> str:
    best = statistics.geometric_mean(speed_up(s, best_policy(s)) for s in samples)
    lines = [f"{len(samples)} programs; the best policy of each gives {best:.2f}x.", "",
             f"| Predictor | Speed-up | Share of the best | Programs under {SLOWER}x "
             "| Share if a loss became 1x (modelled) |", "| --- | --- | --- | --- | --- |"]
    for name, predict in PREDICTORS.items():
        found = [speed_up(sample, predict(machine, [s for s in samples if s is not sample], sample))
                 for sample in samples]
        mean = statistics.geometric_mean(found)
        backed_off = statistics.geometric_mean(max(value, 1) for value in found)
        lines.append(f"| {name} | {mean:.2f}x | {mean / best:.1%} "
                     f"| {sum(value < SLOWER for value in found)} | {backed_off / best:.1%} |")
    return "\n".join(lines)
