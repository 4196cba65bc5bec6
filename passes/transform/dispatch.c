/* Puts the runtime in front of the program's loop.
 *
 *   preheader -> gate -> dispatch -> finished -> exit
 *       |         |       |   ^
 *       |         |       v   | when the countdown ends
 *       |         |     resume -> stepping loop -> exits
 *       v         v       v
 *            original loop -> exits
 *
 * The runtime may hand any number of iterations back, and the loop resumes with the carried values
 * in the context. An innermost loop steps in a copy, so that the original is vectorised and runs
 * exactly as before. Any other loop is its own stepping loop. One without a trip count has no gate,
 * but starts by stepping, so that a short call ends before it comes to the runtime. */
#include "support/hooks.h"
#include "transform/outline.h"

struct dispatch {
  const struct outlined *site;
  const struct host *host;
  Value context, answer;
  Value head_start; /* the first countdown of a loop without a trip count */
  Block first, block, resume;
  Value *phis;    /* of the loop's header */
  Value *entered; /* their values in `block` */
  Value *resumed; /* and in `resume` */
};

static Builder located_at_end(const struct dispatch *self, Block block) {
  LLVMSetCurrentDebugLocation2(at_end(block), self->host->location);
  return ir.builder;
}

static Value equals(Value value, uint64_t constant) {
  return LLVMBuildICmp(ir.builder, LLVMIntEQ, value, word(constant), "");
}

/* Adds an edge to the original loop that starts it as the preheader does. */
static void start_original(const struct dispatch *self, Value goes_on, Block from, Block onwards) {
  LLVMBuildCondBr(ir.builder, goes_on, onwards, self->host->header);
  if (from != self->host->preheader)
    EACH(phi, self->phis)
      add_incoming(*phi, incoming_from(*phi, self->host->preheader), from);
}

static bool has_head_start(const struct dispatch *self) {
  return self->site->is_unbounded && !self->site->is_forced;
}

/* Threads of the program may race on the credit; a lost update only moves one entry. */
static Value load_credit(const struct dispatch *self) {
  Value credit = load_field(ir.builder, ir.i64, self->site->site, 0);
  LLVMSetOrdering(credit, LLVMAtomicOrderingMonotonic);
  return credit;
}

static void add_gate(const struct dispatch *self) {
  const struct gate *gate = &self->site->gate;
  Block preheader = self->host->preheader;
  erase(terminator(preheader));
  Builder builder = located_at_end(self, preheader);
  if (self->site->is_forced || self->site->is_unbounded) {
    start_original(self, flag(true), preheader, self->first);
    return;
  }
  Value large = !gate->trips ? flag(true)
                : gate->is_estimated
                    ? LLVMBuildICmp(builder, LLVMIntUGE, gate->work, word(LEAST_WORK), "")
                    : LLVMBuildICmp(builder, LLVMIntUGE, gate->trips, word(2), "");
  Block charge = new_block(self->host->function, "specpar.gate");
  start_original(self, large, preheader, charge);
  located_at_end(self, charge);
  Value left = LLVMBuildSub(builder, load_credit(self), gate->work, "");
  LLVMSetOrdering(LLVMBuildStore(builder, left, self->site->site), LLVMAtomicOrderingMonotonic);
  LLVMSetAlignment(LLVMGetLastInstruction(charge), 8);
  start_original(self, LLVMBuildICmp(builder, LLVMIntSLT, left, word(0), ""), charge, self->first);
}

static const struct binding *binding_of(const struct binding *bindings, Value value) {
  EACH(binding, bindings)
    if (binding->value == value)
      return binding;
  return NULL;
}

static Value reload(const struct dispatch *self, Value like, const struct binding *binding) {
  return binding ? load_field(ir.builder, LLVMTypeOf(like), self->context, binding->offset) : like;
}

static bool is_computed_in(const struct host *host, Value value) {
  EACH(block, host->blocks)
    if (LLVMIsAInstruction(value) && block_of(value) == *block)
      return true;
  return false;
}

static void add_finish(const struct dispatch *self, Block finished) {
  const struct host *host = self->host;
  located_at_end(self, finished);
  if (!host->exit) {
    LLVMBuildUnreachable(ir.builder);
    return;
  }
  EACH_PHI(phi, host->exit) {
    Value value = incoming_from(phi, host->latch);
    const struct binding *binding = binding_of(self->site->results, value);
    EACH(carried, self->site->carried)
      if (incoming_from(carried->value, host->latch) == value)
        binding = carried;
    /* Such a phi was added for a later loop's estimate, which may then be off. */
    if (!binding && is_computed_in(host, value))
      value = LLVMConstNull(LLVMTypeOf(value));
    add_incoming(phi, reload(self, value, binding), finished);
  }
  LLVMBuildBr(ir.builder, host->exit);
}

/* A phi with no binding was added for an inner loop's estimate, which may then be off. */
static void add_call(struct dispatch *self) {
  const struct outlined *site = self->site;
  Builder builder = located_at_end(self, self->first);
  store_field(builder, site->gate.work, self->context, offsetof(struct specpar_call, work));
  store_field(builder, site->gate.unit, self->context, offsetof(struct specpar_call, unit));
  store_field(builder, word(0), self->context, offsetof(struct specpar_call, entries));
  EACH(input, site->inputs)
    store_field(builder, input->value, self->context, input->offset);
  if (has_head_start(self))
    self->head_start = LLVMBuildAdd(builder, load_credit(self), word(1), "");
  LLVMBuildBr(builder, has_head_start(self) ? self->host->header : self->block);

  located_at_end(self, self->block);
  EACH(phi, self->phis) {
    Value entered = self->entered[phi - self->phis] = LLVMBuildPhi(builder, LLVMTypeOf(*phi), "");
    add_incoming(has_head_start(self) ? *phi : entered, incoming_from(*phi, self->host->preheader),
                 self->first);
  }
  for (ptrdiff_t p = 0; p < arrlen(self->phis); p++)
    if (binding_of(site->carried, self->phis[p]))
      store_field(builder, self->entered[p], self->context,
                  binding_of(site->carried, self->phis[p])->offset);
  self->answer = call_hook(builder, NAME_OF(SPECPAR_ENTER), VALUES(site->site, self->context));
  Block finished = new_block(self->host->function, "specpar.finished");
  LLVMBuildCondBr(builder, equals(self->answer, SPECPAR_FINISHED), finished, self->resume);
  add_finish(self, finished);

  located_at_end(self, self->resume);
  for (ptrdiff_t p = 0; p < arrlen(self->phis); p++)
    self->resumed[p] = reload(self, self->entered[p], binding_of(site->carried, self->phis[p]));
}

/* The copy is entered from `resume` alone, and leaves by the same exits. */
static Map copy_loop(const struct dispatch *self) {
  const struct host *host = self->host;
  Map map = NULL;
  copy_blocks(host->blocks, host->function, &map);
  retarget(map_get(map, host->header), host->preheader, self->resume);
  for (ptrdiff_t p = 0; p < arrlen(self->phis); p++)
    set_incoming(mapped(map, self->phis[p]), self->resume, self->resumed[p]);
  EACH(block, host->blocks)
    EACH_SUCCESSOR(index, *block)
      if (!map_get(map, successor(*block, index)))
        EACH_PHI(phi, successor(*block, index))
          add_incoming(phi, mapped(map, incoming_from(phi, *block)), map_get(map, *block));
  /* The runtime never hands out the last iteration as a step, so the countdown is the only exit
   * and the copy vectorises like the original, which it has to if it is to be timed. */
  if (self->site->is_plain)
    jump_to(map_get(map, host->latch), map_get(map, host->header));
  return map;
}

static void add_countdown(const struct dispatch *self, Map map) {
  Block header = (Block)mapped(map, (Value)self->host->header);
  Block latch = (Block)mapped(map, (Value)self->host->latch);
  Block tick = split_edge(latch, header);
  LLVMSetValueName2(LLVMBasicBlockAsValue(tick), "specpar.tick", strlen("specpar.tick"));
  erase(terminator(tick));
  for (ptrdiff_t p = 0; p < arrlen(self->phis); p++)
    add_incoming(self->entered[p], incoming_from(mapped(map, self->phis[p]), tick), tick);

  Value budget = LLVMBuildPhi(before(LLVMGetFirstInstruction(header)), ir.i64, "specpar.budget");
  located_at_end(self, tick);
  /* The vectoriser widens an inner loop's alias check by the count of the outer loop's latch, and
   * overlooks that it can wrap. So a countdown that may be endless must be one it cannot count. */
  Value step = word(1);
  if (!map) {
    Value counts = LLVMBuildICmp(ir.builder, LLVMIntNE, budget, word(SPECPAR_TO_THE_END), "");
    step = LLVMBuildZExt(ir.builder, counts, ir.i64, "");
  }
  Value left = LLVMBuildSub(ir.builder, budget, step, "");
  Value branch = LLVMBuildCondBr(ir.builder, equals(left, 0), self->block, header);
  unsigned loop = metadata_kind("llvm.loop");
  LLVMSetMetadata(branch, loop, LLVMGetMetadata(terminator(latch), loop));
  LLVMSetMetadata(terminator(latch), loop, NULL);
  EACH_USER(edge, LLVMBasicBlockAsValue(header)) {
    Block from = block_of(edge);
    add_incoming(budget,
                 from == tick           ? left
                 : from == self->resume ? self->answer
                 : from == self->first  ? self->head_start
                                        : word(SPECPAR_TO_THE_END),
                 from);
  }
}

static void install(const struct outlined *site, Value context) {
  const struct host *host = &site->host;
  struct dispatch self = {site,
                          host,
                          context,
                          .first = new_block(host->function, "specpar.first"),
                          .block = new_block(host->function, "specpar.dispatch"),
                          .resume = new_block(host->function, "specpar.resume")};
  EACH_PHI(phi, host->header)
    arrput(self.phis, phi);
  self.entered = arena_allocate(arrlenu(self.phis) * sizeof(Value));
  self.resumed = arena_allocate(arrlenu(self.phis) * sizeof(Value));
  add_call(&self);
  Map map = site->is_innermost ? copy_loop(&self) : NULL;
  Builder builder = located_at_end(&self, self.resume);
  if (map)
    LLVMBuildCondBr(builder, equals(self.answer, SPECPAR_TO_THE_END), host->header,
                    map_get(map, host->header));
  else
    LLVMBuildBr(builder, host->header);
  for (ptrdiff_t p = 0; p < arrlen(self.phis); p++)
    add_incoming(self.phis[p], self.resumed[p], self.resume);
  add_gate(&self);
  add_countdown(&self, map);
}

/* Sites at the same depth are never running at the same time, so they share a context. */
static Value new_context(const struct outlined *sites, size_t count, unsigned depth) {
  uint64_t size = 0;
  for (size_t s = 0; s < count; s++)
    if (sites[s].depth == depth)
      size = MAX(size, sites[s].context_size);
  Block entry = LLVMGetEntryBasicBlock(sites->host.function);
  LLVMSetCurrentDebugLocation2(before(LLVMGetFirstInstruction(entry)), NULL);
  return LLVMBuildAlloca(ir.builder, LLVMArrayType2(ir.i64, size / 8), "specpar.context");
}

void install_dispatch(const struct outlined *sites, size_t count) {
  static const char *const NO_LONGER_TRUE[] = {"memory", "nosync", "nofree", "speculatable"};
  Value *contexts = arena_allocate(count * sizeof *contexts);
  sp_forget(sites->host.function);
  for (size_t s = 0; s < count; s++) {
    if (!contexts[sites[s].depth])
      contexts[sites[s].depth] = new_context(sites, count, sites[s].depth);
    install(&sites[s], contexts[sites[s].depth]);
  }
  for (size_t a = 0; a < sizeof NO_LONGER_TRUE / sizeof *NO_LONGER_TRUE; a++)
    remove_attribute(sites->host.function, NO_LONGER_TRUE[a]);
}
