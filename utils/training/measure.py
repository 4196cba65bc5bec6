"""Builds a program with each scheme forced, and times every policy against the plain build."""
import itertools
import json
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Optional

import bench
from samples import Machine, Policy, Sample

HALVINGS = [0, 2, 6, 10]
REPEATS = 2
TIMED_MS = 6  # of a generated loop's calls, in each run
WORKLOAD_SIZE = "0.1"
HOPELESS = 4  # A run that is this many times slower than the plain one is ended, and counts so.
SLACK_SECONDS = 0.03

Site = dict[str, Any]


@dataclass
class Run:
    seconds: float  # of the process
    cost: float  # the same, or of one call for a generated loop
    output: bytes
    sites: list[Site]


@dataclass
class Program:
    """A generated loop, which times itself, or a workload, which is timed as a process."""
    name: str
    source: Path
    work: Path
    is_generated: bool

    def build(self, name: str) -> bool:
        """`name` is "plain", "default" or a scheme. Returns whether a loop was parallelised."""
        llvm, driver, _ = bench.COMPILERS[self.source.suffix]
        command = [llvm] if name == "plain" else [str(bench.BUILD.resolve() / "bin" / driver)]
        if name not in ("plain", "default"):
            command.append(f"--specpar-scheme={name}")
        if self.is_generated:
            command += [f"-I{Path(__file__).parent}", f"-I{bench.BUILD.resolve()}/include"]
        (self.work / name).mkdir(exist_ok=True)  # for Fortran's modules
        process = subprocess.run([*command, "-O3", "-Rpass=spec-par", str(self.source), "-lm", "-o",
                                  "program"], cwd=self.work / name, capture_output=True, text=True)
        if process.returncode != 0:
            sys.exit(f"{process.stderr}cannot build {self.name} as '{name}'")
        return "loop parallelised" in process.stderr

    def run(self, name: str, settings: dict[str, str], plain: Optional[Run] = None,
            milliseconds: int = TIMED_MS) -> Run:
        """Returns a run without sites if it was hopeless."""
        report = self.work / "statistics.json"
        report.unlink(missing_ok=True)
        began = time.perf_counter()
        try:
            process = subprocess.run(
                [self.work / name / "program",
                 str(milliseconds) if self.is_generated else WORKLOAD_SIZE],
                env=os.environ | settings, cwd=self.work, capture_output=True,
                timeout=HOPELESS * plain.seconds + SLACK_SECONDS if plain else None)
        except subprocess.TimeoutExpired:
            assert plain
            return Run(math.inf, HOPELESS * plain.cost, plain.output, [])
        seconds = time.perf_counter() - began
        if process.returncode != 0:
            sys.exit(f"{self.name} as '{name}' with {settings} exits with {process.returncode}")
        if plain and process.stdout != plain.output:
            sys.exit(f"{self.name} as '{name}' with {settings} differs from its plain build")
        return Run(seconds, float(process.stderr) * 1e-9 if self.is_generated else seconds,
                   process.stdout,
                   json.loads(report.read_text())["sites"] if report.exists() else [])


def settings_for(policy: Policy, trips: int) -> dict[str, str]:
    chunk = {"SPECPAR_CHUNK": str(max(trips >> policy.halvings, 1))} if policy.halvings else {}
    return {"OMP_NUM_THREADS": str(policy.threads)} | chunk


def main_sites(program: Program, schemes: list[str], plain: Run) -> dict[str, Site]:
    """Returns the program's main loop under each scheme that takes it. For a workload, that is the
    loop that the default build spends most time on, and for a generated loop the outermost."""
    watched = {"SPECPAR_STATS": "statistics.json"}
    sites = {name: [site for site in program.run(name, watched, None if program.is_generated or
                                                 name == "default" else plain, 0).sites
                    if "features" in site] for name in schemes}
    if program.is_generated:
        lines = program.source.read_text().split("\n")
        line = next(number for number, text in enumerate(lines, 1) if text.startswith("  for"))
    else:
        times = [(site["window_ns"], site["line"]) for site in sites.pop("default", [])]
        line = max(times, default=(0, 0))[1]
    # A guard that always fails makes a scheme illegal for this program.
    return {name: site for name, found in sites.items()
            for site in sorted(found, key=lambda site: int(site["window_ns"]))
            if site["line"] == line and site["window_ns"]}


def features_of(program: Program, sites: dict[str, Site], plain: Run) -> dict[str, int]:
    """A forced scheme takes no samples, so times come from the plain build."""
    site = sites.get("repair") or sites.get("trace") or next(iter(sites.values()))
    features: dict[str, int] = dict(next(iter(sites.values()))["features"])
    if not program.is_generated:  # Its last call need not be typical.
        trips = max(site["iterations"] // site["calls"], 1)
        features["footprint"] = features["footprint"] * trips // max(features["trips"], 1)
        features["trips"] = trips
    iterations = max(features["trips"] if program.is_generated else site["iterations"], 1)
    features["iteration_ps"] = int(plain.cost * 1e12 / iterations)
    features["call_ns"] = features["iteration_ps"] * features["trips"] // 1000
    features["guard"] = features["scheme"]  # that of the first site, whose guard is the cheapest
    conflicts = site["conflicts"] + site["guard_failures"]
    features["conflicts_per_million"] = conflicts * 10**6 // max(site["iterations"], 1)
    return features


def measure(program: Program, machine: Machine) -> Sample:
    names = ["plain", *([] if program.is_generated else ["default"]), *machine.schemes]
    with ThreadPoolExecutor(machine.cores) as pool:
        built = list(itertools.compress(names, pool.map(program.build, names)))
    plain = program.run("plain", {})
    sites = main_sites(program, built, plain)
    if not sites:
        return Sample(program.name, {}, {})

    trips = features_of(program, sites, plain)["trips"]
    counts = {machine.cores, *(2 << power for power in range(int(math.log2(machine.cores))))}
    costs = {Policy(*fields): math.inf
             for fields in itertools.product(sites, sorted(counts), HALVINGS)}
    for _, policy in itertools.product(range(REPEATS), costs):
        if not policy.halvings:
            plain = min(plain, program.run("plain", {}), key=lambda run: run.cost)
        if costs[policy] == math.inf or costs[policy] < 2 * plain.cost:
            settings = settings_for(policy, trips)
            costs[policy] = min(costs[policy], program.run(policy.scheme, settings, plain).cost)
    return Sample(program.name, features_of(program, sites, plain),
                  {policy: max(plain.cost / cost, 1 / HOPELESS) for policy, cost in costs.items()})
