/* A variant is a copy of the kernel with the signature of a specpar_body, which runs one chunk. */
#ifndef SPECPAR_TRANSFORM_VARIANT_H
#define SPECPAR_TRANSFORM_VARIANT_H

#include "transform/layout.h"

struct variant {
  const struct loop_plan *plan;
  const struct layout *layout;
  Value function, context, state, worker;
  Map map;           /* from the kernel */
  Value *functions;  /* the variant, then its copies of the helpers */
  Map owners, edges; /* made so far by private.c and log.c */
  Block setup;       /* before the copy of the kernel's entry block */
};

/* A function of the site, named for profilers after the user's function and line. */
Value site_function(const struct loop_plan *plan, const char *role, Type result, Type *parameters,
                    unsigned count);
void finish_function(const struct loop_plan *plan, Value function);

void variant_begin(struct variant *variant, const struct loop_plan *plan,
                   const struct layout *layout, const char *role);
/* Copies just the kernel's entry block into `function`, and returns it without a terminator. */
Block variant_begin_entry(struct variant *variant, const struct loop_plan *plan,
                          const struct layout *layout, Value function);
/* Leaves only the slice and, if `inspecting`, the inspected accesses for instrument() to erase. */
void variant_restrict(struct variant *variant, Map slice, bool inspecting);
/* Stores what the iterations hand on, or only the recurrences. Comes before any other change. */
void variant_hand_on(struct variant *variant, bool only_recurrences);
/* The same into any state, where the builder stands. */
void variant_store_state(const struct variant *variant, Value state, bool only_recurrences);
/* Ends the use of `map`: what the kernel's entry block loaded now comes from the context. */
void variant_seal(struct variant *variant);

static inline Value copy_of(const struct variant *variant, Value value) {
  return mapped(variant->map, value);
}

/* Erases the copy of one of the kernel's instructions. */
void variant_erase(struct variant *variant, Value instruction);
Value worker_at(const struct variant *variant, Value instruction);
/* The bytes that the copy of the access touches, computed where the builder stands. */
Value size_value(const struct variant *variant, const struct access *access);
/* Moves the builder. */
Value new_local(const struct variant *variant, Type type);

/* private.c */
void use_private_copies(struct variant *variant, bool traced);
/* Which of the arrays one of the kernel's pointers is in, counting from 1, or 0. */
Value private_owner(struct variant *variant, Value *roots, Value pointer);
/* log.c. Replaces the deferred instructions. A journal needs the log's cursor to stay in the
 * worker. */
void log_deferred(struct variant *variant, const struct deferral *deferral, bool for_journal);
/* scopes.c. Tells LLVM which roots are distinct. */
enum knowledge {
  KNOWN_STATICALLY,
  KNOWN_APART,  /* also those whose footprints were checked to be apart */
  KNOWN_COPIES, /* only a traced body's copies, which no stale index leaves */
};
void add_alias_scopes(struct variant *variant, enum knowledge knowledge);
/* instrument.c */
void instrument(struct variant *variant, bool inspecting);
/* journal.c; and pieces.c, for one of the variant's functions */
void add_journal(struct variant *variant);
void open_pieces(struct variant *variant, Value function);
/* prefetch.c. Comes before any instruction is erased. */
void add_prefetches(const struct variant *variant);
/* confine.c. Keeps the access inside its local; and tells helpers where the kernel's are. */
void confine_to_local(const struct variant *variant, const struct access *access);
void lend_locals(const struct variant *variant);
/* contain.c. `stale` holds values of the kernel; if it is null, any value may be stale. */
void remove_undefined_behaviour(struct variant *variant, const Map *stale);
void add_polls(struct variant *variant, const Map *stale);

#endif
