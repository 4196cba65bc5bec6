/* Footprints: the bytes that one load or store can touch during a whole call of a loop.
 *
 * The plugin describes each address as an expression over loop counters and values that are fixed
 * on entry. The same evaluator and overlap test serve the plugin, which proves what it can without
 * those values, and the runtime, which has them. Every answer errs towards "may overlap". */
#ifndef SPECPAR_FOOTPRINT_H
#define SPECPAR_FOOTPRINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum specpar_op {
  SPECPAR_OP_CONSTANT, /* value */
  SPECPAR_OP_INPUT,    /* the 64-bit word at byte offset `value` of the context */
  SPECPAR_OP_COUNTER,  /* the iteration number of the parallel loop */
  SPECPAR_OP_INNER,    /* a + b * j, for j from 0 to c in the inner loop numbered `value` */
  SPECPAR_OP_ADD,
  SPECPAR_OP_MULTIPLY,
  SPECPAR_OP_DIVIDE,   /* a / b, rounded towards zero */
  SPECPAR_OP_FLOOR,    /* a / `value`, which is positive, rounded down */
  SPECPAR_OP_SIGNED,   /* the low `value` bits of a, read as a signed number */
  SPECPAR_OP_UNSIGNED, /* the same, read as an unsigned number */
  SPECPAR_OP_MIN,
  SPECPAR_OP_MAX,
  SPECPAR_OP_BETWEEN, /* any number from the least of a and b to the greatest */
};

/* Operands a, b and c are the indices of earlier nodes. Arithmetic is on unbounded integers. */
struct specpar_node {
  uint32_t op, a, b, c;
  int64_t value;
};

enum { SPECPAR_MAX_TERMS = 6 };

/* The numbers base + step * k + sum(stride * j), where k is the iteration of the parallel loop and
 * each term has its own j from 0 to `last`. Terms with the same non-zero `loop` share their j. */
struct specpar_form {
  bool known;
  unsigned term_count;
  int64_t base, step;
  struct specpar_term {
    int64_t stride, last;
    uint32_t loop;
  } terms[SPECPAR_MAX_TERMS];
};

struct specpar_footprint {
  const struct specpar_form *address;
  int64_t size;
};

/* Fills forms[0..count). With a null context, whatever depends on an input is not `known`. */
void specpar_evaluate(const struct specpar_node *nodes, size_t count, const char *context,
                      int64_t trips, struct specpar_form *forms);

/* Whether the two may share a byte: in any two iterations, or only in two different ones. */
bool specpar_may_overlap(struct specpar_footprint a, struct specpar_footprint b, int64_t trips);
bool specpar_may_conflict(struct specpar_footprint a, struct specpar_footprint b, int64_t trips);

/* Where an access stands in an iteration of a wavefront, relative to its one inner loop. */
enum specpar_place { SPECPAR_BEFORE, SPECPAR_INSIDE, SPECPAR_AFTER };

enum { SPECPAR_MAX_LAG = 8 };

struct specpar_wavefront {
  int64_t trips, last; /* of the outer loop; and the last iteration of the inner one */
  uint32_t loop;       /* the inner loop's number */
};

/* The least lag such that, wherever the two share a byte in different iterations, the earlier
 * iteration is at most that much further along its inner loop. Above SPECPAR_MAX_LAG if none is. */
int64_t specpar_lag(struct specpar_footprint a, enum specpar_place a_place,
                    struct specpar_footprint b, enum specpar_place b_place,
                    struct specpar_wavefront wavefront);
/* The least and the greatest value of a known form. */
int64_t specpar_lowest(const struct specpar_form *form, int64_t trips);
int64_t specpar_highest(const struct specpar_form *form, int64_t trips);

#endif
