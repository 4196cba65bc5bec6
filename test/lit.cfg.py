"""Configures lit for test/lit, test/hazards and test/workloads, and defines the substitutions."""
import os
import re
import shlex
import sys

import lit.formats

source, build, llvm = config.specpar_source, config.specpar_build, config.llvm_bindir

config.name = "SpecPar"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".f90", ".ll", ".test"]
config.excludes = ["Inputs", "benchmarks", "harness", "unit"]
config.test_source_root = f"{source}/test"
config.test_exec_root = f"{build}/test"

config.environment["PATH"] = os.pathsep.join([llvm, config.environment["PATH"]])
config.environment["SPECPAR_BUILD_DIR"] = build
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"


def harness(script, *options):
    path = f"{source}/test/harness/{script}.py"
    return [sys.executable, path, *options, f"{build}/bin", llvm, f"%t.{script}"]


plugin = f"{build}/lib/SpecPar.so"
substitutions = {
    "%plugin": [plugin],
    "%libdir": [f"{build}/lib"],
    "%src": [source],
    "%python": [sys.executable],
    "%opt": [f"{llvm}/opt", f"-load-pass-plugin={plugin}"],
    "%clang": [f"{llvm}/clang"],
    "%clangxx": [f"{llvm}/clang++"],
    "%flang": [f"{llvm}/flang"],
    "%specpar": [f"{build}/bin/specpar"],
    "%specpar-cc": [f"{build}/bin/specpar-cc"],
    "%specpar-c++": [f"{build}/bin/specpar-c++"],
    "%specpar-fc": [f"{build}/bin/specpar-fc"],
    "%same": harness("same"),
    "%holds": [sys.executable, f"{source}/test/harness/holds.py"],
    "%workload": harness("workload"),
    "%hazard": harness("hazard", *(["--update"] if "update" in lit_config.params else [])),
}
# Longest first, since some names begin with others.
for name in sorted(substitutions, key=len, reverse=True):
    config.substitutions.append((re.escape(name), shlex.join(substitutions[name])))
