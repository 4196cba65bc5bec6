"""%holds [--function NAME] CONDITION: fails unless a Python condition on the statistics holds for
every line that %same printed, and there is one.
"""
import argparse
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--function", help="look only at this function's loops")
    parser.add_argument("condition")
    options = parser.parse_args()

    sites = [dict(field.split("=") for field in line.split())
             for line in sys.stdin if line.startswith("threads=")]
    sites = [site for site in sites if options.function in (None, site["function"])]
    if not sites:
        sys.exit("no such loop reached the runtime")
    for site in sites:
        values = {key: int(text) if text.isdigit() else text for key, text in site.items()}
        if not eval(options.condition, {}, values):
            sys.exit(f"{options.condition} is false for {values}")


if __name__ == "__main__":
    main()
