/* What a profile says about its loops. */
#include "specpar/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const char *specpar_kind_name(enum specpar_dependence_kind kind) {
#define X(identifier, name, from, to) name,
  static const char *const NAMES[] = {SPECPAR_DEPENDENCE_KINDS(X)};
#undef X
  return NAMES[kind];
}

enum specpar_dependence_kind specpar_kind_of(const json_t *dependence) {
  int kind = 0;
  while (kind < SPECPAR_KIND_COUNT &&
         strcmp(specpar_text(dependence, "kind"), specpar_kind_name(kind)) != 0)
    kind++;
  return kind;
}

static char *key_with(const json_t *place, uint64_t number) {
  const uint64_t line = specpar_count(place, "line");
  char *key = NULL;
  return asprintf(&key, "%s/%s/%" PRIu64 ":%" PRIu64 ":%" PRIu64,
                  basename(specpar_text(place, "file")), specpar_text(place, "function"),
                  line ? line - specpar_count(place, "function_line") : 0,
                  specpar_count(place, "column"), number) < 0
             ? NULL
             : key;
}

char *specpar_place_key(const json_t *place) { return key_with(place, 0); }

uint64_t specpar_share(uint64_t part, uint64_t whole) {
  if (!part || part >= whole)
    return part ? SPECPAR_WHOLE : 0;
  return MAX((uint64_t)((unsigned __int128)part * SPECPAR_WHOLE / whole), 1);
}

/* Copies that were made before the loops were named, such as a template's, have entries of their
 * own. Those of one program have the same total time. */
void specpar_add_shares(json_t *profile) {
  json_t *loops = json_object_get(profile, "loops"), *times = json_object();
  for (int is_summed = 0; is_summed < 2; is_summed++) {
    EACH_JSON(loop, loops) {
      const uint64_t whole = specpar_count(loop, "program_ns"),
                     own = specpar_count(loop, "time_ns");
      char *key = specpar_count(loop, "line") ? key_with(loop, whole) : NULL;
      if (is_summed)
        specpar_set_count(loop, "share",
                          specpar_share(key ? specpar_count(times, key) : own, whole));
      else if (key)
        specpar_set_count(times, key, specpar_count(times, key) + own);
      free(key);
    }
  }
  json_decref(times);
}

struct specpar_percent specpar_percent(uint64_t share) {
  struct specpar_percent percent = {"<0.1%"};
  const unsigned tenths = share / (SPECPAR_WHOLE / 1000);
  if (tenths || !share)
    snprintf(percent.text, sizeof percent.text, "%u.%u%%", tenths / 10, tenths % 10);
  return percent;
}

static bool is_worse(const json_t *dependence, const json_t *other) {
  const uint64_t near = specpar_count(dependence, "near_iterations"),
                 other_near = specpar_count(other, "near_iterations");
  return near != other_near ? near > other_near
                            : specpar_kind_of(dependence) < specpar_kind_of(other);
}

/* The pairs' counts may be of the same iterations or of different ones. Their sum bounds the
 * iterations that have any of them, and so does the loop's own count. */
enum specpar_verdict specpar_judge(const json_t *loop, const json_t *dependences, json_t **worst) {
  const uint64_t tracked = specpar_count(loop, "tracked_iterations");
  uint64_t near = 0;
  *worst = NULL;
  EACH_JSON(dependence, dependences) {
    near = MIN(near + specpar_count(dependence, "near_iterations"),
               specpar_count(loop, "near_iterations"));
    if (!*worst || is_worse(dependence, *worst))
      *worst = dependence;
  }
  if (specpar_count(loop, "share") < SPECPAR_LEAST_TIME_SHARE)
    return SPECPAR_COLD;
  if (tracked < SPECPAR_FEWEST_TRACKED)
    return SPECPAR_UNTRACKED;
  if (!*worst)
    return SPECPAR_PARALLEL;
  near = MAX(near, specpar_count(*worst, "near_iterations"));
  return specpar_share(near, tracked) >= SPECPAR_NEARLY_ALWAYS ? SPECPAR_DEPENDENT
                                                               : SPECPAR_CONFLICTS;
}
