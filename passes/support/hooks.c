/* Copies hooks out of the embedded module as they are needed. Linking the module instead would
 * bring its flags and target along, which need not agree with the program's. */
#include "support/hooks.h"

#include <llvm-c/BitReader.h>

static const unsigned char BITCODE[] = {
#embed SPECPAR_HOOKS_BITCODE
};
static const unsigned char JOURNAL_BITCODE[] = {
#embed SPECPAR_JOURNAL_BITCODE
};
static const unsigned char LIBRARY_BITCODE[] = {
#embed SPECPAR_LIBRARY_BITCODE
};
static const char PREFIX[] = "specpar.hook_";

static _Thread_local LLVMModuleRef hooks, journal, library;

static LLVMModuleRef parse(const unsigned char *bitcode, size_t size) {
  LLVMModuleRef module = NULL;
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange((const char *)bitcode, size, "hooks", false);
  LLVMParseBitcodeInContext2(ir.context, buffer, &module);
  LLVMDisposeMemoryBuffer(buffer);
  return module;
}

void hooks_open(void) {
  hooks = parse(BITCODE, sizeof BITCODE);
  journal = parse(JOURNAL_BITCODE, sizeof JOURNAL_BITCODE);
  library = parse(LIBRARY_BITCODE, sizeof LIBRARY_BITCODE);
}

void hooks_close(void) {
  /* A hook is imported before the runtime functions that it calls. */
  for (Value function = LLVMGetFirstFunction(ir.module), next = NULL; function; function = next) {
    next = LLVMGetNextFunction(function);
    if (is_generated(function) && !LLVMGetFirstUse(function))
      delete_function(function);
  }
  LLVMDisposeModule(hooks);
  LLVMDisposeModule(journal);
  LLVMDisposeModule(library);
}

bool is_generated(Value function) {
  return strncmp(name_of(function), "specpar.", strlen("specpar.")) == 0 ||
         strncmp(name_of(function), "__specpar_", strlen("__specpar_")) == 0;
}

bool hooks_fit_target(void) {
  const char *ours = LLVMGetTarget(library), *theirs = LLVMGetTarget(ir.module);
  return !*theirs || (strncmp(ours, theirs, strcspn(ours, "-") + 1) == 0 &&
                      strstr(theirs, "linux") && LLVMPointerSize(ir.layout) == sizeof(void *));
}

/* Narrow arguments are extended by the caller, and the attributes say how. */
static void copy_signature(Value from, Value to) {
  for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMCountParams(from); index++) {
    unsigned count = LLVMGetAttributeCountAtIndex(from, index);
    LLVMAttributeRef *attributes = arena_allocate(count * sizeof *attributes);
    LLVMGetAttributesAtIndex(from, index, attributes);
    for (unsigned a = 0; a < count; a++)
      LLVMAddAttributeAtIndex(to, index, attributes[a]);
  }
  add_attribute(to, "nounwind");
  if (has_attribute(from, "noreturn"))
    add_attribute(to, "noreturn");
}

static Value import(Value original) {
  const bool defined = !LLVMIsDeclaration(original);
  const char *name = defined ? format("specpar.%s", name_of(original)) : name_of(original);
  Value copy = LLVMGetNamedFunction(ir.module, name);
  if (copy)
    return copy;
  copy = LLVMAddFunction(ir.module, name, LLVMGlobalGetValueType(original));
  if (!defined) {
    copy_signature(original, copy);
    return copy;
  }
  LLVMSetLinkage(copy, LLVMInternalLinkage);
  Map map = NULL;
  for (unsigned p = 0; p < LLVMCountParams(original); p++)
    map_put(&map, LLVMGetParam(original, p), LLVMGetParam(copy, p));
  EACH_IN_FUNCTION(instruction, original)
    if (callee_of(instruction))
      map_put(&map, callee_of(instruction), import(callee_of(instruction)));
  copy_blocks(reverse_post_order(original), copy, &map);
  return copy;
}

Value hook_function(const char *name) {
  Builder own = ir.builder; /* Importing must not move the caller's. */
  Value original = LLVMGetNamedFunction(hooks, name);
  original = original ? original : LLVMGetNamedFunction(journal, name);
  ir.builder = LLVMCreateBuilderInContext(ir.context);
  Value function = import(original ? original : LLVMGetNamedFunction(library, name));
  LLVMDisposeBuilder(ir.builder);
  ir.builder = own;
  return function;
}

Value call_hook(Builder builder, const char *name, Value *arguments, size_t count) {
  return call(builder, hook_function(name), arguments, count);
}

void inline_hooks(Value function) {
  Value *sites = NULL;
  EACH_IN_FUNCTION(instruction, function)
    if (calls(instruction, PREFIX))
      arrput(sites, instruction);
  /* Inlining splits the rest of the block off, so going backwards keeps that short. */
  while (arrlen(sites))
    sp_inline(arrpop(sites));
}
