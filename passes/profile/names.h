/* Names loops and source places in the same way in the build that records a profile and in the one
 * that uses it.
 *
 * A loop is named before the optimiser runs, by its function and its number there. So the name does
 * not depend on line numbers, the build's directory, inlining or link-time optimisation. A note in
 * the loop's metadata then follows every copy of it. */
#ifndef SPECPAR_PROFILE_NAMES_H
#define SPECPAR_PROFILE_NAMES_H

#include "specpar/profile.h"
#include "support/ir.h"

/* Each note is JSON: the loop's name and position, or its whole entry in a profile. */
#define NOTE_NAME "specpar.loop"
#define NOTE_PROFILE "specpar.profile"

/* What is known of the module's functions so far. */
struct hashes {
  Map own, callees;
};

struct named_loop {
  sp_loop *loop;
  json_t *name; /* for the caller to release */
};

/* hash.c. Of the function's code, and of all code in the module that its loops call. */
uint64_t hash_function(struct hashes *hashes, Value function);

/* Outer ones first. */
sp_loop **loops_of(Value function);
struct named_loop *name_loops(struct hashes *hashes, Value function);
void set_note(sp_loop *loop, const char *key, const char *text);
/* Empty if it has none. */
const char *note_of(sp_loop *loop, const char *key);
/* A new reference. */
json_t *source_place(Value instruction);
/* The name of the module's source file, without its directory. */
const char *source_name(void);
/* Takes the reference. */
const char *json_text(json_t *value);
/* A metadata node that holds one string. */
Value text_node(const char *text);
const char *text_of_node(Value node);

#endif
