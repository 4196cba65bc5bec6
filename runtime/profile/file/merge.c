/* Adds one profile to another. Versions of a loop with different hashes stay apart. */
#include "specpar/profile.h"

#include <stdlib.h>
#include <sys/param.h>

/* How the elements of an array are matched, and how two that match become one. */
struct rule {
  char *(*key)(const json_t *element);
  void (*combine)(json_t *sum, const json_t *other);
};

static void add(json_t *sum, const json_t *other, const char *name) {
  specpar_set_count(sum, name, specpar_count(sum, name) + specpar_count(other, name));
}

static void merge_arrays(json_t *sum, const json_t *other, const char *name, struct rule rule) {
  json_t *elements = json_object_get(sum, name), *index = json_object();
  EACH_JSON(element, elements) {
    char *key = rule.key(element);
    json_object_set(index, key, element);
    free(key);
  }
  EACH_JSON(element, json_object_get(other, name)) {
    char *key = rule.key(element);
    json_t *known = json_object_get(index, key);
    if (!known) {
      known = json_deep_copy(element);
      json_object_set(index, key, known);
      json_array_append_new(elements, known);
    } else if (rule.combine) {
      rule.combine(known, element);
    }
    free(key);
  }
  json_decref(index);
}

/* Takes the reference. */
static char *as_key(json_t *parts) {
  char *key = json_dumps(parts, JSON_COMPACT);
  json_decref(parts);
  return key;
}

static char *dependence_key(const json_t *dependence) {
  char *from = specpar_place_key(json_object_get(dependence, "from")),
       *to = specpar_place_key(json_object_get(dependence, "to")),
       *key = as_key(json_pack("[sss]", specpar_text(dependence, "kind"), from, to));
  free(from);
  free(to);
  return key;
}

static void combine_dependences(json_t *sum, const json_t *other) {
  add(sum, other, "iterations");
  add(sum, other, "near_iterations");
  specpar_set_count(
      sum, "least_distance",
      MIN(specpar_count(sum, "least_distance"), specpar_count(other, "least_distance")));
}

static char *loop_key(const json_t *loop) {
  return as_key(json_pack("[ssO]", specpar_text(loop, "origin"), specpar_text(loop, "hash"),
                          json_object_get(loop, "number")));
}

static void combine_loops(json_t *sum, const json_t *other) {
  static const char *const SUMMED[] = {
      "program_ns", "time_ns", "calls", "iterations", "tracked_iterations", "near_iterations"};
  for (size_t s = 0; s < sizeof SUMMED / sizeof *SUMMED; s++)
    add(sum, other, SUMMED[s]);
  specpar_set_count(
      sum, "most_iterations",
      MAX(specpar_count(sum, "most_iterations"), specpar_count(other, "most_iterations")));
  merge_arrays(sum, other, "dependences", (struct rule){dependence_key, combine_dependences});
  json_object_update_missing(sum, (json_t *)other);
}

static char *source_key(const json_t *source) { return json_dumps(source, JSON_ENCODE_ANY); }

json_t *specpar_profile_new(void) {
  return json_pack("{ss si si si s[] s[]}", "format", SPECPAR_PROFILE_FORMAT, "version",
                   SPECPAR_PROFILE_VERSION, "runs", 0, "time_ns", 0, "sources", "loops");
}

void specpar_profile_merge(json_t *profile, const json_t *other) {
  add(profile, other, "runs");
  add(profile, other, "time_ns");
  merge_arrays(profile, other, "sources", (struct rule){source_key, NULL});
  merge_arrays(profile, other, "loops", (struct rule){loop_key, combine_loops});
  json_object_update_missing(profile, (json_t *)other);
}
