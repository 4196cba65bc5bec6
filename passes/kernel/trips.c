/* Works out, in the entry block, how many iterations the kernel has. */
#include "kernel/kernel.h"

/* Stands for the trip count of a loop that has none. A longer one enters the runtime again. */
static const uint64_t UNBOUNDED_TRIPS = (uint64_t)1 << 40;

static void assume(Value condition) {
  call(ir.builder, marker("specpar.assume"), VALUES(condition));
}

/* The latch goes on while `counter test limit`. */
struct latch_test {
  LLVMIntPredicate test;
  Value first, step, limit;
};

/* Indexed from LLVMIntEQ: the test with its operands swapped, and its negation. */
static const LLVMIntPredicate SWAPPED[] = {LLVMIntEQ,  LLVMIntNE,  LLVMIntULT, LLVMIntULE,
                                           LLVMIntUGT, LLVMIntUGE, LLVMIntSLT, LLVMIntSLE,
                                           LLVMIntSGT, LLVMIntSGE};
static const LLVMIntPredicate NEGATED[] = {LLVMIntNE,  LLVMIntEQ,  LLVMIntULE, LLVMIntULT,
                                           LLVMIntUGE, LLVMIntUGT, LLVMIntSLE, LLVMIntSLT,
                                           LLVMIntSGE, LLVMIntSGT};

static bool match_latch_test(const struct kernel *kernel, struct latch_test *found) {
  Value compare = LLVMGetCondition(terminator(kernel->latch)), end = terminator(kernel->entry);
  if (opcode(compare) != LLVMICmp)
    return false;
  Scev sides[] = {sp_scev_as_integer(kernel->function, operand(compare, 0)),
                  sp_scev_as_integer(kernel->function, operand(compare, 1))};
  if (!sides[0] || !sides[1] || LLVMGetIntTypeWidth(sp_scev_type(sides[0])) > 64)
    return false;
  const bool swapped = sp_scev_is_invariant(sides[0], kernel->loop);
  Scev counter = sides[swapped];
  if (sp_scev_kind(counter) != SCEV_RECURRENCE || sp_scev_loop(counter) != kernel->loop ||
      sp_scev_operand_count(counter) != 2)
    return false;
  Scev parts[] = {sp_scev_operand(counter, 0), sp_scev_operand(counter, 1), sides[!swapped]};
  Value values[3];
  for (int p = 0; p < 3; p++) {
    if (!sp_scev_is_invariant(parts[p], kernel->loop) || !sp_scev_can_expand(parts[p], end))
      return false;
    values[p] = sp_scev_expand(parts[p], end);
    values[p] = LLVMBuildFreeze(before(end), values[p], "");
  }
  *found = (struct latch_test){LLVMGetICmpPredicate(compare), values[0], values[1], values[2]};
  if (swapped)
    found->test = SWAPPED[found->test - LLVMIntEQ];
  if (successor(kernel->latch, 0) != kernel->header)
    found->test = NEGATED[found->test - LLVMIntEQ];
  return found->test != LLVMIntEQ;
}

/* SCEV gives up where the counter might step over its limit or wrap, as with a step that is not a
 * constant, or with `p != end` beside another exit. That it does not is checked on entry instead.
 */
static Value count_under_assumptions(const struct kernel *kernel) {
  struct latch_test latch;
  if (!match_latch_test(kernel, &latch))
    return NULL;
  Builder builder = before(terminator(kernel->entry));
  const LLVMIntPredicate test = latch.test;
  Type type = LLVMTypeOf(latch.step);
  Value zero = LLVMConstNull(type), one = LLVMConstInt(type, 1, false);
  Value falls = LLVMBuildICmp(builder, LLVMIntSLT, latch.step, zero, "");
  Value stride =
      LLVMBuildSelect(builder, falls, LLVMBuildNeg(builder, latch.step, ""), latch.step, "");
  Value gap = LLVMBuildSub(builder, latch.limit, latch.first, "");
  gap = LLVMBuildSelect(builder, falls, LLVMBuildNeg(builder, gap, ""), gap, "");
  assume(LLVMBuildIsNotNull(builder, stride, ""));
  stride = call(builder, intrinsic("llvm.umax", type), VALUES(stride, one));
  if (test == LLVMIntNE) {
    assume(LLVMBuildIsNull(builder, LLVMBuildURem(builder, gap, stride, ""), ""));
    return to_word(builder, LLVMBuildUDiv(builder, gap, stride, ""), false);
  }
  /* One step past the limit must fail the test, so the step points towards it and does not wrap. */
  assume(LLVMBuildICmp(builder, NEGATED[test - LLVMIntEQ],
                       LLVMBuildAdd(builder, latch.limit, latch.step, ""), latch.limit, ""));
  const bool counts_down =
      test == LLVMIntUGT || test == LLVMIntUGE || test == LLVMIntSGT || test == LLVMIntSGE;
  const bool strict =
      test == LLVMIntULT || test == LLVMIntUGT || test == LLVMIntSLT || test == LLVMIntSGT;
  assume(counts_down ? falls : LLVMBuildNot(builder, falls, ""));
  Value count = LLVMBuildAdd(
      builder,
      LLVMBuildUDiv(builder, strict ? LLVMBuildSub(builder, gap, one, "") : gap, stride, ""), one,
      "");
  Value starts = LLVMBuildICmp(builder, test, latch.first, latch.limit, "");
  return to_word(builder, LLVMBuildSelect(builder, starts, count, zero, ""), false);
}

/* The number of iterations that pass the block's test, or null. */
static Value passes_through(const struct kernel *kernel, Block block) {
  Value end = terminator(kernel->entry);
  Scev count = sp_exit_count(kernel->loop, block);
  if (!count || LLVMGetIntTypeWidth(sp_scev_type(count)) > 64 || !sp_scev_can_expand(count, end))
    return NULL;
  Value expanded = sp_scev_expand(count, end);
  expanded = to_word(before(end), expanded, false);
  return LLVMIsAConstant(expanded) ? expanded : LLVMBuildFreeze(ir.builder, expanded, "");
}

static Value least(const struct kernel *kernel, Value a, Value b) {
  Builder builder = before(terminator(kernel->entry));
  return a ? LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, a, b, ""), a, b, "") : b;
}

/* An exit or a bounds check whose turn can be computed only limits the trip count. */
static Value fold_counted_exits(struct kernel *kernel) {
  Block *folded = NULL;
  Value limit = NULL;
  EACH_BLOCK(block, kernel->function) {
    if (!is_conditional_branch(terminator(block)) || sp_loop_of(block) != kernel->loop ||
        is_leave(successor(block, 0)) == is_leave(successor(block, 1)))
      continue;
    Value count = passes_through(kernel, block);
    if (count) {
      limit = least(kernel, limit, count);
      arrput(folded, block);
    }
  }
  EACH(block, folded)
    jump_to(*block, successor(*block, is_leave(successor(*block, 0))));
  return limit;
}

/* The latch's own test is no longer the loop's: an iteration that fails it leaves instead. */
static void leave_at_latch(struct kernel *kernel) {
  Block test = kernel->latch;
  kernel->latch = sp_split_before(kernel->next);
  Block leave = new_leave_block(kernel->function);
  before(terminator(test));
  build_latch_test(kernel, kernel->latch, leave);
  erase(LLVMGetLastInstruction(test));
}

bool kernel_count_trips(struct kernel *kernel) {
  /* To SCEV the marker is a call that may not return, which would hide that the loop must end. */
  sp_move_before(kernel->next, terminator(kernel->exit));
  sp_forget(kernel->function);
  kernel->loop = sp_loop_of(kernel->header);
  Value back_edges = passes_through(kernel, kernel->latch);
  if (!back_edges)
    back_edges = count_under_assumptions(kernel);
  Value limit = fold_counted_exits(kernel);
  sp_move_before(kernel->next, terminator(kernel->latch));
  kernel->limited = limit;
  kernel->unbounded = !back_edges && !limit;
  if (kernel->unbounded && !kernel->options.may_be_unbounded)
    return reject(&kernel->refusal, REASON_NOT_COUNTED, NULL);
  if (!back_edges) {
    if (kernel->host->exit)
      leave_at_latch(kernel);
    kernel->trips = limit ? limit : word(UNBOUNDED_TRIPS);
    kernel->finishes = flag(false);
    return true;
  }
  /* A loop of 2^64 iterations gets 0, and so stays with the caller. */
  Value whole = LLVMBuildAdd(before(terminator(kernel->entry)), back_edges, word(1), "");
  kernel->trips = least(kernel, limit, whole);
  kernel->finishes = LLVMBuildICmp(ir.builder, LLVMIntULT, back_edges, kernel->trips, "");
  return true;
}
