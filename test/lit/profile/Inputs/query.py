"""Prints a profile's counts, one loop or dependence to a line, in the order of the source."""
import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    profile = json.load(file)
print(f"runs={profile['runs']} sources={','.join(sorted(profile['sources']))}")
for loop in sorted(profile["loops"], key=lambda loop: (loop["file"], loop["line"])):
    print(f"{loop['function']}:{loop['line']} calls={loop['calls']}",
          f"iterations={loop['iterations']} most={loop['most_iterations']}",
          f"tracked={loop['tracked_iterations']}")
    for line in sorted(f"  {pair['kind']} {pair['from']['line']}->{pair['to']['line']}"
                       f" iterations={pair['iterations']} near={pair['near_iterations']}"
                       f" distance={pair['least_distance']}" for pair in loop["dependences"]):
        print(line)
