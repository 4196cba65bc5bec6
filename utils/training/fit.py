"""Fits a tree for each stage. scikit-learn finds the splits; a leaf's answer comes from the
measurements that reach it."""
import functools
import math
import statistics
from dataclasses import dataclass
from typing import Any, Callable, Optional

import numpy
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from samples import Machine, Policy, Sample

PAYS = 1.05  # A smaller speed-up is noise.
BACK_OFF_LOSS = 1 / 64  # what trying a loop in vain costs, against the whole gain for not trying
GUARD_MARGIN = 0.15  # for speculation to overtake a cheaper guard, which gives way if it fails
HOPE = 0.3  # one imagined gain, so that a few failures rule nothing out
MARGIN = 0.04  # by which a dearer guard, or fewer threads, must be faster
FEWEST_COMPARED = 5  # loops; with fewer, a leaf answers as the node above it
LEAVES = {"parallel": 3, "scheme": 10, "threads": 8, "chunk": 6}
FEWEST_IN_LEAF = 10

Features = dict[str, int]


@dataclass
class Tree:
    answer: list[int]
    feature: str = ""
    threshold: int = 0
    below: Optional["Tree"] = None
    above: Optional["Tree"] = None

    def decide(self, features: Features) -> list[int]:
        if not self.below or not self.above:
            return self.answer
        return (self.above if features[self.feature] > self.threshold else self.below).decide(
            features)


@dataclass
class Case:
    """What one stage knows of one loop: the logarithm of each possible answer's speed-up."""
    features: Features
    gains: dict[int, float]


Answerer = Callable[[list[Case], list[int]], list[int]]  # from a node's cases and its parent's


def convert(model: Any, node: int, cases: list[Case], answer: Answerer, parent: list[int]) -> Tree:
    tree = Tree(answer(cases, parent))
    fitted = model.tree_
    if fitted.children_left[node] < 0:
        return tree
    tree.feature = list(cases[0].features)[fitted.feature[node]]
    tree.threshold = int(math.expm1(fitted.threshold[node]))
    below, above = (
        convert(model, children[node],
                [case for case in cases if (case.features[tree.feature] > tree.threshold) == side],
                answer, tree.answer)
        for side, children in ((False, fitted.children_left), (True, fitted.children_right)))
    if not below.below and not above.below and below.answer == above.answer:
        return below
    tree.below, tree.above = below, above
    return tree


def inputs(features: list[Features]) -> Any:
    return numpy.log1p(numpy.array([list(each.values()) for each in features], dtype=float))


def limits(stage: str) -> dict[str, int]:
    return {"max_leaf_nodes": LEAVES[stage], "min_samples_leaf": FEWEST_IN_LEAF, "random_state": 0}


def worth(gain: float) -> float:
    """What trying gives, since the runtime backs off where it loses."""
    return gain if gain > math.log(PAYS) else -BACK_OFF_LOSS


def is_worth_trying(gains: list[float]) -> bool:
    return HOPE + sum(map(worth, gains)) > 0


def fit_parallel(cases: list[Case], guards: list[int]) -> Tree:
    """First splits after each of `guards`: a loop says little about one with another guard."""
    def answer(found: list[Case], _: list[int]) -> list[int]:
        return [int(is_worth_trying([case.gains[1] for case in found]))]

    if guards:
        below, above = (
            fit_parallel([case for case in cases if (case.features["guard"] > guards[0]) == side],
                         guards[1:] if side else []) for side in (False, True))
        return Tree([1], "guard", guards[0], below, above)
    if not cases:
        return Tree([1])
    weights = numpy.array([worth(case.gains[1]) for case in cases])
    model = DecisionTreeClassifier(**limits("parallel")).fit(
        inputs([case.features for case in cases]), weights > 0, abs(weights))
    return convert(model, 0, cases, answer, [])


def fit_choice(stage: str, cases: list[Case], choices: list[int], answer: Answerer,
               relative: bool) -> Tree:
    """Splits so that the loops of a leaf are alike in what every choice gives them."""
    gains = numpy.array([[case.gains.get(each, math.nan) for each in choices] for case in cases])
    if relative:
        gains -= numpy.nanmax(gains, axis=1, keepdims=True)
    means = numpy.nansum(gains, axis=0) / numpy.maximum((~numpy.isnan(gains)).sum(axis=0), 1)
    targets = numpy.nan_to_num(gains - means)
    model = DecisionTreeRegressor(**limits(stage)).fit(inputs([case.features for case in cases]),
                                                       targets)
    return convert(model, 0, cases, answer, choices)


def beats(cases: list[Case], first: int, second: int, margin: float) -> Optional[bool]:
    """Compares on the loops that have both, if there are enough."""
    differences = [case.gains[first] - case.gains[second] for case in cases
                   if first in case.gains and second in case.gains]
    return statistics.median(differences) > margin if len(differences) >= FEWEST_COMPARED else None


def rank_schemes(speculative: int, cases: list[Case], parent: list[int]) -> list[int]:
    """Drops the schemes that are not worth trying. A cheaper guard comes first unless it loses."""
    ranking: list[int] = []
    for scheme in sorted({*parent, *(scheme for case in cases for scheme in case.gains)}):
        gains = [case.gains[scheme] for case in cases if scheme in case.gains]
        if not is_worth_trying(gains) or (scheme not in parent and sum(map(worth, gains)) <= 0):
            continue
        place = len(ranking)
        while place:
            other = ranking[place - 1]
            wins = beats(cases, scheme, other,
                         GUARD_MARGIN if other <= speculative <= scheme else MARGIN)
            if wins is None:
                wins = other in parent and scheme in parent[:parent.index(other)]
            if not wins:
                break
            place -= 1
        ranking.insert(place, scheme)
    return ranking


def best_of(choices: list[int], margin: float) -> Answerer:
    """An earlier choice wins a tie."""
    def answer(cases: list[Case], _: list[int]) -> list[int]:
        best = choices[0]
        for choice in choices:
            best = choice if beats(cases, choice, best, margin) else best
        return [best]
    return answer


def gains_by(sample: Sample, key: Callable[[Policy], Optional[int]]) -> dict[int, float]:
    gains: dict[int, float] = {}
    for policy, speed_up in sample.speed_ups.items():
        if (choice := key(policy)) is not None:
            gains[choice] = max(gains.get(choice, -math.inf), math.log(speed_up))
    return gains


def fit(machine: Machine, samples: list[Sample]) -> dict[str, Tree]:
    """Schemes are compared with the chunks that the runtime finds for them."""
    schemes = list(range(len(machine.schemes)))
    by_scheme = [Case(sample.features | {"scheme": 0},
                      gains_by(sample, lambda p: None if p.halvings else
                               machine.schemes.index(p.scheme))) for sample in samples]
    paying = [(sample, sample.features | {"scheme": scheme}, machine.schemes[scheme])
              for sample, case in zip(samples, by_scheme)
              for scheme, gain in case.gains.items() if gain > math.log(PAYS)]
    by_threads = [Case(features, gains_by(sample, lambda p: p.threads % machine.cores
                                          if p.scheme == name and not p.halvings else None))
                  for sample, features, name in paying]
    by_chunk = [Case(features, gains_by(sample, lambda p: p.halvings
                                        if p.scheme == name and p.halvings else None))
                for sample, features, name in paying]
    guards = [machine.schemes.index(name) for name in ("wavefront", "inspect")]
    ranker = functools.partial(rank_schemes, machine.schemes.index("trace"))
    counts = sorted({count for case in by_threads for count in case.gains})
    halvings = sorted({count for case in by_chunk for count in case.gains}, reverse=True)
    return {
        "parallel": fit_parallel([Case(case.features, {1: max(case.gains.values())})
                                  for case in by_scheme], guards),
        "scheme": fit_choice("scheme", by_scheme, schemes, ranker, False),
        "threads": fit_choice("threads", by_threads, counts, best_of(counts, MARGIN), True),
        "chunk": fit_choice("chunk", by_chunk, halvings, best_of(halvings, MARGIN / 4), True),
    }


def choose(trees: dict[str, Tree], machine: Machine, sample: Sample) -> Optional[Policy]:
    """What the runtime would start with, or None for the sequential loop."""
    legal = {policy.scheme for policy in sample.speed_ups}
    ranking = [scheme for scheme in trees["scheme"].decide(sample.features)
               if machine.schemes[scheme] in legal]
    if not ranking or not trees["parallel"].decide(sample.features)[0]:
        return None
    features = sample.features | {"scheme": ranking[0]}
    threads = trees["threads"].decide(features)[0] or machine.cores
    return Policy(machine.schemes[ranking[0]], threads, trees["chunk"].decide(features)[0])
