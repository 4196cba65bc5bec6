"""The file of measurements: a line of JSON about the machine, then one for each program."""
import json
import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

VERSION = 1


class Policy(NamedTuple):
    scheme: str
    threads: int
    halvings: int  # of the trip count, for a chunk; 0 leaves chunks to the runtime

    def __str__(self) -> str:
        return f"{self.scheme} {self.threads} {self.halvings}"


@dataclass
class Sample:
    """One program's main loop. It has no speed-ups if SpecPar takes none of its loops."""
    program: str
    features: dict[str, int]
    speed_ups: dict[Policy, float]


@dataclass
class Machine:
    version: int
    processor: str
    cores: int
    schemes: list[str]


def start(path: Path, machine: Machine) -> None:
    path.write_text(json.dumps(asdict(machine)) + "\n")


def append(path: Path, sample: Sample) -> None:
    speed_ups = {str(policy): round(value, 2) for policy, value in sample.speed_ups.items()}
    with path.open("a") as file:
        file.write(json.dumps(vars(sample) | {"speed_ups": speed_ups},
                              separators=(",", ":")) + "\n")


def parse_sample(line: str) -> Sample:
    fields = json.loads(line)
    return Sample(fields["program"], fields["features"],
                  {Policy(scheme, int(threads), int(halvings)): float(value)
                   for key, value in fields["speed_ups"].items()
                   for scheme, threads, halvings in [key.split()]})


def read(path: Path) -> tuple[Machine, list[Sample]]:
    number, samples = 1, []
    try:
        first, *rest = path.read_text(encoding="utf-8-sig").split("\n")
        machine = Machine(**json.loads(first))
        if machine.version != VERSION:
            sys.exit(f"{path} has version {machine.version}; this SpecPar reads {VERSION}")
        for number, line in enumerate(rest, 2):
            if line.strip():
                samples.append(parse_sample(line))
    except OSError as error:
        sys.exit(f"cannot read {path}: {error.strerror}")
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        sys.exit(f"{path}:{number}: not a measurement ({error}); delete the line to repeat it")
    return machine, samples
