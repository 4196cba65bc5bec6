/* Translates SCEVs into the expressions of specpar/footprint.h. A node's value equals the SCEV's
 * modulo 2^width, so no step needs to be free of overflow; casts say where the width matters. */
#ifndef SPECPAR_ANALYSIS_EXPRESSION_H
#define SPECPAR_ANALYSIS_EXPRESSION_H

#include "kernel/kernel.h"
#include "specpar/footprint.h"

/* An index into `nodes`. Node 0 is a placeholder and stands for "cannot be expressed". */
typedef uint32_t Node;

enum precision {
  EXACT,
  TRIANGULAR, /* a rectangle stands for inner loops of varying length, or a shift may round */
  VAGUE,      /* an interval stands for a value that is not affine */
};

struct expressions {
  const struct kernel *kernel;
  struct specpar_node *nodes; /* An input's `value` is its index in `inputs`. */
  enum precision *precisions; /* by node */
  Scev *inputs;
  Map translated, loop_numbers;
  struct bound *bounds; /* what the enclosing selects say about their operands */
};

void expressions_begin(struct expressions *expressions, const struct kernel *kernel);
Node translate(struct expressions *expressions, Scev scev);
Node constant_node(struct expressions *expressions, int64_t value);
Node binary_node(struct expressions *expressions, enum specpar_op op, Node a, Node b);
Node last_iteration(struct expressions *expressions, sp_loop *loop);
uint32_t loop_number(struct expressions *expressions, const void *loop);
/* `start` and the `length` - 1 numbers after it. */
Node run_node(struct expressions *expressions, Node start, Scev length);

#endif
