"""Trains SpecPar's decision tree. Without a command: measure, then fit."""
import argparse
import itertools
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from tqdm import tqdm

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "utils"))

import bench  # noqa: E402
import evaluate  # noqa: E402
import fit  # noqa: E402
import loops  # noqa: E402
import measure  # noqa: E402
import samples  # noqa: E402
import table  # noqa: E402

TRAINING_SEED, UNSEEN_SEED = 1, 2
CHECK_MS = 200  # long enough that starting the team does not count
CHECK_REPEATS = 3


def this_machine() -> samples.Machine:
    schemes = subprocess.check_output([bench.BUILD / "bin/specpar", "schemes"], text=True).split()
    schemes.remove("check-only")  # It stands in for trace, and only under the launcher.
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    if cores < 2:
        sys.exit("measuring needs at least two cores")
    return samples.Machine(samples.VERSION, model[1] if model else "", cores, schemes)


def programs(seed: int, count: int, workloads: list[Path],
             done: set[str]) -> Iterator[measure.Program]:
    """Yields those that are not done, each with a directory of its own."""
    names = [*(f"generated {seed}.{number}" for number in range(count)),
             *(source.name for source in workloads)]
    left = [(number, name) for number, name in enumerate(names) if name not in done]
    for number, name in tqdm(left, initial=len(names) - len(left), total=len(names), unit="loop"):
        with tempfile.TemporaryDirectory() as directory:
            source = Path(directory, "loop.c") if number < count else workloads[number - count]
            if number < count:
                source.write_text(loops.source(loops.choose(seed, number)))
            yield measure.Program(name, source.resolve(), Path(directory), number < count)


def run_measure(options: argparse.Namespace) -> None:
    machine = this_machine()
    if not options.measurements.exists():
        samples.start(options.measurements, machine)
    earlier, done = samples.read(options.measurements)
    if earlier != machine:
        sys.exit(f"{options.measurements} is from another machine or set of schemes; "
                 "delete it or name another file with --measurements")
    for program in programs(TRAINING_SEED, options.loops, bench.find_programs(options.workloads),
                            {sample.program for sample in done}):
        samples.append(options.measurements, measure.measure(program, machine))


def usable(options: argparse.Namespace) -> tuple[samples.Machine, list[samples.Sample]]:
    machine, found = samples.read(options.measurements)
    found = [sample for sample in found if sample.speed_ups]
    if sum(max(sample.speed_ups.values()) > fit.PAYS for sample in found) < fit.FEWEST_IN_LEAF:
        sys.exit(f"{options.measurements} has fewer than {fit.FEWEST_IN_LEAF} loops that gain")
    return machine, found


def run_fit(options: argparse.Namespace) -> None:
    machine, found = usable(options)
    options.table.write_text(table.render(fit.fit(machine, found), machine, len(found)))
    print(f"wrote {options.table} from {len(found)} loops")


def run_evaluate(options: argparse.Namespace) -> None:
    print(evaluate.report(*usable(options)))


def run_check(options: argparse.Namespace) -> None:
    """The best policy is timed afresh, since the best of many noisy runs is partly luck."""
    machine, rows = this_machine(), []
    for program in programs(UNSEEN_SEED, options.unseen, [], set()):
        sample = measure.measure(program, machine)
        best = evaluate.best_policy(sample)
        program.build("default")
        builds: dict[str, dict[str, str]] = {"plain": {}, "default": {}}
        if best:
            builds[best.scheme] = measure.settings_for(best, sample.features["trips"])
        costs = dict.fromkeys(builds, math.inf)
        for _, (name, settings) in itertools.product(range(CHECK_REPEATS), builds.items()):
            costs[name] = min(costs[name], program.run(name, settings, None, CHECK_MS).cost)
        plain, default = costs["plain"], costs.pop("default")
        rows.append((plain / default, plain / min(costs.values())))
        tqdm.write(f"{program.name}: default {rows[-1][0]:.2f}x, best {rows[-1][1]:.2f}x "
                   f"({best or 'sequential'})")
    default, forced = map(statistics.geometric_mean, zip(*rows))
    print(f"default {default:.2f}x, best forced {forced:.2f}x, share {default / forced:.1%}, "
          f"slowest default {min(rows)[0]:.2f}x")


COMMANDS = {"train": [run_measure, run_fit], "measure": [run_measure], "fit": [run_fit],
            "evaluate": [run_evaluate], "check": [run_check]}


def main() -> None:
    parser = argparse.ArgumentParser("utils/train.sh", description=__doc__)
    add = parser.add_argument
    add("command", nargs="?", default="train", choices=COMMANDS,
        help="measure: time every policy, going on where the file ends; fit: write the table; "
        "evaluate: compare predictors; check: time the built default on unseen loops")
    add("--measurements", type=Path, default=bench.BUILD / "measurements.jsonl", metavar="FILE",
        help="default: measurements.jsonl in the build directory")
    add("--table", type=Path, default=ROOT / "runtime/decision/trees.c", metavar="FILE",
        help="default: runtime/decision/trees.c")
    add("--loops", type=int, default=220, help="generated loops to measure (default: 220)")
    add("--workloads", type=Path, nargs="*", default=[ROOT / "test/workloads"], metavar="PATH",
        help="programs to measure too, which get the argument 0.1 (default: test/workloads)")
    add("--unseen", type=int, default=40, help="loops for check (default: 40)")
    options = parser.parse_args()
    if options.loops < 0 or options.unseen < 1:
        parser.error("--loops must not be negative, and --unseen must be positive")
    try:
        for step in COMMANDS[options.command]:
            step(options)
    except KeyboardInterrupt:
        sys.exit("interrupted; the same command goes on from here")


if __name__ == "__main__":
    main()
