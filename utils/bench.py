#!/usr/bin/env python3
"""Compares SpecPar with explicit OpenMP, Polly and GCC's parloops on C, C++ and Fortran programs.

Prints speed-up over the plain LLVM -O3 build, peak memory and compile time. The builds of a program
run in turn, and the best whole-process wall time of each counts. Fails if a SpecPar build does not
give the plain build's output and exit status.
"""
import argparse
import itertools
import math
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Optional

BUILD = Path(os.environ.get("SPECPAR_BUILD_DIR", Path(__file__).resolve().parent.parent / "build"))
VARIANTS = ["specpar", "openmp", "polly", "gcc"]
MINIMUM_REPEATS = 3

# By suffix: LLVM's compiler, SpecPar's driver and GCC's compiler.
COMPILERS = {
    ".c": ("clang-22", "specpar-cc", "gcc"),
    ".cpp": ("clang++-22", "specpar-c++", "g++"),
    ".f90": ("flang-22", "specpar-fc", "gfortran"),
}


@dataclass
class Result:
    compile_seconds: float
    seconds: float = math.inf
    peak_megabytes: float = 0
    differs: bool = False


Results = dict[str, Result]  # by variant; one that does not compile is absent


def compiler_command(variant: str, source: Path, options: argparse.Namespace) -> list[str]:
    llvm, driver, gcc = COMPILERS[source.suffix]
    scheme = [f"--specpar-scheme={options.scheme}"] if options.scheme else []
    command = {
        "plain": [llvm],
        "specpar": [str(BUILD.resolve() / "bin" / driver), *scheme],
        "openmp": [llvm, "-fopenmp"],
        "polly": [llvm, "-mllvm", "-polly", "-mllvm", "-polly-parallel",
                  "-mllvm", "-polly-omp-backend=LLVM"],
        "gcc": [gcc, f"-ftree-parallelize-loops={options.threads}"],
    }[variant]
    libraries = ["-lm", "-lomp"] if variant == "polly" else ["-lm"]
    return [*command, "-O3", *options.source, str(source), *options.flags, *libraries]


def build(variant: str, source: Path, options: argparse.Namespace, work: Path) -> Optional[Result]:
    command = [*compiler_command(variant, source, options), "-o", str(work / variant)]
    if source.suffix == ".f90":
        command.append(f"-J{work}")
    problem = f"{command[0]} is missing\n"
    if shutil.which(command[0]):
        start = time.perf_counter()
        process = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if process.returncode == 0:
            return Result(time.perf_counter() - start)
        problem = process.stderr
    print(f"{problem}cannot build {source} as '{variant}'", file=sys.stderr)
    if variant in ("plain", "specpar"):
        sys.exit(1)
    return None


def run(program: Path, result: Result, options: argparse.Namespace) -> tuple[int, bytes]:
    """Adds one run to `result`, and returns the exit status and the output."""
    # A direct child would inherit this interpreter's peak memory, so GNU time measures it.
    report = program.with_suffix(".memory")
    command = ["time", "--quiet", "--format=%M", f"--output={report}", program, *options.args]
    start = time.perf_counter()
    process = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True,
                             env=os.environ | {"OMP_NUM_THREADS": str(options.threads)})
    result.seconds = min(result.seconds, time.perf_counter() - start)
    result.peak_megabytes = max(result.peak_megabytes, int(report.read_text()) / 1024)
    return process.returncode, process.stdout


def measure(source: Path, options: argparse.Namespace) -> Results:
    with tempfile.TemporaryDirectory() as directory:
        work = Path(directory)
        results = {variant: result for variant in ["plain", *options.variants]
                   if (result := build(variant, source, options, work))}
        reference = None
        for _ in range(options.repeats):
            for variant, result in results.items():
                outcome = run(work / variant, result, options)
                reference = reference or outcome
                result.differs |= outcome != reference
    if reference and reference[0] != 0:
        print(f"note: the plain build of {source} exits with {reference[0]}", file=sys.stderr)
    return results


def print_table(measured: dict[Path, Results], variants: list[str], title: str, unit: str,
                figure: Callable[[Result], float], speed_up: bool = False) -> None:
    """Shows the plain build's figure, each variant's ratio to it, and means per directory."""
    def ratio(results: Results, variant: str) -> float:
        quotient = figure(results[variant]) / figure(results["plain"])
        return 1 / quotient if speed_up else quotient

    def cell(group: list[Results], variant: str) -> str:
        if not all(variant in results for results in group):
            return "- "
        mark = "*" if speed_up and any(results[variant].differs for results in group) else " "
        return f"{statistics.geometric_mean(ratio(r, variant) for r in group):.2f}x{mark}"

    rows = [[title, f"plain, {unit}", *(f"{variant} " for variant in variants)]]
    for directory, sources in itertools.groupby(measured, lambda source: source.parent):
        group = {source.name: measured[source] for source in sources}
        rows += [[f"  {name}", f"{figure(results['plain']):.3f}",
                  *(cell([results], variant) for variant in variants)]
                 for name, results in group.items()]
        rows.append([f"{directory.resolve().name}/ geometric mean", "",
                     *(cell(list(group.values()), variant) for variant in variants)])
    width = max(len(row[0]) for row in rows)
    for name, *cells in rows:
        print(name.ljust(width), *(text.rjust(10) for text in cells))
    print()


def find_programs(paths: list[Path]) -> list[Path]:
    programs = []
    for path in paths:
        if not path.exists():
            sys.exit(f"bench.py: error: '{path}' does not exist")
        files = path.rglob("*") if path.is_dir() else [path]
        found = [file for file in files if file.suffix in COMPILERS]
        if not found:
            sys.exit(f"bench.py: error: no {', '.join(COMPILERS)} program in '{path}'")
        programs += found
    return sorted(set(programs), key=lambda program: (program.parent, program.name))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a program, or a directory of them")
    add("--args", type=shlex.split, default=[], help="arguments for each program")
    add("--flags", type=shlex.split, default=[], help="compiler flags, as in --flags='-flto -DN=9'")
    add("--source", action="append", default=[], help="one more source file for each program")
    add("--repeats", type=int, default=MINIMUM_REPEATS, help="runs of each build (default: 3)")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)), help="default: all cores")
    add("--variants", type=lambda text: text.split(","), default=VARIANTS,
        help=f"default: {','.join(VARIANTS)}")
    add("--scheme", help="force this SpecPar scheme")
    options = parser.parse_args()
    for variant in set(options.variants) - set(VARIANTS):
        parser.error(f"unknown variant '{variant}'; the variants are: {' '.join(VARIANTS)}")
    if options.repeats < MINIMUM_REPEATS:
        parser.error(f"--repeats must be at least {MINIMUM_REPEATS}")
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    if "specpar" in options.variants and not (BUILD / "bin/specpar-cc").exists():
        parser.error(f"SpecPar is not built in {BUILD}; run utils/build.sh --tests")
    if not shutil.which("time"):
        parser.error("GNU time is missing; run utils/build.sh --tests")
    return options


def main() -> None:
    options = parse_options()
    measured = {}
    for source in find_programs(options.paths):
        print(f"measuring {source}", file=sys.stderr)
        measured[source] = measure(source, options)

    variants = options.variants
    print(f"{options.threads} threads, best of {options.repeats}; "
          "* marks an output that differs from the plain build's\n")
    print_table(measured, variants, "Speed-up", "s", lambda r: r.seconds, speed_up=True)
    print_table(measured, variants, "Peak memory", "MB", lambda r: r.peak_megabytes)
    print_table(measured, variants, "Compile time", "s", lambda r: r.compile_seconds)

    failures = [f"{source}: the plain build's output varies from run to run"
                if results["plain"].differs else f"{source}: SpecPar's output differs"
                for source, results in measured.items()
                if "specpar" in results and results["specpar"].differs]
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
