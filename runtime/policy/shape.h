/* The length of windows and the number of their chunks. */
#ifndef SPECPAR_POLICY_SHAPE_H
#define SPECPAR_POLICY_SHAPE_H

#include "schemes/scheme.h"

struct shape {
  uint64_t iterations;
  size_t chunks;
  uint64_t expected_ns; /* sequential time; 0 if not known */
};

enum { SPECPAR_TINY_WORK = 5000 }; /* about a microsecond */

bool specpar_is_tiny(const struct run *run, uint64_t iterations);
/* At least two iterations remain. */
struct shape specpar_shape_next(const struct run *run, const struct scheme *scheme,
                                struct account *account);
void specpar_shape_adapt(const struct window *window, struct shape shape, uint64_t elapsed_ns,
                         struct account *account);

#endif
