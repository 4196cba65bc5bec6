/* The profile is read only here, so a link needs no file, and cannot see another version of it. */
#include "profile/notes.h"

#include "profile/names.h"

struct matching {
  const char *path;
  json_t *index; /* entries by origin, then by hash, then by number */
  struct hashes hashes;
  bool has_loops, has_known_function;
};

void note_names(void) {
  struct hashes hashes = {0};
  bool has_loops = false, has_optimised_loops = false;
  EACH_DEFINITION(function) {
    struct named_loop *loops = name_loops(&hashes, function);
    EACH(named, loops)
      set_note(named->loop, NOTE_NAME, json_text(named->name));
    has_loops |= !!loops;
    has_optimised_loops |= loops && !has_attribute(function, "optnone");
  }
  LLVMAddNamedMetadataOperand(ir.module, PROFILED_SOURCES, text_node(source_name()));
  if (has_loops && !has_optimised_loops)
    sp_warning(ir.module, format("spec-par: the loops of %s are not optimised, so they will not be "
                                 "in the profile; build with -O1 or higher",
                                 source_name()));
}

static json_t *branch(json_t *tree, const char *key) {
  if (!json_object_get(tree, key))
    json_object_set_new(tree, key, json_object());
  return json_object_get(tree, key);
}

static const char *number_of(const json_t *loop) {
  return format("%llu", (unsigned long long)specpar_count(loop, "number"));
}

static const char *why_stale(const json_t *name, json_t *versions) {
  json_t *entries = json_object_iter_value(json_object_iter(versions)),
         *entry = json_object_iter_value(json_object_iter(entries));
  return !specpar_count(name, "line") == !specpar_count(entry, "line")
             ? "that function, or one that its loops call, has changed"
             : "only one of the two builds has source lines, as from -g or -Rpass";
}

static void match_function(struct matching *matching, Value function) {
  struct named_loop *loops = name_loops(&matching->hashes, function);
  if (!loops)
    return;
  json_t *first = loops[0].name,
         *versions = json_object_get(matching->index, specpar_text(first, "origin")),
         *entries = json_object_get(versions, specpar_text(first, "hash"));
  matching->has_loops = true;
  matching->has_known_function |= !!versions;
  if (versions && !entries)
    sp_warning(ir.module, format("spec-par: the profile '%s' is stale for '%s' in %s: %s. Its "
                                 "loops are treated as without a profile; record the profile again",
                                 matching->path, specpar_text(first, "function"),
                                 specpar_text(first, "file"), why_stale(first, versions)));
  EACH(named, loops) {
    json_t *entry = json_object_get(entries, number_of(named->name));
    if (entry)
      set_note(named->loop, NOTE_PROFILE, json_text(json_incref(entry)));
    json_decref(named->name);
  }
}

/* The optimiser may have removed all of a file's loops before they were instrumented. */
static bool had_no_loops(const json_t *profile, const char *name) {
  EACH_JSON(loop, json_object_get(profile, "loops"))
    if (strcmp(basename(specpar_text(loop, "file")), name) == 0)
      return false;
  EACH_JSON(source, json_object_get(profile, "sources"))
    if (strcmp(json_string_value(source), name) == 0)
      return true;
  return false;
}

void note_profile(const char *path) {
  struct specpar_cause cause;
  json_t *profile = specpar_profile_read(path, &cause);
  if (!profile) {
    sp_error(ir.module, format("spec-par: cannot use the profile '%s': %s", path, cause.text));
    return;
  }
  struct matching matching = {.path = path, .index = json_object()};
  specpar_add_shares(profile);
  EACH_JSON(loop, json_object_get(profile, "loops"))
    json_object_set(
        branch(branch(matching.index, specpar_text(loop, "origin")), specpar_text(loop, "hash")),
        number_of(loop), loop);
  EACH_DEFINITION(function)
    match_function(&matching, function);
  if (matching.has_loops && !matching.has_known_function && !had_no_loops(profile, source_name()))
    sp_warning(ir.module, format("spec-par: the profile '%s' has none of the loops of %s, and may "
                                 "be another program's. They are treated as without a profile",
                                 path, source_name()));
  json_decref(matching.index);
  json_decref(profile);
}
