"""Writes the trees as the C table that the plugin and the runtime compile in."""
from fit import Tree
from samples import Machine

# Where the identifier in specpar/decision.h is not the name.
IDENTIFIERS = {"instructions_per_access": "RATIO", "instructions_per_indirect": "INDIRECT_RATIO",
               "instructions_per_write": "WRITE_RATIO", "conflicts_per_million": "CONFLICTS"}


def rows(tree: Tree, names: list[str], index: int, depth: int) -> list[str]:
    indent = "  " * (depth + 1)
    if not tree.below or not tree.above:
        answers = ", ".join(names[answer] if names else str(answer) for answer in tree.answer)
        return [f"{indent}{{.count = {len(tree.answer)}, .answers = {{{answers or 0}}}}},"]
    below = rows(tree.below, names, index + 1, depth + 1)
    above = index + 1 + len(below)
    feature = IDENTIFIERS.get(tree.feature, tree.feature.upper())
    return [f"{indent}{{{tree.threshold}, {above}, .feature = SPECPAR_FEATURE_{feature}}},", *below,
            *rows(tree.above, names, above, depth + 1)]


def render(trees: dict[str, Tree], machine: Machine, loops: int) -> str:
    schemes = [f"SPECPAR_{name.upper().replace('-', '_')}" for name in machine.schemes]
    lines = [f"/* Written by utils/train.sh from {loops} loops on {machine.cores} cores. */",
             '#include "specpar/decision.h"', "", "// clang-format off"]
    for stage, tree in trees.items():
        lines += [f"static const struct specpar_decision {stage.upper()}[] = {{",
                  *rows(tree, schemes if stage == "scheme" else [], 0, 0), "};", ""]
    return "\n".join([
        *lines,
        f"const struct specpar_decision *const specpar_trees[] = {{{', '.join(trees).upper()}}};",
        f"const unsigned specpar_trained_cores = {machine.cores};", ""])
