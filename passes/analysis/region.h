/* A region is a run of bytes that neighbouring accesses of one object cover, as unrolled code has
 * many of. Its address is  base + shift + offset + low,  where only the offset varies. */
#ifndef SPECPAR_ANALYSIS_REGION_H
#define SPECPAR_ANALYSIS_REGION_H

#include "analysis/access.h"
#include "analysis/expression.h"

struct region {
  struct access **accesses;
  Scev base, shift;
  Node offset; /* 0 if there is no footprint */
  int64_t low, high;
  bool writes;
  bool is_steady, is_ahead; /* read before the loop starts, or before its chunk does */
  bool is_certain;          /* each of its bytes is accessed in every iteration */
  bool is_guarded;          /* a test of the indices keeps it from its footprint's edges */
  Node address;             /* once asked for */
};

struct region *find_regions(const struct flow *flow, struct expressions *expressions,
                            const struct object *object, Map ahead);
Node region_address(struct expressions *expressions, struct region *region);

#endif
