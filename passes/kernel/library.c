/* Library calls that a kernel can make after all. Most are replaced by a definition from
 * runtime/hooks/library.c, which is then inlined and analysed like the user's own code. */
#include "kernel/effects.h"
#include "kernel/kernel.h"
#include "specpar/abi.h"
#include "support/hooks.h"

static const struct substitute {
  const char *name, *definition;
  bool speculative; /* It can give up, so only a traced body may use it. */
} SUBSTITUTES[] = {
    {"strlen", "strlen", false},
    {"strnlen", "strnlen", false},
    {"strcmp", "strcmp", false},
    {"strncmp", "strncmp", false},
    {"strchr", "strchr", false},
    {"strrchr", "strrchr", false},
    {"memcmp", "memcmp", false},
    {"bcmp", "memcmp", false},
    {"memchr", "memchr", false},
    {"strcpy", "strcpy", false},
    {"malloc", "malloc", true},
    {"calloc", "calloc", true},
    {"realloc", "realloc", true},
    {"free", "free", true},
    {"qsort", "qsort", true},
    {"_Znwm", "new", true},
    {"_Znam", "new", true},
    {"_ZdlPv", "delete", true},
    {"_ZdaPv", "delete", true},
    {"_ZdlPvm", "sized_delete", true},
    {"_ZdaPvm", "sized_delete", true},
};

/* libc calls it, and no chunk may end inside libc: so it reads nothing but the two elements, and
 * has neither loops nor calls. */
static bool is_safe_comparison(Value function, Value element_size) {
  if (!LLVMIsAFunction(function) || !has_known_body(function) || !LLVMIsAConstantInt(element_size))
    return false;
  EACH_IN_FUNCTION(instruction, function) {
    int64_t offset = 0;
    if (obstacle(instruction) || sp_loop_of(instruction_block) ||
        opcode(instruction) == LLVMUnreachable)
      return false;
    if (opcode(instruction) == LLVMLoad
            ? !LLVMIsAArgument(sp_strip_offset(ir.module, operand(instruction, 0), &offset)) ||
                  offset < 0 ||
                  offset + size_of(LLVMTypeOf(instruction)) > LLVMConstIntGetZExtValue(element_size)
            : opcode(instruction) != LLVMPHI && !LLVMIsATerminatorInst(instruction) &&
                  !sp_is_speculatable(instruction))
      return false;
  }
  return true;
}

/* Only a comparison's sign is specified, and LLVM's own expansions give other values than libc. */
static bool only_sign_is_used(Value call) {
  EACH_USER(user, call)
    if (opcode(user) != LLVMICmp || !LLVMIsAConstantInt(operand(user, 1)) ||
        !(LLVMIsNull(operand(user, 1)) ||
          (LLVMGetICmpPredicate(user) == LLVMIntSGT &&
           LLVMConstIntGetSExtValue(operand(user, 1)) == -1) ||
          (LLVMGetICmpPredicate(user) == LLVMIntSLT &&
           LLVMConstIntGetSExtValue(operand(user, 1)) == 1)))
      return false;
  return true;
}

static void substitute(struct kernel *kernel, Value call, const struct substitute *entry) {
  Value definition = hook_function(format("library_%s", entry->definition));
  if (LLVMGlobalGetValueType(definition) != LLVMGetCalledFunctionType(call) ||
      (calls(call, "memcmp") && LLVMIsAConstant(operand(call, 2)) && !only_sign_is_used(call)) ||
      (calls(call, "qsort") && !is_safe_comparison(operand(call, 3), operand(call, 2))))
    return;
  kernel->could_speculate |= entry->speculative;
  if (entry->speculative && !kernel->options.speculates_calls)
    return;
  Value *arguments = NULL;
  for (unsigned a = 0; a < LLVMGetNumArgOperands(call); a++)
    arrput(arguments, operand(call, a));
  replace(call, call_hook(before(call), format("library_%s", entry->definition), arguments,
                          arrlenu(arguments)));
}

static bool is_constant_text(Value pointer) {
  int64_t offset = 0;
  Value base = sp_strip_offset(ir.module, pointer, &offset);
  return LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base);
}

/* Collects the arguments that the format prints as strings. False if it does more than read. */
static bool find_strings(Value call, unsigned position, unsigned **strings) {
  const char *at = constant_text(operand(call, position));
  if (!at)
    return false;
  while ((at = strchr(at, '%'))) {
    size_t length = strspn(++at, "#0- +'123456789.*hlLqjzt");
    for (size_t c = 0; c < length; c++)
      position += at[c] == '*';
    const char conversion = at[length];
    position += conversion != '%';
    if (!conversion || !strchr("%diouxXeEfFgGaAcps", conversion) ||
        position >= LLVMGetNumArgOperands(call) ||
        (conversion == 's' && (!is_pointer(operand(call, position)) || memchr(at, '.', length) ||
                               memchr(at, 'l', length))))
      return false;
    if (conversion == 's')
      arrput(*strings, position);
    at += length + 1;
  }
  return true;
}

/* Makes the call depend on nothing but its arguments, so that it can be put off: text is copied. */
static void prepare_output(struct kernel *kernel, Value call,
                           const struct output_function *output) {
  unsigned *strings = NULL;
  if (LLVMGetFirstUse(call) || is_output_call(call) ||
      (output->format >= 0 && !find_strings(call, output->format, &strings)))
    return;
  kernel->could_speculate = true;
  if (!kernel->options.speculates_calls)
    return;
  Builder builder = before(call);
  if (output->stream >= 0)
    call_hook(builder, "__specpar_check_stream", VALUES(operand(call, output->stream)));
  if (output->text == TEXT_STRING)
    arrput(strings, 0);
  EACH(position, strings)
    if (!is_constant_text(operand(call, *position)))
      LLVMSetOperand(call, *position,
                     call_hook(builder, "library_keep_string", VALUES(operand(call, *position))));
  if (output->text == TEXT_ARRAY && !is_constant_text(operand(call, 0)))
    LLVMSetOperand(call, 0,
                   call_hook(builder, "library_keep_array",
                             VALUES(operand(call, 0), operand(call, 1), operand(call, 2))));
  mark_as_output(call);
}

/* Whether it is restored only within the kernel, and so is never a real stack pointer. */
static bool is_own_mark(Value save) {
  EACH_USER(user, save)
    if (!calls(user, "llvm.stackrestore"))
      return false;
  return calls(save, "llvm.stacksave");
}

static bool is_variable_length_array(Value instruction) {
  return opcode(instruction) == LLVMAlloca && obstacle(instruction) &&
         LLVMGetAlignment(instruction) <= SPECPAR_LINE;
}

/* The next array will have the same bytes, so LLVM must not move an access past a restore. */
static void end_arrays(Value save, Value restore, Value *found) {
  EACH(array, found)
    if (opcode(*array) == LLVMAlloca && sp_dominates(save, *array) && sp_dominates(*array, restore))
      call_hook(before(restore), "__specpar_stack_end", VALUES(*array));
}

/* A stale length could jump over the stack's guard page, so such arrays get a stack of their own.
 */
static void move_off_stack(struct kernel *kernel) {
  Value *found = NULL;
  EACH_IN_FUNCTION(instruction, kernel->function)
    if (is_own_mark(instruction) || is_variable_length_array(instruction))
      arrput(found, instruction);
  kernel->could_speculate |= found != NULL;
  if (!kernel->options.speculates_calls || !found)
    return;
  sp_forget(kernel->function);
  EACH(save, found)
    if (opcode(*save) != LLVMAlloca)
      EACH_USER(restore, *save)
        end_arrays(*save, restore, found);
  for (ptrdiff_t f = 0; f < arrlen(found); f++) {
    Value instruction = found[f];
    if (opcode(instruction) == LLVMAlloca) {
      Value count = to_word(before(instruction), operand(instruction, 0), false);
      Value size = word(LLVMABISizeOfType(ir.layout, LLVMGetAllocatedType(instruction)));
      replace(instruction,
              call_hook(ir.builder, "__specpar_scratch_on_stack", VALUES(count, size)));
      continue;
    }
    Value mark = call_hook(before(instruction), "__specpar_stack_save", NULL, 0);
    while (LLVMGetFirstUse(instruction)) {
      Value restore = LLVMGetUser(LLVMGetFirstUse(instruction));
      call_hook(before(restore), "__specpar_stack_restore", VALUES(mark));
      erase(restore);
    }
    erase(instruction);
  }
  /* Only what is left on the real stack may have marks of its lifetime. */
  EACH_IN_FUNCTION(instruction, kernel->function)
    if (calls(instruction, "llvm.lifetime.") && calls(operand(instruction, 0), "__specpar_"))
      erase(instruction);
}

void kernel_use_library(struct kernel *kernel, Value function) {
  if (function == kernel->function)
    move_off_stack(kernel);
  EACH_IN_FUNCTION(instruction, function) {
    Value callee = callee_of(instruction);
    if (!callee || !LLVMIsDeclaration(callee) || LLVMGetIntrinsicID(callee))
      continue;
    const struct output_function *output = output_function_of(instruction);
    if (output && function == kernel->function)
      prepare_output(kernel, instruction, output);
    /* Clang marks `operator new` as no builtin, since it can be replaced; the runtime checks that.
     */
    if (output || !(sp_call_is_builtin(instruction) || calls(instruction, "_Z")))
      continue;
    for (size_t s = 0; s < sizeof SUBSTITUTES / sizeof *SUBSTITUTES; s++) {
      if (strcmp(name_of(callee), SUBSTITUTES[s].name) == 0) {
        substitute(kernel, instruction, &SUBSTITUTES[s]);
        break;
      }
    }
  }
}
