/* Turns the threads' tallies and the trackers' pairs into a profile, and adds that to the file.
 * Other threads may still be running, so the counts can be slightly out of step. */
#include "core/config.h"
#include "profile/modules.h"
#include "profile/tracker.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Sets "sources", "loops" and "places" to those of all modules, in the order of their numbers. */
static bool describe_modules(json_t *all) {
  json_t *descriptions = json_array();
  bool is_whole = true;
  for (const struct module *module = specpar_last_module(); module; module = module->previous)
    is_whole &= !json_array_insert_new(descriptions, 0, json_loads(module->description, 0, NULL));
  EACH_JSON(description, descriptions) {
    const char *name = NULL;
    json_t *list = NULL;
    json_object_foreach(all, name, list) {
      is_whole &= !json_array_extend(list, json_object_get(description, name));
    }
  }
  json_decref(descriptions);
  return is_whole;
}

/* Returns the longest time that one thread spent in the loop. */
static uint64_t add_tallies(json_t *loop, uint32_t number) {
  struct tally sum = {0};
  uint64_t longest = 0;
  for (const struct thread *thread = specpar_profiled_threads(); thread; thread = thread->next) {
    struct tally tally = thread->tallies[number];
    /* A thread that is still running has not counted its outermost call of the loop. */
    for (uint32_t depth = 0; tally.running && depth < thread->depth; depth++) {
      const struct frame frame = thread->frames[depth];
      if (frame.loop != number)
        continue;
      const int64_t elapsed = (int64_t)(now_ns() - thread->lost_ns - frame.start);
      tally.time_ns += frame.start ? MAX(elapsed, 0) : 0;
      tally.most_iterations = MAX(tally.most_iterations, frame.iterations);
      break;
    }
    longest = MAX(longest, tally.time_ns);
    sum.most_iterations = MAX(sum.most_iterations, tally.most_iterations);
#define SUMMED(X) X(time_ns) X(calls) X(iterations) X(tracked_iterations) X(near_iterations)
#define X(name) sum.name += tally.name;
    SUMMED(X)
#undef X
  }
  specpar_set_count(loop, "program_ns", 0);
#define X(name) specpar_set_count(loop, #name, sum.name);
  SUMMED(X)
  X(most_iterations)
#undef X
  json_object_set_new(loop, "dependences", json_array());
  return longest;
}

/* Each pair becomes a loop of its own that has only that dependence, for the merge to add up. */
static void add_pairs(json_t *all, const struct tracker *tracker) {
  json_t *loops = json_object_get(all, "loops"), *places = json_object_get(all, "places");
  for (uint32_t index = 0; tracker && index < tracker->pair_count; index++) {
    const struct pair pair = tracker->pairs[index];
    json_t *loop = json_array_get(loops, pair.loop);
    if (pair.iterations) /* Packing fails for a place in a module that did not register. */
      json_array_append_new(
          loops,
          json_pack("{sO sO sO s[{ss sO sO sI sI sI}]}", "origin", json_object_get(loop, "origin"),
                    "hash", json_object_get(loop, "hash"), "number",
                    json_object_get(loop, "number"), "dependences", "kind",
                    specpar_kind_name(pair.kind), "from", json_array_get(places, pair.from), "to",
                    json_array_get(places, pair.to), "iterations", (json_int_t)pair.iterations,
                    "near_iterations", (json_int_t)pair.near_iterations, "least_distance",
                    (json_int_t)pair.least_distance));
  }
}

/* Null if there is no memory. */
static json_t *gather(void) {
  uint64_t time_ns = specpar_plain_time();
  json_t *all = json_pack("{s[] s[] s[]}", "sources", "loops", "places"), *profile = NULL;
  if (all && describe_modules(all) && (profile = specpar_profile_new())) {
    EACH_JSON(loop, json_object_get(all, "loops")) {
      const uint64_t longest = add_tallies(loop, loop_index);
      time_ns = MAX(time_ns, longest);
    }
    for (unsigned index = 0; index < MOST_TRACKERS; index++)
      add_pairs(all, specpar_tracker(index));
    json_object_del(all, "places");
    specpar_set_count(all, "runs", 1);
    specpar_set_count(all, "time_ns", time_ns);
    specpar_profile_merge(profile, all);
    EACH_JSON(loop, json_object_get(profile, "loops"))
      specpar_set_count(loop, "program_ns", time_ns);
  }
  json_decref(all);
  return profile;
}

/* The first %p in the file's own name stands for the process. */
static void expand_path(char *path, size_t size, const char *pattern) {
  const char *mark = strstr(basename(pattern), "%p");
  if (mark)
    snprintf(path, size, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + 2);
  else
    snprintf(path, size, "%s", pattern);
}

static void save(const json_t *profile, const char *pattern) {
  char path[PATH_MAX + 1], spare[PATH_MAX + 32];
  struct specpar_cause cause, second_cause;
  expand_path(path, sizeof path, pattern);
  if (specpar_profile_accumulate(profile, path, &cause))
    return;
  snprintf(spare, sizeof spare, "%s.%d", path, getpid());
  if (specpar_profile_accumulate(profile, spare, &second_cause))
    fprintf(stderr, "specpar: cannot add to the profile '%s': %s; this run is in '%s'\n", path,
            cause.text, spare);
  else
    fprintf(stderr, "specpar: cannot write the profile '%s': %s\n", path, cause.text);
}

void specpar_write_profile(void) {
  if (!specpar_last_module())
    return;
  struct thread *own = specpar_own_thread;
  if (own) {
    own->busy = UINTPTR_MAX; /* for good: the program's own malloc may have loops */
    specpar_end_loops(own, UINT64_MAX);
  }
  const char *pattern = specpar_config()->profile;
  json_t *profile = pattern ? gather() : NULL;
  if (profile)
    save(profile, pattern);
  else
    fputs("specpar: cannot write the profile: there is no memory\n", stderr);
  json_decref(profile);
}
