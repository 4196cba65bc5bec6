"""%workload FILE: checks a workload, at a reduced size, against its plain build: by default and
with each scheme forced.
"""
from pathlib import Path

from comparison import Comparison, argument_parser

DEFAULT_SIZE = "0.1"  # large enough for the runtime to start the team unforced
FORCED_SIZE = "0.01"


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("source", type=Path)
    options = parser.parse_args()

    comparison = Comparison(options, [str(options.source)], [DEFAULT_SIZE])
    comparison.build("default", [])
    for threads in 2, 3:
        comparison.check("default", threads)

    comparison = Comparison(options, [str(options.source)], [FORCED_SIZE])
    for scheme in comparison.schemes():
        remarks = comparison.build(scheme, [f"--specpar-scheme={scheme}", "-Rpass=spec-par"])
        for threads in (2, 3, 8) if "loop parallelised" in remarks else ():
            comparison.check(scheme, threads)


if __name__ == "__main__":
    main()
