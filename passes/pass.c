/* The pass: decides when each function is worked on, and lists the stages.
 *
 * A function's "spec-par" attribute is "done", or holds the options of a compile that left the work
 * to the link. Such a function is also kept from the rest of that compile, so that it reaches the
 * link neither vectorised nor unrolled. */
#include "profile/instrument.h"
#include "profile/notes.h"
#include "select.h"
#include "support/hints.h"
#include "support/hooks.h"

static const char STATE[] = "spec-par", DONE[] = "done", HELD[] = "spec-par-held";

/* `optnone` needs `noinline` and excludes a few others, which make a function unfit to hold. */
static void hold(Value function) {
  if (has_attribute(function, "optnone") || has_attribute(function, "alwaysinline") ||
      has_attribute(function, "optsize") || has_attribute(function, "minsize"))
    return;
  set_text_attribute(function, HELD, has_attribute(function, "noinline") ? "noinline" : "");
  add_attribute(function, "noinline");
  add_attribute(function, "optnone");
}

static void release(Value function) {
  const char *had = text_attribute(function, HELD);
  if (!had)
    return;
  LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, HELD, strlen(HELD));
  remove_attribute(function, "optnone");
  if (!*had)
    remove_attribute(function, "noinline");
}

static bool is_pending(Value function) {
  const char *state = text_attribute(function, STATE);
  return (!state || strcmp(state, DONE) != 0) &&
         LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage;
}

/* Variables that are still in memory show that the optimiser has not been here. */
static bool needs_simplifying(enum sp_stage stage) {
  EACH_DEFINITION(function) {
    if (!is_pending(function) || has_attribute(function, "optnone"))
      continue;
    if (stage == SP_STAGE_FULL_LINK)
      return true;
    EACH_INSTRUCTION(instruction, LLVMGetEntryBasicBlock(function))
      if ((stage == SP_STAGE_OPT || stage == SP_STAGE_PRINT) && opcode(instruction) == LLVMAlloca &&
          sp_is_promotable(instruction))
        return true;
  }
  return false;
}

static bool read_options(const char *text, struct options *options) {
  const char *error = parse_options(text, options);
  if (error)
    sp_error(ir.module, format("spec-par: %s", error));
  return !error;
}

/* A forced scheme ignores the profile. */
static void leave_notes(struct options options) {
  if (options.generates_profile)
    note_names();
  else if (options.profile && options.scheme == ANY_SCHEME)
    note_profile(options.profile);
}

static void parallelise(const char *text, bool print) {
  Value *functions = NULL, *profiled = NULL;
  struct outlined **sites = NULL;
  EACH_DEFINITION(function)
    if (is_pending(function))
      arrput(functions, function);
  hooks_open();
  /* Kernels inline their callees, so every loop is outlined before any function is changed. */
  EACH(function, functions) {
    struct options options;
    const char *deferred = text_attribute(*function, STATE);
    if (!read_options(deferred && !*text ? deferred : text, &options))
      continue;
    arrput(sites, select_loops(*function, options, print));
    if (options.generates_profile && !print && !function_obstacle(*function))
      arrput(profiled, *function);
  }
  instrument_for_profile(profiled);
  EACH(own, sites)
    if (*own)
      install_dispatch(*own, arrlenu(*own));
  hooks_close();
  EACH_DEFINITION(function)
    if (!print)
      set_text_attribute(function, STATE, DONE);
}

static void run_stage(enum sp_stage stage, const char *text) {
  struct options options;
  if (stage == SP_STAGE_START) {
    if (!parse_options(text, &options)) /* The next stage reports an error. */
      leave_notes(options);
    return;
  }
  if (!read_options(text, &options))
    return;
  read_hints();
  if (stage == SP_STAGE_OPT || stage == SP_STAGE_PRINT)
    leave_notes(options);
  if (stage == SP_STAGE_OPTIMISED) {
    EACH_DEFINITION(function)
      release(function);
  } else if (stage == SP_STAGE_PRE_LINK && options.defer) {
    EACH_DEFINITION(function) {
      set_text_attribute(function, STATE, text);
      hold(function);
    }
  } else {
    if (needs_simplifying(stage))
      sp_simplify_module(ir.module);
    parallelise(text, stage == SP_STAGE_PRINT);
  }
}

void specpar_run(LLVMModuleRef module, enum sp_stage stage, const char *options) {
  struct arena arena;
  arena_open(&arena);
  ir_open(module);
  run_stage(stage, options);
  ir_close();
  arena_leave(&arena);
  arena_free(&arena);
}
