/* Everything that is decided about a loop before any of its parallel code is written. */
#ifndef SPECPAR_PLAN_PLAN_H
#define SPECPAR_PLAN_PLAN_H

#include "analysis/carried.h"
#include "analysis/deferral.h"
#include "analysis/region.h"
#include "specpar/abi.h"

enum { ANY_SCHEME = -1 };

struct loop_plan {
  struct kernel kernel;
  struct flow flow;
  struct carried_values carried;
  struct memory memory;
  struct expressions expressions;
  int forced;  /* a scheme, or ANY_SCHEME */
  Map varying; /* what differs from one iteration to the next */

  struct deferral deferral, traced_deferral; /* The second includes the first. */
  Value *private_roots;
  Value work_array_store; /* for remarks */
  bool shares_variable;   /* one in memory is updated, and is neither deferred nor private */
  Map bounds_carried;     /* the host's phis that stand in the way, but may seldom change */
  bool needs_speculation; /* a call may end its chunk */

  sp_loop *wavefront; /* the inner loop, if the nest has the shape */
  Node wavefront_last;
  bool may_need_wavefront;
  Value wavefront_store; /* one that is known to need it */

  Map regions;                /* by object */
  struct specpar_pair *pairs; /* footprints to compare on entry */
  Value unproven;             /* an access that is in such a pair, if any is */
  Value unresolved;           /* an access that may conflict and has no usable footprint */
  Map entangled;              /* for each root, the roots that no pair shows it to be apart from */
  bool has_loose_pair, has_traced_pair, has_apart_pair;

  Map slice;                    /* what the inspector computes */
  bool work_arrays_are_uniform; /* its part for them is the same in every iteration */
  bool is_uniform;              /* and that is the same in every iteration */
  Map stale;                    /* what a stale value can reach in the traced body */
  bool all_stale;
  Value *shadow_roots; /* arrays that it copies */
  struct specpar_bound *bounds;
  bool has_dear_slice;
  Value *lent; /* locals of the kernel that a helper stores to, at any offset */

  const struct access **watches; /* the first access of each span of the journalled body */
  bool reads_apart; /* It reads an array unguarded, which must not be one that it writes. */

  struct specpar_features features; /* the fixed ones */

  int ordered;      /* the ordered scheme that it may have */
  unsigned schemes; /* a bit for each that is to be emitted */
  struct refusal refusal;
};

static inline bool has_scheme(const struct loop_plan *plan, enum specpar_scheme scheme) {
  return plan->schemes >> scheme & 1;
}

/* Whether an iteration may make the access many times. */
static inline bool is_repeated(const struct loop_plan *plan, const struct access *access) {
  return access->in_helper ||
         (!access->is_steady && sp_loop_of(block_of(access->instruction)) != plan->kernel.loop);
}

/* The plan's ordered scheme, or ANY_SCHEME if it has none. */
static inline int ordered_scheme(const struct loop_plan *plan) {
  return plan->schemes & SPECPAR_ORDERED_SCHEMES ? plan->ordered : ANY_SCHEME;
}

/* A plan without schemes has the reason in `refusal`. Either way its kernel must be discarded. */
struct loop_plan *plan_loop(const struct host *host, int forced);

/* The stages. */
bool plan_ordering(struct loop_plan *plan);
void plan_private_objects(struct loop_plan *plan);
void plan_wavefront(struct loop_plan *plan);
bool plan_dependences(struct loop_plan *plan);
void plan_features(struct loop_plan *plan);
/* Whether the decision tree could choose the scheme, beside those that the plan has. */
bool is_advised(const struct loop_plan *plan, enum specpar_scheme scheme);
/* A site has one journalled body. */
enum specpar_scheme advise_ordered_scheme(const struct loop_plan *plan);
bool plan_inspection(struct loop_plan *plan, struct refusal *refusal);
void plan_traced_deferral(struct loop_plan *plan);
bool plan_tracing(struct loop_plan *plan, struct refusal *refusal);
bool plan_journal(struct loop_plan *plan, enum specpar_scheme scheme, struct refusal *refusal);
void plan_stale_values(struct loop_plan *plan);
/* Whether a stale value can be kept from steering a store out of any local. */
bool plan_confinement(struct loop_plan *plan, struct refusal *refusal);
/* Whether the deferred access, if it must be watched, can be. */
bool can_exclude(const struct deferral *deferral, const struct access *access,
                 struct refusal *refusal);
void plan_shadows(struct loop_plan *plan);
/* Whether the sequential program makes the store too, and at the same address. */
bool is_certain_store(const struct loop_plan *plan, const struct access *store);
/* A load from an array that the loop does not mean to write, at addresses that are not affine. */
bool is_bystander(const struct loop_plan *plan, const struct access *access);

/* What was planned, in a user's words: in one line, and a line for each value and object. */
const char *plan_summary(const struct loop_plan *plan);
const char **plan_details(const struct loop_plan *plan);

#endif
