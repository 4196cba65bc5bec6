/* A kernel's loads and stores, grouped into the objects that they go to. */
#ifndef SPECPAR_ANALYSIS_ACCESS_H
#define SPECPAR_ANALYSIS_ACCESS_H

#include "analysis/flow.h"

/* Accesses with the same roots and the same type, as far as alias analysis tells types apart. */
struct object {
  Value *roots;
  struct access **accesses;
  struct object **aliases; /* those that may share bytes with it where one of the two is written */
  bool is_written;
  bool is_shadowed; /* the traced body copies it; from the plan */
  bool is_private;  /* one of its roots is a work array; from the plan */
};

/* What an instrumented body does about an access. */
enum treatment {
  TREAT_PLAIN,
  TREAT_RECORD, /* exactly, in place */
  TREAT_WATCH,  /* a read, by its lowest and highest address */
  TREAT_BUFFER,
  TREAT_SHADOW,  /* performed on a copy, and recorded in the buffer where that matters */
  TREAT_EXCLUDE, /* deferred, and watched so that nothing else touches the same bytes */
  TREAT_SLICE,   /* a read that the inspector performs */
};

struct access {
  Value instruction;
  unsigned position; /* of the pointer among its operands */
  Value length;      /* if it is not the constant `size` */
  uint64_t size;
  bool writes;
  bool is_steady; /* a load that was hoisted */
  bool is_cell;   /* a store of a variable whose loads are a phi */
  bool in_helper;
  struct object *object; /* null for a local */

  /* From the plan. */
  bool is_deferred, has_footprint;
  uint8_t place;   /* an enum specpar_place */
  bool is_covered; /* by a store that every iteration makes, which stands for it in traces */
  bool needs_inspection, needs_trace;
  enum treatment inspected, traced, journalled;
  unsigned watch; /* the number of its span, if the journalled body watches it */
};

struct memory {
  struct access **accesses; /* in reverse post-order */
  struct object **objects;
};

static inline Value pointer_of(const struct access *access) {
  return operand(access->instruction, access->position);
}

static inline bool is_private_access(const struct access *access) {
  return access->object && access->object->is_private && !access->is_steady && !access->is_deferred;
}

bool find_accesses(const struct flow *flow, struct memory *memory, struct refusal *refusal);
/* The object's only root, if it has just one and that is the same in every iteration. */
Value fixed_root(const struct kernel *kernel, const struct object *object);
/* Whether the loop means to write it, or what lies beside it. */
bool is_beside_a_write(const struct object *object);
bool types_may_alias(const struct object *first, const struct object *second);
bool has_root(const struct object *object, Value root);
bool share_a_root(const struct object *first, const struct object *second);

#endif
