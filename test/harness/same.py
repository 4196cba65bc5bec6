"""%same [FLAG...] FILE [-- ARGUMENT...]: fails unless a program matches its plain build.

Prints the remarks for FileCheck, and then a line of statistics per thread count and site.
"""
import sys

from comparison import THREAD_COUNTS, Comparison, argument_parser


def main() -> None:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = argument_parser(__doc__)
    parser.add_argument("--threads", default=THREAD_COUNTS, help="thread counts, such as 2,3",
                        type=lambda text: [int(count) for count in text.split(",")])
    options, flags = parser.parse_known_args(words[:end])

    comparison = Comparison(options, flags, words[end + 1:])
    print(comparison.build("specpar", ["-Rpass=spec-par", "-Rpass-missed=spec-par"]), end="")
    for threads in options.threads:
        for site in comparison.check("specpar", threads):
            site.pop("file", None)
            fields = {"threads": threads, "function": site["function"]} | site
            print(*(f"{key}={value}" for key, value in fields.items()
                    if not isinstance(value, dict)))


if __name__ == "__main__":
    main()
