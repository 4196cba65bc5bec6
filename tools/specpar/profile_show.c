/* specpar profile show: prints a table of loops, the dearest first. */
#include "profile.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

struct request {
  struct profile_paths inputs;
  bool shows_all;
};

static error_t parse_argument(int key, char *argument, struct argp_state *state) {
  (void)argument;
  struct request *request = state->input;
  if (key != 'a')
    return parse_profile_paths(key, state, &request->inputs);
  request->shows_all = true;
  return 0;
}

static void print_place(const json_t *place) {
  printf("%s:%" PRIu64 ":%" PRIu64, specpar_text(place, "file"), specpar_count(place, "line"),
         specpar_count(place, "column"));
}

static void print_dependence(const json_t *loop, const json_t *dependence) {
  const uint64_t tracked = specpar_count(loop, "tracked_iterations");
  printf("%10s%-7s", "", specpar_text(dependence, "kind"));
  print_place(json_object_get(dependence, "from"));
  fputs(" -> ", stdout);
  print_place(json_object_get(dependence, "to"));
  printf(" in %s of iterations (%s near), least distance %" PRIu64 "\n",
         specpar_percent(specpar_share(specpar_count(dependence, "iterations"), tracked)).text,
         specpar_percent(specpar_share(specpar_count(dependence, "near_iterations"), tracked)).text,
         specpar_count(dependence, "least_distance"));
}

static int compare(const void *first, const void *second, void *member) {
  const uint64_t left = specpar_count(*(json_t *const *)first, member),
                 right = specpar_count(*(json_t *const *)second, member);
  return (left < right) - (left > right);
}

/* The elements by falling value of a member, then null. To be freed. */
static json_t **sorted(const json_t *array, const char *member) {
  json_t **elements = (json_t **)calloc(json_array_size(array) + 1, sizeof *elements);
  if (!elements)
    err(EXIT_FAILURE, "cannot sort the profile");
  EACH_JSON(element, array)
    elements[element_index] = element;
  qsort_r((void *)elements, json_array_size(array), sizeof *elements, compare, (void *)member);
  return elements;
}

static void print_loop(const json_t *loop, bool shows_all) {
  enum { MOST_SHOWN = 4 };
  static const char *const VERDICTS[] = {[SPECPAR_COLD] = "under 1%",
                                         [SPECPAR_UNTRACKED] = "not tracked",
                                         [SPECPAR_PARALLEL] = "probably parallel",
                                         [SPECPAR_CONFLICTS] = "some conflicts",
                                         [SPECPAR_DEPENDENT] = "sequential"};
  json_t *dependences = json_object_get(loop, "dependences"), *worst = NULL;
  printf("%6s %10" PRIu64 " %13" PRIu64 " %10" PRIu64 "  %-18s ",
         specpar_percent(specpar_count(loop, "share")).text, specpar_count(loop, "calls"),
         specpar_count(loop, "iterations"), specpar_count(loop, "tracked_iterations"),
         VERDICTS[specpar_judge(loop, dependences, &worst)]);
  print_place(loop);
  printf(" in %s\n", specpar_text(loop, "function"));
  json_t **order = sorted(dependences, "iterations");
  size_t shown = 0;
  for (; order[shown] && (shows_all || shown < MOST_SHOWN); shown++)
    print_dependence(loop, order[shown]);
  if (order[shown])
    printf("%10sand %zu more\n", "", json_array_size(dependences) - shown);
  free((void *)order);
}

int run_profile_show(int argc, char **argv) {
  static const struct argp_option options[] = {
      {.name = "all", .key = 'a', .doc = "Also list loops under 1%, and every dependence"},
      {0},
  };
  static const struct argp parser = {
      .options = options,
      .parser = parse_argument,
      .args_doc = "PROFILE...",
      .doc = "Print each loop's share of the time, its counts and the dependences between its "
             "iterations. Several profiles are merged first.\v"
             "A verdict counts every dependence. The compiler leaves out those that it can take "
             "care of, such as a sum or a work array, so it may parallelise a 'sequential' loop.",
  };
  struct request request = {0};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return EXIT_FAILURE;
  json_t *profile = read_profiles(request.inputs);
  specpar_add_shares(profile);
  const uint64_t runs = specpar_count(profile, "runs");
  printf("%" PRIu64 " run%s, %.3f s\n\n%6s %10s %13s %10s  %-18s %s\n", runs, runs == 1 ? "" : "s",
         (double)specpar_count(profile, "time_ns") / 1e9, "Time", "Calls", "Iterations", "Tracked",
         "Verdict", "Loop");
  json_t *loops = json_object_get(profile, "loops"), **order = sorted(loops, "share");
  size_t shown = 0;
  for (; order[shown] &&
         (request.shows_all || specpar_count(order[shown], "share") >= SPECPAR_LEAST_TIME_SHARE);
       shown++)
    print_loop(order[shown], request.shows_all);
  if (order[shown])
    printf("\nLoops under 1%% of the time: %zu; --all lists them.\n",
           json_array_size(loops) - shown);
  free((void *)order);
  json_decref(profile);
  return EXIT_SUCCESS;
}
