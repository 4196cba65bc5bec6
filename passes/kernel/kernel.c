/* The stages that make a kernel. */
#include "kernel/kernel.h"

/* Hoisting a bound can expose a pointer whose target can be hoisted in turn. */
enum { MOST_ROUNDS = 3 };

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"
static const char TIDY[] =
    "sroa,early-cse<memssa>," INSTCOMBINE ",simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop(indvars),gvn<no-pre;no-load-pre>," INSTCOMBINE ",adce,simplifycfg";

Value marker(const char *name) {
  Value function = LLVMGetNamedFunction(ir.module, name);
  if (function)
    return function;
  function = LLVMAddFunction(ir.module, name, LLVMFunctionType(ir.none, NULL, 0, true));
  add_attribute(function, "nounwind");
  add_attribute(function, "noduplicate");
  add_attribute(function, "nomerge");
  return function;
}

Block new_leave_block(Value function) {
  Block block = new_block(function, "leave");
  call(at_end(block), marker("specpar.leave"), NULL, 0);
  LLVMBuildUnreachable(ir.builder);
  return block;
}

void leave_before(Value instruction) {
  Block block = block_of(instruction);
  sp_split_before(instruction);
  jump_to(block, new_leave_block(LLVMGetBasicBlockParent(block)));
}

bool is_carried(const struct kernel *kernel, Value value) {
  return LLVMIsAArgument(value) && parameter_number(value) < kernel->carried_count &&
         !map_get(kernel->settled, value);
}

void kernel_tidy(Value function) { sp_run_passes(function, TIDY); }

Value *kernel_functions(const struct kernel *kernel) {
  Value *functions = NULL;
  if (kernel->function)
    arrput(functions, kernel->function);
  EACH(helper, kernel->helpers)
    arrput(functions, *helper);
  return functions;
}

void kernel_discard(struct kernel *kernel) {
  Value *functions = kernel_functions(kernel);
  EACH(function, functions) {
    LLVMReplaceAllUsesWith(*function, LLVMGetPoison(ir.pointer));
    delete_function(*function);
  }
}

bool kernel_build(struct kernel *kernel, const struct host *host, struct kernel_options options) {
  *kernel = (struct kernel){.host = host, .options = options};
  if (!kernel_extract(kernel) || !kernel_inline_calls(kernel, kernel->function) ||
      !kernel_make_helpers(kernel))
    return false;
  for (int round = 0; round == 0 || (kernel->changed && round < MOST_ROUNDS + kernel->is_cut);
       round++) {
    if (kernel->changed)
      kernel_tidy(kernel->function);
    kernel->changed = false;
    if (!(round ? kernel_prune(kernel) : kernel_cut_cold_paths(kernel)))
      return false;
    kernel_hoist(kernel);
    if (!round)
      kernel_cut_updates(kernel);
  }
  return kernel_close(kernel);
}
