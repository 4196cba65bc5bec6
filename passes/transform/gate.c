/* Estimates a call's work in the host, from the trip counts that are known before the loop. */
#include "analysis/cost.h"
#include "kernel/effects.h"
#include "transform/outline.h"

struct estimate {
  const struct host *host;
  Value position;
  bool constants_only; /* Any other trip count makes the estimate a guess. */
  bool is_guess;
  Value outer_trips;
};

static Value trips_of(const struct estimate *estimate, sp_loop *loop) {
  Scev count = useful_bound(loop);
  if (!count || !sp_scev_is_invariant(count, estimate->host->loop) ||
      LLVMGetIntTypeWidth(sp_scev_type(count)) > 64 ||
      (estimate->constants_only && sp_scev_kind(count) != SCEV_CONSTANT) ||
      !sp_scev_can_expand(count, estimate->position))
    return NULL;
  Value value = sp_scev_expand(count, estimate->position);
  Builder builder = before(estimate->position);
  /* An inner loop that is never entered may have any count, or poison. */
  if (!LLVMIsAConstant(value))
    value = LLVMBuildFreeze(builder, value, "");
  return LLVMBuildAdd(builder, to_word(builder, value, false), word(1), "");
}

/* A triangular loop is about as long as the loop around it. */
static Value guess_trips(struct estimate *estimate, sp_loop *loop) {
  Scev count = sp_exit_count(loop, NULL);
  estimate->is_guess = true;
  return count && sp_scev_kind(count) == SCEV_RECURRENCE && estimate->outer_trips
             ? estimate->outer_trips
             : word(GUESSED_TRIPS);
}

static Value iteration_work(struct estimate *estimate, sp_loop *loop) {
  uint64_t own = 0;
  Value total = word(0);
  EACH(block, estimate->host->blocks) {
    sp_loop *inner = sp_loop_of(*block);
    if (inner == loop) {
      EACH_INSTRUCTION(instruction, *block) {
        own += instruction_cost(instruction);
        estimate->is_guess |=
            has_known_body(callee_of(instruction)) ||
            (LLVMIsAMemIntrinsic(instruction) && !LLVMIsAConstant(operand(instruction, 2)));
      }
    } else if (sp_loop_parent(inner) == loop && sp_loop_header(inner) == *block) {
      Value trips = trips_of(estimate, inner), work = iteration_work(estimate, inner);
      work = LLVMBuildMul(before(estimate->position), work,
                          trips ? trips : guess_trips(estimate, inner), "");
      total = LLVMBuildAdd(ir.builder, total, work, "");
    }
  }
  return LLVMBuildAdd(before(estimate->position), total, word(own), "");
}

static struct gate estimate_work(const struct host *host, bool constants_only) {
  struct estimate estimate = {host, terminator(host->preheader), .constants_only = constants_only};
  struct gate gate = {.trips = trips_of(&estimate, host->loop)};
  estimate.outer_trips = gate.trips;
  gate.unit = iteration_work(&estimate, host->loop);
  gate.work = gate.trips ? LLVMBuildMul(ir.builder, gate.unit, gate.trips, "") : gate.unit;
  gate.is_estimated = !estimate.is_guess && !host->is_tried;
  return gate;
}

bool is_too_small(const struct host *host) {
  struct gate gate = estimate_work(host, true);
  return gate.trips && gate.is_estimated && LLVMConstIntGetZExtValue(gate.work) < LEAST_WORK;
}

struct gate build_gate(const struct host *host) { return estimate_work(host, false); }
