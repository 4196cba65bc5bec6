"""Generates varied loops to train on. A seed and a number give the same loop everywhere."""
import math
import random
from dataclasses import dataclass

STEP_NS = {"integer": 1.2, "float": 2.0, "libm": 14.0}
STEPS = {
    "integer": "x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;",
    "float": "y = y * 0.999 + 1 / (y + 2);",
    "libm": "y = sin(y) + 1;",
}
MOST_WORDS = 1 << 19  # that a call writes


@dataclass
class Loop:
    form: str  # counted, exit or list
    store: str
    width: int  # words in a row
    streams: int  # rows that are read at affine addresses
    gathers: int  # and through an index
    is_shuffled: bool  # The words of those rows go through an index too.
    arithmetic: str
    steps: int
    balance: str
    sums: bool  # floating-point values, in order
    conflict_rate: float
    is_scattered: bool
    indices_change: bool
    trips: int


def log_uniform(draw: random.Random, low: float, high: float) -> float:
    return math.exp(draw.uniform(math.log(low), math.log(high)))


def choose(seed: int, number: int) -> Loop:
    draw = random.Random(f"{seed} {number}")
    store = draw.choices(["none", "restrict", "affine", "indexed", "steered", "stencil"],
                         [2, 3, 5, 7, 5, 1])[0]
    is_indirect = store in ("indexed", "steered")
    form = "counted" if store == "stencil" else draw.choices(["counted", "exit", "list"],
                                                             [7, 2, 2])[0]
    width = draw.choice([64, 256, 1024] if store == "stencil" else [1] * 5 + [4, 16, 128, 2048])
    streams = draw.randint(0, 3)
    gathers = draw.randint(1, 4) if is_indirect else draw.choice([0, 0, 0, 1, 2])
    arithmetic = draw.choice(list(STEPS))
    steps = int(log_uniform(draw, 2, 8000) / STEP_NS[arithmetic])
    iteration_ns = 1 + steps * STEP_NS[arithmetic] + (1 + streams + gathers) * (1 + width / 4)
    if store == "stencil":
        iteration_ns += 2 * width
    trips = int(log_uniform(draw, 12e3, 4e6) / iteration_ns)
    return Loop(form, store, width, streams, gathers, draw.random() < 0.35, arithmetic, steps,
                draw.choices(["even", "random", "triangular"], [4, 1, 1])[0],
                store != "stencil" and draw.random() < 0.15,
                draw.choice([0, 0, 0, 1e-4, 1e-3, 1e-2, 0.1, 1]) if is_indirect else 0,
                draw.random() < 0.6, draw.random() < 0.25, max(min(trips, MOST_WORDS // width), 24))


def body(loop: Loop) -> list[str]:
    def each_word(statement: str) -> str:
        return f"for (int j = 0; j < W; j++) {statement}"

    word = "j * (j + 1) / 2 % W" if loop.is_shuffled else "j"
    gathered = "rows" if loop.store in ("indexed", "steered") else "inputs"
    steps = {"even": f"{loop.steps}", "random": f"{loop.steps} * (1 + to[i] % 7) / 4",
             "triangular": f"{2 * loop.steps}L * i / n"}[loop.balance]
    lines = ["uint64_t x = i;"]
    lines += [each_word(f"x += inputs[(i + {k}L) * W + j] >> {k};") for k in range(loop.streams)]
    lines += [each_word(f"x ^= {gathered}[(long)from[{k} * n + i] * W + {word}];")
              for k in range(loop.gathers)]
    work = f"for (int s = 0, end = {steps}; s < end; s++) {STEPS[loop.arithmetic]}"
    lines += [work] if loop.arithmetic == "integer" else [
        "double y = (x & 1023) / 1024.0;", work, "x += (int64_t)(y * 1e9);"]
    if loop.form == "exit":
        lines.append("if (x == 42 || to[i] == to[n - 3]) break;")
    if loop.sums:
        lines.append("sum += (int)x * 0.25;")
    return [*lines, {
        "none": "total += x;",
        "restrict": each_word("rows[(long)i * W + j] = x + j;"),
        "affine": each_word("rows[(long)i * W + j] += x + j;"),
        "indexed": each_word(f"rows[(long)to[i] * W + {word}] = x + j;"),
        "steered": "long row = to[i] + (x == 42); " + each_word(f"rows[row * W + {word}] = x + j;"),
        "stencil": "for (long j = (i + 1L) * W + 1; j < (i + 2L) * W; j++) "
                   "rows[j] = (rows[j - 1] ^ rows[j - W] >> 3) * 5 + x;",
    }[loop.store]]


def source(loop: Loop) -> str:
    header = ("for (const struct node *node = list; node; node = node->next) { int i = node->index;"
              if loop.form == "list" else "for (int i = 0; i < n; i++) {")
    statements = "\n    ".join(body(loop))
    return f"""#include "loop.h"
enum {{ W = {loop.width} }};
__attribute__((noinline)) uint64_t generated(
    uint64_t *{"restrict " if loop.store == "restrict" else ""}rows, const uint64_t *inputs,
    const int *to, const int *from, const struct node *list, int n) {{
  uint64_t total = 0;
  double sum = 0;
  {header}
    {statements}
  }}
  return total + (int64_t)sum;
}}
static uint64_t kernel(struct data d, int n) {{
  return generated(d.rows, d.inputs, d.to, d.from, d.list, n);
}}
int main(int argc, char **argv) {{
  return run((struct shape){{{loop.trips}, W, {loop.gathers}, {loop.conflict_rate},
                            {loop.is_scattered:d}, {loop.indices_change:d}}}, argc, argv);
}}
"""
