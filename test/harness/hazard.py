"""%hazard FILE: checks a hazard against its plain build, by default and with each scheme forced,
and checks what became of its loops against the expected.ini beside it.
"""
import configparser
import fcntl
import re
import sys
from pathlib import Path

import yaml

from comparison import THREAD_COUNTS, Comparison, Site, argument_parser

# On a busy machine a worker may get no turn in a short run, so missing evidence is sought again.
ATTEMPTS = 4

# Under any other scheme, timing decides whether two dependent iterations overlap.
FIXED_CHUNKS = ["trace", "check-only"]

TABLE_HEADER = """\
# What becomes of the outermost loops of each hazard's NOINLINE kernels when a scheme is forced.
# Several loops in one kernel are listed in source order.
#
#   parallel             work of another thread was kept, at some thread count
#   parallel+conflicts   the same, and trace caught conflicts
#   guarded              the scheme's run-time guard kept every call sequential
#   sequential           the runtime kept every call sequential for another reason
#   compiled             the scheme was compiled in, but the program leaves no statistics for it
#   unreported           the loop has no remark
#   CamelCase            the loop was refused; this is the name of the remark
#
# To rewrite this file: utils/test.sh --filter hazards/ -D update

"""

C_KERNEL = re.compile(r"^NOINLINE [^(]*?(\w+)\((?:[^\n]*\}$|.*?^\})", re.M | re.S)
FORTRAN_KERNEL = re.compile(r"^ *subroutine (\w+).*?end subroutine", re.M | re.S)
LOOP = re.compile(r"^\s*(for|while|do)\b", re.M)

Verdicts = dict[str, str]  # by kernel


def find_kernels(source: Path) -> dict[str, range]:
    """Returns the lines of each kernel that holds a loop."""
    text = source.read_text()
    pattern = FORTRAN_KERNEL if source.suffix == ".f90" else C_KERNEL
    return {match[1]: range(*(text.count("\n", 0, end) + 1 for end in match.span()))
            for match in pattern.finditer(text) if LOOP.search(match[0])}


def read_remarks(record: Path, source: Path) -> dict[int, set[str]]:
    """Returns the names of the Passed and Missed remarks on each line of `source`."""
    names: dict[int, set[str]] = {}
    for node in yaml.compose_all(record.read_text()):
        remark = yaml.constructor.BaseConstructor().construct_mapping(node, deep=True)
        place = remark.get("DebugLoc")
        if node.tag in ("!Passed", "!Missed") and place and place["File"].endswith(source.name):
            names.setdefault(int(place["Line"]), set()).add(remark["Name"])
    return names


def judge_loop(remarks: set[str], sites: list[Site]) -> str:
    def counted(key: str) -> bool:
        return any(site[key] > 0 for site in sites if key != "conflicts" or
                   site["scheme"] in FIXED_CHUNKS)

    if "Parallelized" not in remarks:
        return "+".join(sorted(remarks))
    if counted("parallel_calls"):
        return "parallel+conflicts" if counted("conflicts") else "parallel"
    if counted("guard_failures") or counted("conflicts"):
        return "guarded"
    return "sequential" if sites else "compiled"


def judge(source: Path, remarks: dict[int, set[str]], sites: list[Site]) -> Verdicts:
    indents = [0] + [len(line) - len(line.lstrip()) for line in source.read_text().split("\n")]
    verdicts = {}
    for kernel, lines in find_kernels(source).items():
        loops = [line for line in lines if line in remarks]
        outermost = min((indents[line] for line in loops), default=0)
        verdicts[kernel] = ", ".join(
            judge_loop(remarks[line], [site for site in sites if site["line"] == line])
            for line in loops if indents[line] == outermost) or "unreported"
    return verdicts


def satisfies(found: Verdicts, expected: Verdicts) -> bool:
    """Timing may add to a verdict: false conflicts, or a chunk that stands after all."""
    def loops(verdicts: Verdicts) -> dict[tuple[str, int], str]:
        return {(kernel, index): verdict for kernel, text in verdicts.items()
                for index, verdict in enumerate(text.split(", "))}

    actual, wanted = loops(found), loops(expected)
    return actual.keys() == wanted.keys() and all(
        actual[loop] in (verdict, f"{verdict}+conflicts", verdict.replace("sequential", "parallel"))
        for loop, verdict in wanted.items())


def observe(comparison: Comparison, source: Path, scheme: str, expected: Verdicts) -> Verdicts:
    record = comparison.work / f"{scheme}.yaml"
    comparison.build(scheme, [f"--specpar-scheme={scheme}", "-foptimization-record-passes=spec-par",
                              "-fsave-optimization-record", f"-foptimization-record-file={record}"])
    remarks = read_remarks(record, source)
    sites: list[Site] = []
    for _ in range(ATTEMPTS):
        for threads in THREAD_COUNTS:
            sites += comparison.check(scheme, threads)
        found = judge(source, remarks, sites)
        if not sites or not expected or satisfies(found, expected):
            break
    return found


def read_table(path: Path) -> configparser.ConfigParser:
    table = configparser.ConfigParser()
    table.read(path)
    return table


def rewrite_table(path: Path, source: Path, found: dict[str, Verdicts]) -> None:
    """Replaces the sections of `source`, and drops those of hazards that no longer exist."""
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # lit runs the hazards side by side
        others = {other.name for other in path.parent.iterdir()} - {source.name}
        sections = {title: dict(entries) for title, entries in read_table(path).items()
                    if title.split()[0] in others}
        for scheme, verdicts in found.items():
            for kernel, verdict in verdicts.items():
                sections.setdefault(f"{source.name} {kernel}", {})[scheme] = verdict
        table = configparser.ConfigParser()
        table.read_dict(dict(sorted(sections.items())))
        file.truncate(0)
        file.write(TABLE_HEADER)
        table.write(file)


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--update", action="store_true", help="rewrite the table's entries")
    options = parser.parse_args()
    source = options.source
    table_path = source.with_name("expected.ini")
    with table_path.open() as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        table = read_table(table_path)

    comparison = Comparison(options, [str(source), "-pthread"], [])
    comparison.build("default", [])
    for threads in THREAD_COUNTS:
        comparison.check("default", threads)

    found = {}
    mismatches = []
    for scheme in comparison.schemes():
        expected = {title.split()[1]: entries[scheme] for title, entries in table.items()
                    if title.split()[0] == source.name and scheme in entries}
        found[scheme] = observe(comparison, source, scheme, expected)
        if not satisfies(found[scheme], expected):
            mismatches.append(f"{scheme}: expected {expected}, found {found[scheme]}")
    if options.update:
        rewrite_table(table_path, source, found)
    elif mismatches:
        sys.exit("\n".join([f"{source.name} departs from {table_path}", *mismatches]))


if __name__ == "__main__":
    main()
