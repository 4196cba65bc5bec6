/* The values that one iteration hands to the next, and how a chunk can start without them. */
#ifndef SPECPAR_ANALYSIS_CARRIED_H
#define SPECPAR_ANALYSIS_CARRIED_H

#include "analysis/flow.h"

enum carried_kind {
  CARRIED_UNREAD,     /* only the last iteration's value matters */
  CARRIED_INDUCTION,  /* computed from the iteration number */
  CARRIED_REDUCTION,  /* each chunk starts from an identity, and the results are combined */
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

bool classify_carried(const struct flow *flow, struct carried_values *values,
                      struct refusal *refusal);
bool match_reduction(const struct kernel *kernel, size_t index, struct carried *carried);
Value reduction_identity(struct operation operation, Type type);

#endif
