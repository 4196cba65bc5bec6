/* Writes a planned loop's functions and its site, and connects the program's loop to them. */
#ifndef SPECPAR_TRANSFORM_OUTLINE_H
#define SPECPAR_TRANSFORM_OUTLINE_H

#include "transform/layout.h"

/* The host's estimate of a call's work, computed in the loop's preheader. */
struct gate {
  Value work, unit; /* in the whole call, and in an iteration */
  Value trips;      /* or null */
  bool is_estimated;
};

/* Below so many instructions, a call is over before a second thread could help. */
enum { LEAST_WORK = 8000 };

/* gate.c. Whether the loop is known to be smaller than that; and the code for the estimate. */
bool is_too_small(const struct host *host);
struct gate build_gate(const struct host *host);

/* A value of the host, and its offset in the context. */
struct binding {
  Value value;
  uint64_t offset;
};

/* All that is needed to change the host once the plan and the host's analyses are gone. */
struct outlined {
  struct host host;
  struct gate gate;
  Value site;
  struct binding *carried, *inputs, *results;
  uint64_t context_size;
  unsigned depth; /* the number of sites around it */
  bool is_forced, is_innermost, is_unbounded;
  bool is_plain; /* it has one exit, whose turn both the host and the runtime can compute */
};

/* site.c. The result's arrays are in the current arena. */
struct outlined outline(struct loop_plan *plan);

/* bodies.c */
Value build_direct_body(const struct loop_plan *plan, const struct layout *layout, bool apart);
Value build_wavefront_body(const struct loop_plan *plan, const struct layout *layout);
Value build_traced_body(const struct loop_plan *plan, const struct layout *layout);
Value build_journalled_body(const struct loop_plan *plan, const struct layout *layout);
Value build_inspector(const struct loop_plan *plan, const struct layout *layout,
                      struct specpar_slot **key);
Value build_advance(const struct loop_plan *plan, const struct layout *layout);

/* log.c */
Value build_replay(const struct loop_plan *plan, struct layout *layout,
                   const struct deferral *deferral);

/* prepare.c */
Value build_prepare(const struct loop_plan *plan, const struct layout *layout);
Value build_merge(const struct loop_plan *plan, const struct layout *layout);

/* dispatch.c. The sites are those of one function, outer loops first. */
void install_dispatch(const struct outlined *sites, size_t count);

#endif
