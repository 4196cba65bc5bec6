/* Outer loops are tried first. An inner loop gets a site of its own as well unless the loops around
 * it are sure to keep the team busy, because it runs whenever they fall back to their own code. */
#include "select.h"

#include "analysis/cost.h"
#include "profile/guidance.h"
#include "support/hints.h"
#include "support/hooks.h"

#include <stdio.h>

enum {
  MOST_NESTED_SITES = 3,
  ENOUGH_TRIPS = 16, /* for an outer loop to occupy the team alone */
  MANY_ACCESSES = 100,
  MOST_DEPTH = 12, /* of loops inside a candidate; each level is copied once more */
  MOST_BLOCKS = 3000,
};

struct selection {
  Value function;
  struct options options;
  bool print;
  Block *order;
  struct outlined *sites;
};

static void report(const struct selection *self, sp_loop *loop, enum sp_remark kind,
                   const char *name, const char *message) {
  LLVMMetadataRef location = sp_loop_location(loop);
  if (!self->print)
    sp_remark(kind, name, location, sp_loop_header(loop), message);
  else if (kind == SP_REMARK_ANALYSIS)
    fprintf(stderr, "  %s\n", message);
  else
    fprintf(stderr, "%s, line %u: %s\n", name_of(self->function),
            location ? LLVMDILocationGetLine(location) : 0, message);
}

static void report_refusal(const struct selection *self, sp_loop *loop,
                           const struct refusal *refusal, const struct guidance *guidance) {
  report(self, loop, SP_REMARK_MISSED, refusal_name(refusal),
         format("loop not parallelised: %s%s", refusal_text(refusal), guidance->remark));
}

static enum reason size_obstacle(const struct selection *self, const struct host *host) {
  return self->options.scheme == ANY_SCHEME && is_too_small(host) ? REASON_TOO_SMALL : REASON_NONE;
}

static enum reason describe_host(const struct selection *self, sp_loop *loop,
                                 const struct guidance *guidance, struct host *host) {
  *host = (struct host){self->function,
                        loop,
                        NULL,
                        sp_loop_preheader(loop),
                        sp_loop_header(loop),
                        sp_loop_latch(loop),
                        .location = sp_loop_location(loop),
                        .is_tried = has_hint(self->function, HINT_TRY) || is_promising(guidance)};
  if (!sp_loop_is_closed(loop) || opcode(terminator(host->latch)) != LLVMBr ||
      opcode(terminator(host->preheader)) != LLVMBr)
    return REASON_ODD_CONTROL_FLOW;
  EACH(block, self->order) {
    unsigned depth = 0;
    if (!sp_loop_contains(loop, *block))
      continue;
    arrput(host->blocks, *block);
    for (sp_loop *inner = sp_loop_of(*block); inner != loop; inner = sp_loop_parent(inner))
      depth++;
    if (depth > MOST_DEPTH || arrlen(host->blocks) > MOST_BLOCKS)
      return REASON_TOO_LARGE;
  }
  Scev bound = useful_bound(loop);
  if (bound && sp_scev_kind(bound) == SCEV_CONSTANT &&
      LLVMGetIntTypeWidth(sp_scev_type(bound)) <= 64)
    host->most_trips = LLVMConstIntGetZExtValue(sp_scev_value(bound)) + 1;
  EACH_SUCCESSOR(index, host->latch) {
    Block target = successor(host->latch, index);
    if (!sp_loop_contains(loop, target))
      host->exit = target;
    else if (target != host->header)
      return REASON_ODD_CONTROL_FLOW;
  }
  return size_obstacle(self, host);
}

/* A large body is not copied again for an inner loop unless its own guard is likely to fail. */
static bool keeps_team_busy(const struct loop_plan *plan) {
  const uint64_t trips = plan->kernel.host->most_trips;
  if (has_scheme(plan, SPECPAR_STATIC) && trips >= ENOUGH_TRIPS)
    return true;
  return (has_scheme(plan, SPECPAR_STATIC) || plan->is_uniform) &&
         (!trips || trips >= ENOUGH_TRIPS) && arrlen(plan->memory.accesses) > MANY_ACCESSES;
}

static struct binding *copy_bindings(const struct binding *bindings) {
  struct binding *copy = NULL;
  EACH(binding, bindings)
    arrput(copy, *binding);
  return copy;
}

/* Only a plan tells whether a loop is probably parallel, and so gets the benefit of the doubt. */
static struct loop_plan *plan_with_guidance(const struct selection *self, struct host *host,
                                            struct guidance *guidance) {
  struct loop_plan *plan = plan_loop(host, self->options.scheme);
  guide(guidance, plan);
  if (!plan->schemes || guidance->verdict != SPECPAR_CONFLICTS || !is_promising(guidance) ||
      has_hint(self->function, HINT_TRY))
    return plan;
  kernel_discard(&plan->kernel);
  host->is_tried = false;
  plan = plan_loop(host, self->options.scheme);
  if (size_obstacle(self, host))
    plan->schemes = reject(&plan->refusal, REASON_TOO_SMALL, NULL);
  guide(guidance, plan);
  return plan;
}

/* Returns how many of the nest's sites the loop uses up. */
static unsigned consider(struct selection *self, struct host *host, struct guidance *guidance,
                         unsigned depth) {
  struct arena scratch;
  struct outlined site = {0};
  unsigned used = 0;
  arena_open(&scratch);
  struct loop_plan *plan = plan_with_guidance(self, host, guidance);
  if (plan->schemes) {
    report(self, host->loop, SP_REMARK_PASSED, "Parallelized",
           format("%s%s", plan_summary(plan), guidance->remark));
    const char **details = plan_details(plan);
    EACH(line, details)
      report(self, host->loop, SP_REMARK_ANALYSIS, "Plan", *line);
    used = keeps_team_busy(plan) ? MOST_NESTED_SITES : 1;
    if (!self->print)
      site = outline(plan);
  } else {
    report_refusal(self, host->loop, &plan->refusal, guidance);
  }
  kernel_discard(&plan->kernel);
  arena_leave(&scratch);
  if (site.site) {
    site.depth = depth;
    site.carried = copy_bindings(site.carried);
    site.inputs = copy_bindings(site.inputs);
    site.results = copy_bindings(site.results);
    arrput(self->sites, site);
  }
  arena_free(&scratch);
  return used;
}

enum reason function_obstacle(Value function) {
  static const char *const SANITIZERS[] = {"sanitize_address", "sanitize_hwaddress",
                                           "sanitize_memory", "sanitize_thread", "sanitize_type"};
  for (size_t s = 0; s < sizeof SANITIZERS / sizeof *SANITIZERS; s++)
    if (has_attribute(function, SANITIZERS[s]))
      return REASON_INSTRUMENTED;
  if (has_attribute(function, "optnone"))
    return REASON_NOT_OPTIMISED;
  if (has_attribute(function, "presplitcoroutine"))
    return REASON_ODD_CONTROL_FLOW;
  return hooks_fit_target() ? REASON_NONE : REASON_OTHER_TARGET;
}

static enum reason obstacle_to_all_loops(const struct selection *self) {
  const enum reason obstacle = function_obstacle(self->function);
  return obstacle                                    ? obstacle
         : self->options.generates_profile           ? REASON_PROFILING
         : has_hint(self->function, HINT_SEQUENTIAL) ? REASON_KEPT_OUT
                                                     : REASON_NONE;
}

static bool has_loop(const struct selection *self) {
  EACH(block, self->order)
    if (sp_loop_of(*block))
      return true;
  return false;
}

struct outlined *select_loops(Value function, struct options options, bool print) {
  struct selection self = {function, options, print, .order = reverse_post_order(function)};
  if (!has_loop(&self))
    return NULL;
  const enum reason obstacle = obstacle_to_all_loops(&self);
  if (!obstacle) {
    sp_remove_unreachable_blocks(function);
    sp_run_passes(function, "loop-simplify,lcssa");
    self.order = reverse_post_order(function);
  }
  Map used = NULL; /* by each loop and those around it; outer headers come first */
  EACH(block, self.order) {
    sp_loop *loop = sp_loop_of(*block);
    if (!loop || sp_loop_header(loop) != *block)
      continue;
    uintptr_t depth = (uintptr_t)map_get(used, sp_loop_parent(loop));
    struct host host = {0};
    struct guidance guidance = open_guidance(options.scheme == ANY_SCHEME ? loop : NULL);
    struct refusal refusal = {obstacle, ""};
    if (!obstacle && !is_cold(&guidance, &refusal))
      refusal.reason = depth >= MOST_NESTED_SITES ? REASON_INSIDE_PARALLEL
                                                  : describe_host(&self, loop, &guidance, &host);
    if (refusal.reason)
      report_refusal(&self, loop, &refusal, &guidance);
    else
      depth += consider(&self, &host, &guidance, depth);
    close_guidance(&guidance);
    map_put(&used, loop, (void *)depth);
  }
  return self.sites;
}
