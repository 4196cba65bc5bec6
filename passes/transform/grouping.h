/* Gathers the journalled accesses of a function into pieces, each of which is opened once. A piece
 * has no gaps: it covers neighbouring accesses in one block, or all that some make in one loop. */
#ifndef SPECPAR_TRANSFORM_GROUPING_H
#define SPECPAR_TRANSFORM_GROUPING_H

#include "transform/variant.h"

struct use {
  const struct access *access;
  Value instruction; /* in the variant */
  Scev address;
  struct piece *piece;
  int64_t offset; /* from the piece's first use */
};

struct piece {
  struct use **uses;
  int64_t low, high; /* offsets */
  bool reads, writes;
  bool is_held; /* In its loop, another piece may have the same bytes, and one of the two writes. */
  sp_loop *loop;    /* before which it is opened, if any */
  Scev start, last; /* its first use's address in that loop's first turn; the number of the last */
  int64_t stride;
};

/* Those that are opened at one position are in the right order. */
struct piece **find_pieces(const struct variant *variant, Value function);

#endif
