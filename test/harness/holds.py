"""%holds CONDITION: fails unless a Python condition holds for the statistics that %same printed: at
each thread count, those of the first loop that reached the runtime.
"""
import argparse
import sys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("condition")
    options = parser.parse_args()

    sites = [dict(field.split("=") for field in line.split())
             for line in sys.stdin if line.startswith("threads=")]
    if not sites:
        sys.exit("no loop reached the runtime")
    for site in {site["threads"]: site for site in reversed(sites)}.values():
        values = {key: int(text) if text.isdigit() else text for key, text in site.items()}
        if not eval(options.condition, {}, values):
            sys.exit(f"{options.condition} is false for {values}")


if __name__ == "__main__":
    main()
