/* Lifts the recording of an access out of the loops in which its address is affine. */
#ifndef SPECPAR_TRANSFORM_RANGES_H
#define SPECPAR_TRANSFORM_RANGES_H

#include "support/ir.h"

enum { MOST_AXES = 2 };

struct range {
  Value address;  /* of the first element */
  Value position; /* the instruction before which to record it */
  Value fixed;    /* if not null, a value that the hook also needs */
  unsigned most_levels;
  bool in_chunk_loop; /* the function's outermost loop is that of a chunk */
  bool afterwards;    /* record it when the loops have ended, not before they start */
  unsigned axis_count;
  Value strides[MOST_AXES], lasts[MOST_AXES]; /* 64 bits wide; the innermost first */
};

/* Starts from one access, with no axes. The result covers exactly the bytes that the access touches
 * until the loops end, unless an iteration of the outermost one leaves. */
void widen_to_range(struct range *range);

#endif
