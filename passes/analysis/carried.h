/* The values that one iteration hands to the next, and how a chunk can start without them. */
#ifndef SPECPAR_ANALYSIS_CARRIED_H
#define SPECPAR_ANALYSIS_CARRIED_H

#include "analysis/flow.h"

enum carried_kind {
  CARRIED_UNREAD,     /* only the last iteration's value matters */
  CARRIED_INDUCTION,  /* computed from the iteration number */
  CARRIED_REDUCTION,  /* each chunk starts from an identity, and the results are combined */
  CARRIED_DEFERRED,   /* only deferred work uses it */
  CARRIED_RECURRENCE, /* a cheap slice of the loop runs ahead to each chunk's start */
};

/* An associative operation: a binary opcode, or else an intrinsic. */
struct operation {
  LLVMOpcode opcode;
  const char *intrinsic;
};

struct carried {
  enum carried_kind kind;
  Value phi;
  Value step;                 /* of an induction, in the entry block */
  struct operation operation; /* of a reduction */
  Value *chain;               /* and the instructions that hold its partial results */
};

struct carried_values {
  struct carried *all; /* in the order of the kernel's phis */
  Map ahead;           /* the slice that computes the recurrences */
  uint64_t memory;     /* the earlier iterations that they depend on; 0 for all */
  bool has_recurrence, ahead_may_fault;
};

/* Calls a recurrence whatever is not simpler. The plan then looks at each of those. */
void classify_carried(const struct flow *flow, struct carried_values *values);
bool can_compute_ahead(const struct flow *flow, const struct carried_values *values, size_t index);
bool reject_carried(const struct flow *flow, size_t index, struct refusal *refusal);
void slice_recurrences(const struct flow *flow, struct carried_values *values);
bool match_reduction(const struct kernel *kernel, size_t index, struct carried *carried);
Value reduction_identity(struct operation operation, Type type);

#endif
