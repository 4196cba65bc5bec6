/* Emits a loop's `struct specpar_site`, with the functions and tables that it points to. */
#include "analysis/cost.h"
#include "kernel/effects.h"
#include "transform/outline.h"

enum { SITE_WORDS = sizeof(struct specpar_site) / sizeof(uint64_t) };
#define FIELD(name) (offsetof(struct specpar_site, name) / sizeof(uint64_t))

static Value new_global(Value initialiser, const char *name, bool is_constant) {
  Value global = LLVMAddGlobal(ir.module, LLVMTypeOf(initialiser), name);
  LLVMSetInitializer(global, initialiser);
  LLVMSetLinkage(global, LLVMInternalLinkage);
  LLVMSetGlobalConstant(global, is_constant);
  LLVMSetUnnamedAddress(global, is_constant ? LLVMGlobalUnnamedAddr : LLVMNoUnnamedAddr);
  LLVMSetAlignment(global, 8);
  return global;
}

/* The plugin and the program run on the same architecture, so a table is emitted as it stands. */
static Value table(const void *bytes, size_t size) {
  return size ? new_global(LLVMConstStringInContext2(ir.context, bytes, size, true),
                           "specpar.table", true)
              : word(0);
}

static Value text(char *owned) {
  const char *string = adopt(owned);
  return table(string, strlen(string) + 1);
}

struct compaction {
  struct loop_plan *plan;
  struct layout *layout;
  struct specpar_node *nodes;
  Node *numbers;
};

static uint64_t input_slot(struct compaction *self, Scev input) {
  Value end = terminator(self->plan->kernel.entry), value = sp_scev_expand(input, end);
  /* An input of an access that is never made may be poison. */
  value = LLVMBuildFreeze(before(end), value, "");
  return layout_derive(self->layout, to_word(ir.builder, value, true));
}

/* Copies the nodes that the pairs need, and gives each input a slot. */
static Node keep_node(struct compaction *self, Node old) {
  if (!old || self->numbers[old])
    return self->numbers[old];
  struct specpar_node node = self->plan->expressions.nodes[old];
  node.a = keep_node(self, node.a);
  node.b = keep_node(self, node.b);
  node.c = keep_node(self, node.c);
  if (node.op == SPECPAR_OP_INPUT)
    node.value = (int64_t)input_slot(self, self->plan->expressions.inputs[node.value]);
  self->numbers[old] = arrlen(self->nodes);
  arrput(self->nodes, node);
  return self->numbers[old];
}

static void emit_footprints(struct loop_plan *plan, struct layout *layout, Value *fields) {
  struct compaction self = {plan, layout, NULL,
                            arena_allocate(arrlenu(plan->expressions.nodes) * sizeof(Node))};
  if (!plan->pairs && !plan->bounds && !has_scheme(plan, SPECPAR_WAVEFRONT))
    return;
  arrput(self.nodes, plan->expressions.nodes[0]);
  EACH(pair, plan->pairs) {
    pair->first = keep_node(&self, pair->first);
    pair->second = keep_node(&self, pair->second);
  }
  if (has_scheme(plan, SPECPAR_WAVEFRONT)) {
    fields[FIELD(wavefront_loop)] = word(loop_number(&plan->expressions, plan->wavefront));
    fields[FIELD(wavefront_last)] = word(keep_node(&self, plan->wavefront_last));
  }
  EACH(bound, plan->bounds)
    bound->node = keep_node(&self, bound->node);
  fields[FIELD(bounds)] = table(plan->bounds, arrlenu(plan->bounds) * sizeof *plan->bounds);
  fields[FIELD(bound_count)] = word(arrlenu(plan->bounds));
  fields[FIELD(shadow_count)] = word(arrlenu(plan->shadow_roots));
  fields[FIELD(nodes)] = table(self.nodes, arrlenu(self.nodes) * sizeof *self.nodes);
  fields[FIELD(node_count)] = word(arrlenu(self.nodes));
  fields[FIELD(pairs)] = table(plan->pairs, arrlenu(plan->pairs) * sizeof *plan->pairs);
  fields[FIELD(pair_count)] = word(arrlenu(plan->pairs));
}

static void emit_journal(const struct loop_plan *plan, const struct layout *layout, Value *fields) {
  uint64_t steady = 0, deferred = 0;
  EACH(watch, plan->watches) {
    steady |= (uint64_t)(*watch)->is_steady << (*watch)->watch;
    deferred |= (uint64_t)(*watch)->is_deferred << (*watch)->watch;
  }
  fields[FIELD(journalled_body)] = build_journalled_body(plan, layout);
  fields[FIELD(watch_count)] = word(arrlenu(plan->watches));
  fields[FIELD(steady_watches)] = word(steady);
  fields[FIELD(deferred_watches)] = word(deferred);
}

static void emit_bodies(const struct loop_plan *plan, struct layout *layout, Value *fields) {
  const bool is_direct = has_scheme(plan, SPECPAR_STATIC) || has_scheme(plan, SPECPAR_RANGES) ||
                         has_scheme(plan, SPECPAR_INSPECT);
  const bool is_ordered = ordered_scheme(plan) != ANY_SCHEME;
  if (plan->deferral.segments && (is_direct || is_ordered))
    fields[FIELD(replay)] = build_replay(plan, layout, &plan->deferral);
  if (is_ordered)
    emit_journal(plan, layout, fields);
  if (is_direct) {
    fields[FIELD(body)] = build_direct_body(plan, layout, false);
    /* The vectoriser makes its own checks, which is all that an innermost loop would gain. */
    if (plan->has_apart_pair && !sp_loop_is_innermost(plan->kernel.loop))
      fields[FIELD(body_apart)] = build_direct_body(plan, layout, true);
  }
  if (has_scheme(plan, SPECPAR_INSPECT)) {
    struct specpar_slot *key = NULL;
    fields[FIELD(inspector)] = build_inspector(plan, layout, &key);
    fields[FIELD(key)] = table(key, arrlenu(key) * sizeof *key);
    fields[FIELD(key_count)] = word(arrlenu(key));
  }
  if (has_scheme(plan, SPECPAR_WAVEFRONT))
    fields[FIELD(wavefront_body)] = build_wavefront_body(plan, layout);
  if (has_scheme(plan, SPECPAR_TRACE) && plan->traced_deferral.segments)
    fields[FIELD(traced_replay)] = build_replay(plan, layout, &plan->traced_deferral);
  if (has_scheme(plan, SPECPAR_TRACE))
    fields[FIELD(traced_body)] = build_traced_body(plan, layout);
  if (plan->carried.has_recurrence)
    fields[FIELD(advance)] = build_advance(plan, layout);
}

static bool may_vectorise(const struct loop_plan *plan, const struct gate *gate) {
  return gate->is_estimated && sp_loop_is_innermost(plan->kernel.host->loop);
}

static uint64_t site_flags(const struct loop_plan *plan, const struct gate *gate) {
  uint64_t flags = (plan->forced != ANY_SCHEME ? SPECPAR_SITE_FORCED : 0) |
                   (plan->features.of[SPECPAR_FEATURE_UNEVEN] ? SPECPAR_SITE_UNEVEN : 0) |
                   (plan->kernel.risky ? SPECPAR_SITE_RISKY : 0) |
                   (plan->carried.ahead_may_fault ? SPECPAR_SITE_RISKY_AHEAD : 0) |
                   (plan->has_dear_slice ? SPECPAR_SITE_DEAR_SLICE : 0) |
                   (plan->is_uniform ? SPECPAR_SITE_UNIFORM : 0) |
                   (plan->kernel.helpers ? SPECPAR_SITE_RECURSES : 0) |
                   (plan->deferral.touches_memory || plan->traced_deferral.touches_memory
                        ? SPECPAR_SITE_DEFERS_STORES
                        : 0) |
                   (plan->kernel.unbounded ? SPECPAR_SITE_UNBOUNDED
                    : gate->trips          ? SPECPAR_SITE_COUNTED
                                           : 0) |
                   (plan->reads_apart ? SPECPAR_SITE_READS_APART : 0) |
                   (has_attribute(plan->kernel.function, "strictfp") ? SPECPAR_SITE_STRICT : 0) |
                   (may_vectorise(plan, gate) ? SPECPAR_SITE_VECTOR : 0) |
                   (gate->is_estimated ? SPECPAR_SITE_ESTIMATED : 0);
  flags |= SPECPAR_SITE_FEW_PIECES;
  EACH(access, plan->memory.accesses)
    if ((*access)->journalled != TREAT_PLAIN && is_repeated(plan, *access))
      flags &= ~(uint64_t)SPECPAR_SITE_FEW_PIECES;
  EACH(carried, plan->carried.all)
    flags |= carried->kind == CARRIED_REDUCTION ? SPECPAR_SITE_REDUCES : 0;
  EACH(block, plan->flow.all_blocks)
    EACH_INSTRUCTION(instruction, *block) {
      if (needs_speculation(instruction))
        flags |= is_output_call(instruction) ? SPECPAR_SITE_PRINTS : SPECPAR_SITE_ALLOCATES;
      if (is_math_call(instruction))
        flags |= SPECPAR_SITE_ERRNO;
      if (is_division(instruction) && !sp_is_speculatable(instruction))
        flags |= SPECPAR_SITE_DIVIDES;
    }
  return flags;
}

static Value emit_site(struct loop_plan *plan, struct layout *layout, const struct gate *gate) {
  const struct host *host = plan->kernel.host;
  Value fields[SITE_WORDS];
  for (size_t f = 0; f < SITE_WORDS; f++)
    fields[f] = word(0);
  emit_footprints(plan, layout, fields);
  emit_bodies(plan, layout, fields);
  fields[FIELD(prepare)] = build_prepare(plan, layout);
  fields[FIELD(merge)] = build_merge(plan, layout);
  fields[FIELD(file)] = text(sp_source_file(host->location, ir.module));
  fields[FIELD(function)] = text(sp_source_function(host->location, host->function));
  fields[FIELD(line)] = word(host->location ? LLVMDILocationGetLine(host->location) : 0);
  fields[FIELD(flags)] = word(site_flags(plan, gate));
  fields[FIELD(schemes)] = word(plan->schemes);
  for (size_t f = 0; f < SPECPAR_FIXED_FEATURE_COUNT; f++)
    fields[FIELD(features) + f] = word(plan->features.of[f]);
  fields[FIELD(context_size)] = word(layout->size);
  fields[FIELD(state_size)] = word(layout->state_size);
  fields[FIELD(locals_size)] = word(layout->locals_size);
  fields[FIELD(recurrence_size)] = word(layout->recurrence_size);
  fields[FIELD(private_count)] = word(arrlenu(plan->private_roots));
  fields[FIELD(memory)] = word(plan->carried.memory);
  return new_global(LLVMConstStructInContext(ir.context, fields, SITE_WORDS, false), "specpar.site",
                    false);
}

struct outlined outline(struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  const struct host *host = kernel->host;
  struct outlined site = {*host, build_gate(host), .is_forced = plan->forced != ANY_SCHEME,
                          .is_innermost = sp_loop_is_innermost(host->loop) && !kernel->unbounded,
                          .is_unbounded = kernel->unbounded};
  site.is_plain = sp_exit_count(host->loop, NULL) &&
                  sp_loop_only_exiting_block(host->loop) == host->latch && !kernel->cold.reason &&
                  !kernel->leaves && !kernel->limited;
  struct layout layout;
  layout_begin(&layout, plan);
  site.site = emit_site(plan, &layout, &site.gate);
  site.context_size = layout.size;
  for (unsigned p = 0; p < arrlen(kernel->origins); p++) {
    uint64_t slot = slot_of(&layout, LLVMGetParam(kernel->function, p));
    if (p < kernel->carried_count)
      arrput(site.carried, ((struct binding){kernel->origins[p], STATE_START + layout.state[p]}));
    else if (slot)
      arrput(site.inputs, ((struct binding){kernel->origins[p], slot}));
  }
  for (ptrdiff_t r = 0; r < arrlen(kernel->results); r++)
    arrput(site.results, ((struct binding){kernel->results[r],
                                           STATE_START + layout.state[arrlen(kernel->phis) + r]}));
  return site;
}
