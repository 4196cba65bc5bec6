/* The profile's file, which docs/profiles.md describes. The runtime, the tool and the plugin share
 * this code. In memory a profile is its JSON tree, so members that this version does not know
 * survive a merge. */
#ifndef SPECPAR_PROFILE_H
#define SPECPAR_PROFILE_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#define SPECPAR_PROFILE_FORMAT "specpar-profile"

enum {
  SPECPAR_PROFILE_VERSION = 1,
  SPECPAR_PROFILE_MOST_MIB = 128,
  SPECPAR_NEAR_DISTANCE = 16, /* in iterations; no chunk worth a thread is much shorter */

  /* Shares are in millionths. */
  SPECPAR_WHOLE = 1000 * 1000,
  SPECPAR_LEAST_TIME_SHARE = SPECPAR_WHOLE / 100,
  SPECPAR_NEARLY_ALWAYS = SPECPAR_WHOLE / 10 * 9,
  SPECPAR_FEWEST_TRACKED = 8, /* iterations that say something about the others */
};

/* X(identifier, name, what the earlier iteration does, what the later one does) */
#define SPECPAR_DEPENDENCE_KINDS(X)                                                                \
  X(FLOW, "flow", "store", "load")                                                                 \
  X(ANTI, "anti", "load", "store")                                                                 \
  X(OUTPUT, "output", "store", "store")                                                            \
  X(VALUE, "value", "operation", "operation")

enum specpar_dependence_kind {
#define X(identifier, name, from, to) SPECPAR_##identifier,
  SPECPAR_DEPENDENCE_KINDS(X)
#undef X
      SPECPAR_KIND_COUNT
};

/* Why a file could not be read or written, as in "it is cut off". */
struct specpar_cause {
  char text[320];
};

/* An array's elements. */
#define EACH_JSON(item, array)                                                                     \
  for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)             \
    for (json_t *item = json_array_get(array, item##_index); item; item = NULL)

static inline uint64_t specpar_count(const json_t *object, const char *name) {
  return json_integer_value(json_object_get(object, name));
}

static inline const char *specpar_text(const json_t *object, const char *name) {
  return json_string_value(json_object_get(object, name));
}

static inline void specpar_set_count(json_t *object, const char *name, uint64_t count) {
  json_object_set_new(object, name, json_integer(count > INT64_MAX ? INT64_MAX : count));
}

/* read.c. The result has every member of the format, each of the right type; or it is null. */
json_t *specpar_profile_read(const char *path, struct specpar_cause *cause);
/* Returns false. */
__attribute__((format(printf, 2, 3))) bool specpar_fail(struct specpar_cause *cause,
                                                        const char *pattern, ...);

/* write.c. A reader sees the old file or the new one, whole. A null path is standard output. */
bool specpar_profile_write(const json_t *profile, const char *path, struct specpar_cause *cause);
/* Merges the profile into the file, which may be missing or empty. Processes take turns. */
bool specpar_profile_accumulate(const json_t *profile, const char *path,
                                struct specpar_cause *cause);

/* merge.c */
json_t *specpar_profile_new(void);
void specpar_profile_merge(json_t *profile, const json_t *other);

/* query.c */
const char *specpar_kind_name(enum specpar_dependence_kind kind);
/* SPECPAR_KIND_COUNT if it has another, which a profile that was read does not. */
enum specpar_dependence_kind specpar_kind_of(const json_t *dependence);
/* A key for the source position that survives a move of its function or file. To be freed. */
char *specpar_place_key(const json_t *place);
uint64_t specpar_share(uint64_t part, uint64_t whole);
/* Gives each loop a member "share": that of the time, summed over the copies of its source loop. */
void specpar_add_shares(json_t *profile);
/* Such as "12.5%". */
struct specpar_percent {
  char text[16];
} specpar_percent(uint64_t share);

enum specpar_verdict {
  SPECPAR_COLD,
  SPECPAR_UNTRACKED, /* too few of its iterations were tracked */
  SPECPAR_PARALLEL,
  SPECPAR_CONFLICTS,
  SPECPAR_DEPENDENT,
};

/* Judges a loop that has its share by some of its dependences, which may be none. Sets `worst` to
 * the one among them that most often joins near iterations. */
enum specpar_verdict specpar_judge(const json_t *loop, const json_t *dependences, json_t **worst);

#endif
