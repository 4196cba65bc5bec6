#!/usr/bin/env python3
"""Compares SpecPar's schemes with each other, and prints Markdown tables.

Each build runs in turn with the plain LLVM -O3 build, and must give that build's output.
"""
import argparse
import itertools
import json
import math
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, NoReturn, Optional

import bench

ROOT = Path(__file__).resolve().parent.parent
SPECPAR = str(bench.BUILD.resolve() / "bin/specpar")
REPEATS = bench.MINIMUM_REPEATS
TIMEOUT_SECONDS = 120  # only there to end a hang

WORK_NS = [20, 200, 2000]
RATES = [0, 0.0001, 0.01, 1]
POINTS = list(itertools.product(WORK_NS, RATES))
PROJECTED_CORES = [8, 32]
TUNED_SCHEMES = ["repair", "serial-commit", "pipelined-commit", "in-place", "forward"]
TUNED_CHUNKS = [16, 128, 1024]

SQUASH_POLICIES = ["inclusive", "exclusive"]
SQUASH_THREADS = [4, 8, 16]


@dataclass
class Run:
    launched_ns: int  # on CLOCK_MONOTONIC
    wall_ns: int
    stdout: str
    stderr: str
    sites: list[dict[str, Any]]

    def total(self, field: str, function: Optional[str] = None) -> int:
        return sum(site[field] for site in self.sites if function in (None, site["function"]))


def fail(message: str) -> NoReturn:
    sys.exit(f"schemes.py: error: {message}")


def scheme_names() -> list[str]:
    return subprocess.check_output([SPECPAR, "schemes"], text=True).split()


def build(source: Path, name: str, work: Path) -> list[str]:
    """Builds `source` as "plain", as "default" or with a scheme, and returns how to run it."""
    variant = "plain" if name == "plain" else "specpar"
    options = argparse.Namespace(scheme=None if name in ("plain", "default") else name, threads=1,
                                 source=[], flags=[f"-I{ROOT}/runtime/include"])
    directory = work / source.stem / name
    directory.mkdir(parents=True)
    bench.build(variant, source, options, directory)
    launcher = [SPECPAR, "run", "--restart"] if name == "check-only" else []
    return [*launcher, str(directory / variant)]


def run(command: list[str], settings: dict[str, str], work: Path, plain: Optional[Run]) -> Run:
    """Runs `command` once. It must succeed, with the output of `plain` if that is given."""
    report = work / "statistics.json"
    report.unlink(missing_ok=True)
    shown = shlex.join([*(f"{name}={value}" for name, value in settings.items()), *command])
    start = time.monotonic_ns()
    try:
        process = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                                 env=os.environ | settings | {"SPECPAR_STATS": str(report)},
                                 timeout=TIMEOUT_SECONDS)
    except subprocess.TimeoutExpired:
        fail(f"no end after {TIMEOUT_SECONDS} s: {shown}")
    wall_ns = time.monotonic_ns() - start
    if process.returncode != 0:
        fail(f"exit status {process.returncode}: {shown}\n{process.stderr}")
    if plain and process.stdout != plain.stdout:
        fail(f"the output differs from the plain build's: {shown}")
    sites = json.loads(report.read_text())["sites"] if report.exists() else []
    return Run(start, wall_ns, process.stdout, process.stderr, sites)


def print_table(caption: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"{caption}\n")
    for row in header, ["---"] * len(header), *rows:
        print("|", " | ".join(row), "|")
    print()


@dataclass
class Sample:
    """One run of sweep.c. Only `timed_ns` leaves out the warm-up call, which statistics count."""
    chunk: Optional[int]
    iterations: int
    timed_ns: int
    loop_ns: int
    serial_ns: int
    parallel_ns: int
    remark: str  # why the loop did not run in parallel, if it did not


def sample(result: Run, chunk: Optional[int]) -> Sample:
    times = json.loads(result.stderr.splitlines()[-1])
    timed_ns = times["timed_ns"]
    loop_ns = times["warm_up_ns"] + timed_ns
    remark = ""
    if times["disabled"]:
        remark = "restarted"
        timed_ns += times["started_ns"] - result.launched_ns
    elif not result.total("calls", "update"):
        remark = "refused"
    elif not result.total("parallel_calls", "update"):
        remark = "never parallel"
    serial_ns = loop_ns - result.total("window_ns", "update") + result.total("serial_ns", "update")
    return Sample(chunk, times["timed_iterations"], timed_ns, loop_ns, serial_ns,
                  result.total("parallel_ns", "update"), remark)


def measure_point(commands: dict[str, list[str]], arguments: list[str],
                  options: argparse.Namespace, work: Path) -> dict[str, Sample]:
    """Returns each build's fastest run. The plain build comes first in `commands`."""
    samples: dict[str, list[Sample]] = {name: [] for name in commands}
    plain = None
    for _, (name, command) in itertools.product(range(REPEATS), commands.items()):
        for chunk in [None, *(TUNED_CHUNKS if options.tune and name in TUNED_SCHEMES else [])]:
            settings = {"OMP_NUM_THREADS": str(options.threads)}
            if chunk:
                settings["SPECPAR_CHUNK"] = str(chunk)
            result = run([*command, *arguments], settings, work, plain)
            plain = plain or result
            samples[name].append(sample(result, chunk))
    return {name: min(runs, key=lambda s: s.timed_ns) for name, runs in samples.items()}


def measured_cell(best: Sample, plain: Sample) -> str:
    if best.remark == "refused":
        return best.remark
    detail = best.remark or f"{best.serial_ns / (best.serial_ns + best.parallel_ns):.0%}"
    chunk = f", chunk {best.chunk}" if best.chunk else ""
    return f"{plain.timed_ns / best.timed_ns:.2f}x ({detail}{chunk})"


def projected_cell(best: Sample, plain: Sample) -> str:
    return best.remark or " / ".join(
        f"{plain.loop_ns / (best.serial_ns + best.parallel_ns / cores):.1f}x"
        for cores in PROJECTED_CORES)


def sweep(options: argparse.Namespace, work: Path) -> None:
    names = ["default", *scheme_names()]
    source = ROOT / "test/benchmarks/sweep.c"
    commands = {name: build(source, name, work) for name in ["plain", *names]}
    points = []
    for nanoseconds, rate in POINTS:
        print(f"measuring {nanoseconds} ns at a conflict rate of {rate}", file=sys.stderr)
        points.append(measure_point(commands, [str(nanoseconds), str(rate)], options, work))

    def rows(cell: Callable[[Sample, Sample], str]) -> list[list[str]]:
        return [[name if name == "default" else f"`{name}`",
                 *(cell(point[name], point["plain"]) for point in points)] for name in names]

    header = ["Scheme", *(f"{nanoseconds} ns, {rate * 100:g}%" for nanoseconds, rate in POINTS)]
    plain = ["plain build, per iteration",
             *(f"{p['plain'].timed_ns / p['plain'].iterations:.0f} ns" for p in points)]
    print_table(f"Measured speed-up of the loop on {options.threads} threads, best of {REPEATS}, "
                "by nominal work per iteration and conflict rate. In brackets, the share of the "
                "work that is serial. At any rate above 0, a call has at least one conflict. "
                "A restarted run is charged all the time before its second start."
                + (" A chunk size is shown where it beat the default." if options.tune else ""),
                header, [plain, *rows(measured_cell)])
    print_table("**A projection, not a measurement:** the speed-up that Amdahl's law gives on "
                f"{' / '.join(map(str, PROJECTED_CORES))} cores, from the serial and parallel "
                "times of the runs above. It ignores that more threads conflict more often and "
                "share the memory's bandwidth.", header, rows(projected_cell))


def squash_row(commands: dict[str, list[str]], threads: int, options: argparse.Namespace,
               work: Path) -> list[str]:
    runs: dict[str, list[Run]] = {name: [] for name in ["plain", *SQUASH_POLICIES]}
    settings = {"OMP_NUM_THREADS": str(threads), "SPECPAR_CHUNK": str(options.chunk)}
    for _ in range(REPEATS):
        plain = run([*commands["plain"], str(options.size)], {}, work, None)
        runs["plain"].append(plain)
        for policy in SQUASH_POLICIES:
            runs[policy].append(run([*commands["forward"], str(options.size)],
                                    settings | {"SPECPAR_SQUASH": policy}, work, plain))

    def speed_up(policy: str) -> str:
        before, after = (statistics.median(r.wall_ns for r in runs[n]) for n in ("plain", policy))
        parallel = any(r.total("parallel_calls", "insert_points") for r in runs[policy])
        return f"{before / after:.2f}x" + ("" if parallel else " (insertion never parallel)")

    inclusive, exclusive = (statistics.median(r.total("squashed_chunks") for r in runs[policy])
                            for policy in SQUASH_POLICIES)
    fewer = f"{1 - exclusive / inclusive:.0%}" if inclusive else "-"
    return [f"{inclusive:,.0f}", f"{exclusive:,.0f}", fewer, *map(speed_up, SQUASH_POLICIES)]


def squashes(options: argparse.Namespace, work: Path) -> None:
    rows = []
    for source in bench.find_programs([ROOT / "test/workloads/geometry"]):
        print(f"measuring {source.name}", file=sys.stderr)
        commands = {name: build(source, name, work) for name in ("plain", "forward")}
        rows += [[f"`{source.name}`", str(threads), *squash_row(commands, threads, options, work)]
                 for threads in SQUASH_THREADS]
    print_table(f"Chunks that `forward` squashes, and whole-process speed-up, on "
                f"{len(os.sched_getaffinity(0))} cores: size factor {options.size:g}, chunks of "
                f"{options.chunk} iterations, median of {REPEATS}.",
                ["Program", "Threads", *(f"Squashed, {policy}" for policy in SQUASH_POLICIES),
                 "Fewer", *(f"Speed-up, {policy}" for policy in SQUASH_POLICIES)], rows)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("sweep", help="all schemes, by work and conflict rate")
    command.set_defaults(measure=sweep)
    command.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)),
                         help="default: all cores")
    command.add_argument("--tune", action="store_true",
                         help=f"also try chunks of {TUNED_CHUNKS} for {', '.join(TUNED_SCHEMES)}")
    command = commands.add_parser("squashes", help="inclusive against exclusive squashing")
    command.set_defaults(measure=squashes)
    command.add_argument("--size", type=float, default=0.1, help="size factor (default: 0.1)")
    command.add_argument("--chunk", type=int, default=32, help="iterations (default: 32)")
    options = parser.parse_args()
    for name in "threads", "size", "chunk":
        if not 0 < getattr(options, name, 1) < math.inf:
            parser.error(f"--{name} must be positive")
    if not os.path.exists(SPECPAR):
        parser.error(f"SpecPar is not built in {bench.BUILD}; run utils/build.sh")
    if "SPECPAR_DISABLE" in os.environ:
        parser.error("SPECPAR_DISABLE is set")
    return options


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory() as directory:
        options.measure(options, Path(directory))


if __name__ == "__main__":
    main()
