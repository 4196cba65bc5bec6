"""Builds a program with and without SpecPar, and checks that both builds behave alike."""
import argparse
import contextlib
import difflib
import json
import os
import resource
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

THREAD_COUNTS = [1, 2, 3, 8]
STACK_BYTES = 8 << 20  # the usual default, which the hazards are sized for
TIMEOUT_SECONDS = 120  # only there to end a hang
SHOWN_DIFF_LINES = 40

Site = dict[str, Any]  # one entry of "sites" in the SPECPAR_STATS file


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: bytes


def argument_parser(description: str) -> argparse.ArgumentParser:
    """Returns a parser for the directories that lit passes to every harness script."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("bindir", type=Path, help="where the SpecPar drivers are")
    parser.add_argument("llvm", type=Path, help="where clang and flang are")
    parser.add_argument("work", type=Path, help="a directory to create for the builds")
    return parser


def run(command: list[str], directory: Path, environment: dict[str, str]) -> Outcome:
    # A process group of its own lets a timeout end the program's children too.
    with subprocess.Popen(command, cwd=directory, env=os.environ | environment,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            stdout, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            sys.exit(f"no end after {TIMEOUT_SECONDS} s: {environment} {shlex.join(command)}")
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    return Outcome(process.wait(), stdout, stderr)


def describe_difference(plain: Outcome, actual: Outcome) -> str:
    before, after = (o.stdout.decode(errors="backslashreplace").split("\n")
                     for o in (plain, actual))
    diff = list(difflib.unified_diff(before, after, "plain", "SpecPar", lineterm=""))
    return "\n".join([f"exit status: plain {plain.status}, SpecPar {actual.status}",
                      *diff[:SHOWN_DIFF_LINES], actual.stderr.decode(errors="replace")])


class Comparison:
    """One plain build, against which any number of SpecPar builds are checked."""

    def __init__(self, paths: argparse.Namespace, flags: list[str], arguments: list[str]):
        self.work: Path = paths.work.absolute()
        self.arguments = arguments
        self.flags = ["-O3", *flags, "-lm"]
        self.plain_outcomes: dict[int, Outcome] = {}
        self.tool: Path = paths.bindir / "specpar"
        self.launched: set[str] = set()  # builds that run under the launcher
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(parents=True)
        for limit, value in (resource.RLIMIT_STACK, STACK_BYTES), (resource.RLIMIT_CORE, 0):
            resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))

        suffixes = {Path(flag).suffix for flag in flags}
        if ".f90" in suffixes:
            compiler, driver = "flang", "specpar-fc"
            self.flags += ["-module-dir", str(self.work)]
        else:
            is_cxx = ".cpp" in suffixes
            compiler, driver = ("clang++", "specpar-c++") if is_cxx else ("clang", "specpar-cc")
            # A quoted source line could hold the very text that FileCheck looks for.
            self.flags += ["-fverify-intermediate-code", "-fno-caret-diagnostics"]
        self.driver: Path = paths.bindir / driver

        plain_flags = [flag for flag in self.flags if not flag.startswith("--specpar-")]
        if any(flag.startswith("-flto") for flag in flags):
            plain_flags.append("-fuse-ld=lld")
        self._compile(paths.llvm / compiler, plain_flags, "plain")

    def _compile(self, compiler: Path, flags: list[str], name: str) -> str:
        command = [str(compiler), *flags, "-o", str(self.work / name)]
        outcome = run(command, Path.cwd(), {})
        messages = (outcome.stderr + outcome.stdout).decode(errors="replace")
        if outcome.status != 0:
            sys.exit(f"{messages}failed: {shlex.join(command)}")
        return messages

    def _run(self, name: str, environment: dict[str, str]) -> Outcome:
        launcher = [str(self.tool), "run", "--restart"] if name in self.launched else []
        return run([*launcher, str(self.work / name), *self.arguments], Path.cwd(), environment)

    def schemes(self) -> list[str]:
        return subprocess.check_output([self.tool, "schemes"], text=True).split()

    def build(self, name: str, flags: list[str]) -> str:
        """Makes the SpecPar build `name` and returns the compiler's messages."""
        if "--specpar-scheme=check-only" in flags + self.flags:
            self.launched.add(name)
        return self._compile(self.driver, flags + self.flags, name)

    def check(self, name: str, threads: int) -> list[Site]:
        """Runs the build `name`, exits unless it matches the plain one, and returns its sites."""
        environment = {"OMP_NUM_THREADS": str(threads)}
        if threads not in self.plain_outcomes:
            self.plain_outcomes[threads] = self._run("plain", environment)
        plain = self.plain_outcomes[threads]

        statistics = self.work / f"{name}.{threads}.json"
        statistics.unlink(missing_ok=True)
        actual = self._run(name, environment | {"SPECPAR_STATS": str(statistics)})
        if (actual.status, actual.stdout) != (plain.status, plain.stdout):
            sys.exit(f"{self.work / name} differs from the plain build at {threads} threads\n"
                     + describe_difference(plain, actual))
        # There is no file without a parallel loop, nor after _exit or a fatal signal.
        return list(json.loads(statistics.read_text())["sites"]) if statistics.exists() else []
