/* A kernel is a scratch copy of one loop, in a function of its own, brought into the form that
 * analysis and code generation want. The program's loop is not touched.
 *
 * While it is open, the kernel is a single iteration, so LLVM's passes can tidy it without changing
 * what iterations hand to each other. Its parameters are the carried values, then the inputs. It
 * ends in one call of `specpar.next(latch condition, next values..., results...)`, and every path
 * that must run in order ends in `specpar.leave()`. Closed, it is
 *
 *   entry    locals, and all that is invariant: volatile loads stand for loads that were moved
 *            here, and `specpar.assume(condition)` for what must hold on entry
 *   header   the iteration counter and the carried values
 *   ...      the iteration
 *   latch    `specpar.next`, and a branch on the counter alone
 */
#ifndef SPECPAR_KERNEL_KERNEL_H
#define SPECPAR_KERNEL_KERNEL_H

#include "support/reason.h"

/* The program's loop. */
struct host {
  Value function;
  sp_loop *loop;
  Block *blocks; /* in reverse post-order */
  Block preheader, header, latch;
  Block exit;          /* the latch's other successor, if that is outside the loop */
  uint64_t most_trips; /* if that is a constant, else 0 */
  LLVMMetadataRef location;
  bool is_tried; /* A hint or a profile overrules the estimates of its profit. */
};

/* What the plan asks for. All but the last take a second attempt, once the first has shown a need.
 */
struct kernel_options {
  bool speculates_calls; /* Allocation and output are kept, for a speculative body, not cut off. */
  bool cuts_updates;     /* of shared variables, where they look rare */
  Map pinned;            /* the host's phis whose updates are cut off */
  bool carries_cells;
  bool may_be_unbounded;
};

struct kernel {
  const struct host *host;
  struct kernel_options options;
  Value function;
  Value *origins; /* each parameter's value in the host; a phi for a carried one */
  unsigned carried_count;
  Value *results; /* host values, other than next values, that are used after `host->exit` */
  Value next;
  Map settled; /* parameters that never change, being assumed to equal a hoisted load or never
                  assigned */
  Value *helpers, *helper_origins;
  bool helpers_leave;
  bool could_speculate; /* it has calls that only a speculative body can make */
  bool is_cut;          /* an update was cut off */
  struct refusal refusal;
  struct refusal cold; /* the first instruction that was cut off, if any */
  bool changed;        /* since LLVM's passes last tidied it */
  bool risky;          /* the entry block may fault where the loop would not */

  /* Once closed. */
  sp_loop *loop;
  Block entry, header, latch, exit;
  Value counter, *phis; /* those of the carried parameters, then those of the cells */
  Value *cells; /* the entry block's load of each variable in memory that is carried in a phi */
  Value trips, finishes, test;
  bool leaves;
  bool limited;   /* an exit was folded into the trip count */
  bool unbounded; /* only leaving ends it */
};

static inline Value next_value(const struct kernel *kernel, size_t index) {
  return operand(kernel->next, 1 + index);
}

static inline bool is_leave(Block block) {
  return calls(LLVMGetFirstInstruction(block), "specpar.leave");
}

/* Runs all of the stages below. False leaves the reason in `kernel->refusal`. */
bool kernel_build(struct kernel *kernel, const struct host *host, struct kernel_options options);
void kernel_discard(struct kernel *kernel);
/* The kernel's function, then its helpers. */
Value *kernel_functions(const struct kernel *kernel);
/* Whether the value is a parameter that changes from one iteration to the next. */
bool is_carried(const struct kernel *kernel, Value value);
/* Whether the value steers a choice between keeping and replacing it, as a best result so far does.
 */
bool is_bound(Value carried, Value next);

/* The stages, and what they share. */
bool kernel_extract(struct kernel *kernel);
bool kernel_inline_calls(struct kernel *kernel, Value function);
void kernel_use_library(struct kernel *kernel, Value function);
bool promote_indirect_calls(Value function);
bool kernel_make_helpers(struct kernel *kernel);
void isolate_helper_calls(Value function);
void kernel_tidy(Value function);
bool kernel_cut_cold_paths(struct kernel *kernel);
void kernel_hoist(struct kernel *kernel);
void kernel_cut_updates(struct kernel *kernel);
void kernel_carry_cells(struct kernel *kernel);
void kernel_touch_cells(struct kernel *kernel);
bool kernel_close(struct kernel *kernel);
void kernel_expose_strides(struct kernel *kernel);
bool kernel_count_trips(struct kernel *kernel);
/* Branches as the host's latch does, where the builder stands. */
Value build_latch_test(const struct kernel *kernel, Block onwards, Block out);

/* Bytes at an address that is the same in every iteration. Any others have no base. */
struct place {
  Value base;
  int64_t offset;
  uint64_t size;
};

/* Of the instruction's operand at that position, which may be -1. */
struct place place_of(const struct kernel *kernel, Value instruction, int position);
bool places_overlap(struct place first, struct place second);
bool is_always_stored(const struct kernel *kernel, struct place place);

Value marker(const char *name);
Block new_leave_block(Value function);
/* Makes the iteration leave instead of reaching the instruction. */
void leave_before(Value instruction);
/* Sends every path that cannot finish the iteration straight to a leave block. */
bool kernel_prune(struct kernel *kernel);
/* A path to such a block is a promise that it is not taken. */
bool leads_nowhere(Block block);
/* The function that an instruction calls, or those that it probably may. */
Value *likely_targets(Value instruction);
bool is_unaliased_input(Value value);
bool is_reducible(Value function);
bool is_recursive(Value function);
bool reject_obstacle(struct refusal *refusal, Value instruction);
/* Whether each iteration has a fresh, dead copy of this alloca of the host. */
bool is_iteration_local(const struct host *host, Value alloca);

#endif
