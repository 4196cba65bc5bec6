/* Sets a loop's recorded dependences against its plan. Each has a store at one end at least, and
 * the plan's store at that source place tells whether the plan copes with it. */
#include "profile/guidance.h"

#include "profile/names.h"

/* No team repays a shorter call, and asking the runtime about each can take longer than it does. */
enum { LEAST_TRIED_CALL_NS = 10 * 1000 };

struct guidance open_guidance(sp_loop *loop) {
  struct guidance guidance = {NULL, SPECPAR_UNTRACKED, ""};
  json_t *worst = NULL;
  if (loop && (guidance.loop = json_loads(note_of(loop, NOTE_PROFILE), 0, NULL)))
    guidance.verdict =
        specpar_judge(guidance.loop, json_object_get(guidance.loop, "dependences"), &worst);
  return guidance;
}

void close_guidance(struct guidance *guidance) { json_decref(guidance->loop); }

static const char *percent(uint64_t share) { return format("%s", specpar_percent(share).text); }

bool is_cold(const struct guidance *guidance, struct refusal *refusal) {
  if (guidance->verdict != SPECPAR_COLD)
    return false;
  *refusal =
      (struct refusal){REASON_PROFILE_COLD, specpar_count(guidance->loop, "calls")
                                                ? percent(specpar_count(guidance->loop, "share"))
                                                : "it never ran"};
  return true;
}

bool is_promising(const struct guidance *guidance) {
  return guidance->verdict != SPECPAR_COLD && guidance->verdict != SPECPAR_UNTRACKED &&
         specpar_count(guidance->loop, "time_ns") / LEAST_TRIED_CALL_NS >=
             specpar_count(guidance->loop, "calls");
}

static bool is_taken_care_of(const struct loop_plan *plan, const struct access *store) {
  return !store->object || store->is_deferred || store->is_cell || is_private_access(store) ||
         (has_scheme(plan, SPECPAR_TRACE) &&
          is_deferred(&plan->traced_deferral, store->instruction));
}

/* By source place: whether the plan takes care of a store there. */
static json_t *index_stores(const struct loop_plan *plan) {
  json_t *stores = json_object();
  EACH(access, plan->memory.accesses) {
    if (!(*access)->writes)
      continue;
    json_t *place = source_place((*access)->instruction);
    const char *key = adopt(specpar_place_key(place));
    if (!json_is_true(json_object_get(stores, key)))
      json_object_set_new(stores, key, json_boolean(is_taken_care_of(plan, *access)));
    json_decref(place);
  }
  return stores;
}

static json_t *store_at(const json_t *stores, const json_t *dependence, const char *end) {
  return json_object_get(stores, adopt(specpar_place_key(json_object_get(dependence, end))));
}

/* `left` gets the dependences that the plan does not take care of, and `fatal` those of them that
 * are sure to cost it an iteration. `repair` buffers stores, so only a flow dependence costs it. */
static void sort_dependences(const json_t *loop, const struct loop_plan *plan, json_t *left,
                             json_t *fatal) {
  if (has_scheme(plan, SPECPAR_STATIC) || has_scheme(plan, SPECPAR_WAVEFRONT))
    return;
  json_t *stores = index_stores(plan);
  EACH_JSON(dependence, json_object_get(loop, "dependences")) {
    const enum specpar_dependence_kind kind = specpar_kind_of(dependence);
    if (kind == SPECPAR_VALUE) /* A plan with a scheme has dealt with every carried value. */
      continue;
    const json_t *store = store_at(stores, dependence, kind == SPECPAR_FLOW ? "from" : "to");
    if (json_is_true(store))
      continue;
    json_array_append(left, dependence);
    if (store && (kind == SPECPAR_FLOW || !has_scheme(plan, SPECPAR_REPAIR)))
      json_array_append(fatal, dependence);
  }
  json_decref(stores);
}

static bool is_at(Value instruction, const char *key, uint64_t *line) {
  json_t *place = source_place(instruction);
  const bool same = strcmp(adopt(specpar_place_key(place)), key) == 0;
  *line = same ? specpar_count(place, "line") : *line;
  json_decref(place);
  return same;
}

/* Its function may have moved since the profile was recorded. */
static uint64_t present_line(const struct loop_plan *plan, const json_t *place) {
  const char *key = adopt(specpar_place_key(place));
  uint64_t line = specpar_count(place, "line");
  EACH(access, plan->memory.accesses)
    if (is_at((*access)->instruction, key, &line))
      return line;
  EACH(block, plan->kernel.host->blocks)
    EACH_INSTRUCTION(instruction, *block)
      if (is_at(instruction, key, &line))
        return line;
  return line;
}

static const char *describe_end(const json_t *loop, const struct loop_plan *plan,
                                const json_t *place, const char *noun) {
  const char *file = specpar_text(place, "file");
  const unsigned long long line = present_line(plan, place);
  if (!line)
    return format("some %s", noun);
  return strcmp(file, specpar_text(loop, "file")) == 0
             ? format("the %s at line %llu", noun, line)
             : format("the %s at %s:%llu", noun, basename(file), line);
}

static const char *describe_dependence(const json_t *loop, const struct loop_plan *plan,
                                       const json_t *dependence) {
#define X(identifier, name, from, to) {from, to},
  static const char *const ENDS[][2] = {SPECPAR_DEPENDENCE_KINDS(X)};
#undef X
  const char *const *ends = ENDS[specpar_kind_of(dependence)];
  return format("%s depends on %s in %s of the iterations (%s, least distance %llu)",
                describe_end(loop, plan, json_object_get(dependence, "to"), ends[1]),
                describe_end(loop, plan, json_object_get(dependence, "from"), ends[0]),
                percent(specpar_share(specpar_count(dependence, "iterations"),
                                      specpar_count(loop, "tracked_iterations"))),
                specpar_text(dependence, "kind"),
                (unsigned long long)specpar_count(dependence, "least_distance"));
}

static void judge_plan(struct guidance *guidance, struct loop_plan *plan, json_t **worst) {
  json_t *left = json_array(), *fatal = json_array();
  sort_dependences(guidance->loop, plan, left, fatal);
  guidance->verdict = specpar_judge(guidance->loop, fatal, worst);
  if (guidance->verdict == SPECPAR_DEPENDENT) {
    plan->schemes = 0;
    plan->refusal = (struct refusal){REASON_PROFILE_SEQUENTIAL,
                                     describe_dependence(guidance->loop, plan, *worst)};
  } else if (specpar_judge(guidance->loop, left, worst) != SPECPAR_PARALLEL) {
    guidance->verdict = SPECPAR_CONFLICTS;
    if (ordered_scheme(plan) != ANY_SCHEME)
      plan->schemes &= ~(1U << SPECPAR_TRACE | 1U << SPECPAR_CHECK_ONLY);
  }
  json_decref(left);
  json_decref(fatal);
}

void guide(struct guidance *guidance, struct loop_plan *plan) {
  json_t *worst = NULL;
  if (!guidance->loop)
    return;
  guidance->verdict =
      specpar_judge(guidance->loop, json_object_get(guidance->loop, "dependences"), &worst);
  if (plan->schemes && guidance->verdict != SPECPAR_UNTRACKED)
    judge_plan(guidance, plan, &worst);
  const char *time = percent(specpar_count(guidance->loop, "share"));
  if (guidance->verdict == SPECPAR_PARALLEL)
    guidance->remark = format("; the profile marks it probably parallel, at %s of the time", time);
  else if (plan->refusal.reason == REASON_PROFILE_SEQUENTIAL)
    guidance->remark = "";
  else
    guidance->remark = format("; in the profile it takes %s of the time, and %s", time,
                              guidance->verdict == SPECPAR_UNTRACKED
                                  ? "too few of its iterations were tracked"
                                  : describe_dependence(guidance->loop, plan, worst));
}
