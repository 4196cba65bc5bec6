#!/usr/bin/env python3
"""Measures what SpecPar costs where it may not gain, and prints a line for each program.

The plain -O3 build and SpecPar's run in turn, and the best time of each counts. A clear gain is
timed once, and anything else three times, or until it is within its limit or has had --rounds.
"""
import argparse
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import bench

CLEAR_GAIN = 1.25


@dataclass
class Setting:
    copies: int  # that run at once
    cores: list[int]
    share: float  # of the plain time that may be lost
    seconds: float = 0  # or so much, if that is more


@dataclass
class Times:
    wall: float = math.inf
    processor: float = math.inf


def settings() -> dict[str, Setting]:
    cores = sorted(os.sched_getaffinity(0))
    return {"alone": Setting(1, cores, 0.03, 0.002),
            "pinned": Setting(1, cores[:1], 1 / 0.97 - 1),
            "crowded": Setting(len(cores), cores, 1 / 0.9 - 1)}


def run(program: Path, size: str, setting: Setting, best: Times) -> list[bytes]:
    os.sched_setaffinity(0, setting.cores)
    began = time.perf_counter()
    processes = [subprocess.Popen([program, size], stdout=subprocess.PIPE)
                 for _ in range(setting.copies)]
    outputs = [process.stdout.read() for process in processes if process.stdout]
    usages = [os.wait4(process.pid, 0)[2] for process in processes]
    best.wall = min(best.wall, time.perf_counter() - began)
    best.processor = min(best.processor, sum(usage.ru_utime + usage.ru_stime for usage in usages))
    return outputs


def measure(work: Path, size: str, setting: Setting, rounds: int) -> str:
    plain, ours = Times(), Times()
    for done in range(1, rounds + 1):
        if run(work / "plain", size, setting, plain) != run(work / "specpar", size, setting, ours):
            sys.exit("SpecPar's output differs")
        passes = ours.wall - plain.wall <= max(setting.share * plain.wall, setting.seconds)
        if plain.wall / ours.wall > CLEAR_GAIN or (passes and done >= bench.MINIMUM_REPEATS):
            break
    return (f"{plain.wall * 1000:9.1f} {plain.wall / ours.wall:8.2f}x "
            f"{ours.processor / plain.processor:8.2f}x {done:6}{'' if passes else '  too slow'}")


def main() -> None:
    known = settings()
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a program, or a directory of them")
    add("--sizes", nargs="+", default=["1"], help="arguments to try (default: 1)")
    add("--settings", nargs="+", choices=known, default=list(known),
        help="alone; pinned to one core; or crowded, with a copy for each core (default: all)")
    add("--rounds", type=int, default=15, help="at the most (default: 15)")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    build = argparse.Namespace(scheme=None, threads=1, source=[], flags=[])
    print(f"{'program':22} {'setting':8} size  plain ms  speed-up  CPU time rounds")
    for source in bench.find_programs(options.paths):
        with tempfile.TemporaryDirectory() as directory:
            for variant in "plain", "specpar":
                bench.build(variant, source, build, Path(directory))
            for name in options.settings:
                for size in options.sizes:
                    print(f"{source.name:22} {name:8} {size:>4}",
                          measure(Path(directory), size, known[name], options.rounds), flush=True)


if __name__ == "__main__":
    main()
