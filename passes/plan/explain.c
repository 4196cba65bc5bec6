/* Describes a plan for remarks and for print<spec-par>. */
#include "plan/plan.h"

const char *plan_summary(const struct loop_plan *plan) {
#define X(identifier, name, summary) summary,
  static const char *const SUMMARIES[] = {SPECPAR_SCHEMES(X)};
#undef X
  const char *text = NULL;
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT; scheme++) {
    /* `trace` and `check-only` come as a pair, and only the one that was asked for is named. */
    if (!has_scheme(plan, scheme) ||
        (plan->forced == ANY_SCHEME ? scheme == SPECPAR_CHECK_ONLY : scheme != plan->forced))
      continue;
    text = text ? format("%s, else '%s'", text, specpar_scheme_name(scheme))
                : format("loop parallelised with scheme '%s' (%s)", specpar_scheme_name(scheme),
                         SUMMARIES[scheme]);
  }
  return text;
}

static const char *describe_carried(const struct loop_plan *plan, const struct carried *carried) {
  static const char *const KINDS[] = {[CARRIED_UNREAD] = "last value",
                                      [CARRIED_INDUCTION] = "induction",
                                      [CARRIED_REDUCTION] = "reduction",
                                      [CARRIED_DEFERRED] = "logged, and replayed in order",
                                      [CARRIED_RECURRENCE] = "recurrence, computed ahead"};
  return format("value from %s: %s",
                describe(next_value(&plan->kernel, carried - plan->carried.all)),
                KINDS[carried->kind]);
}

static const char *guard_of(const struct loop_plan *plan, const struct access *access) {
  static const char *const TREATMENTS[] = {[TREAT_RECORD] = "traced in place",
                                           [TREAT_WATCH] = "watched",
                                           [TREAT_BUFFER] = "buffered",
                                           [TREAT_SHADOW] = "buffered in a copy",
                                           [TREAT_EXCLUDE] = "logged, and replayed in order"};
  if (access->is_deferred)
    return TREATMENTS[TREAT_EXCLUDE];
  if (is_private_access(access) && !specpar_scheme_is_ordered(__builtin_ctz(plan->schemes)))
    return "private";
  if (!access->object->aliases)
    return "read-only";
  if (plan->schemes & (1 << SPECPAR_STATIC))
    return "proven independent";
  if (has_scheme(plan, SPECPAR_RANGES) || has_scheme(plan, SPECPAR_WAVEFRONT))
    return "range-checked";
  if (has_scheme(plan, SPECPAR_INSPECT))
    return access->inspected == TREAT_PLAIN ? "range-checked" : "inspected";
  const enum treatment treatment =
      has_scheme(plan, SPECPAR_TRACE) ? access->traced : access->journalled;
  return treatment == TREAT_PLAIN ? "range-checked" : TREATMENTS[treatment];
}

static const char *describe_object(const struct loop_plan *plan, const struct object *object) {
  const struct access *example = object->accesses[0];
  EACH(access, object->accesses)
    if ((*access)->writes && !example->writes)
      example = *access;
  Value root = object->roots[0];
  return format("memory of %s%s: %s%s", describe(example->instruction),
                LLVMIsAGlobalValue(root) ? format(" ('%s')", adopt(sp_demangle(name_of(root))))
                                         : "",
                example->is_steady ? "loaded once, " : "", guard_of(plan, example));
}

const char **plan_details(const struct loop_plan *plan) {
  const char **lines = NULL;
  EACH(carried, plan->carried.all)
    arrput(lines, describe_carried(plan, carried));
  EACH(object, plan->memory.objects)
    arrput(lines, describe_object(plan, *object));
  if (plan->unresolved)
    arrput(lines, format("the addresses of %s are not known on entry", describe(plan->unresolved)));
  if (plan->kernel.is_cut)
    arrput(lines, "an iteration that changes a variable that all of them test runs in order");
  if (plan->kernel.cold.reason)
    arrput(lines, format("an iteration that reaches %s runs in order", plan->kernel.cold.culprit));
  else if (plan->kernel.leaves)
    arrput(lines, "an iteration that leaves the loop runs in order");
  return lines;
}
