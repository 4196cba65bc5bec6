/* The instructions and library functions that SpecPar knows. Anything else is an obstacle. */
#include "kernel/effects.h"

#include "specpar/abi.h"
#include "support/hints.h"
#include "support/hooks.h"

/* Each also with the suffixes f and l. lgamma is missing because it writes `signgam`. */
static const char MATH[] =
    " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2"
    " expm1 fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp llrint llround log log10"
    " log1p log2 logb lrint lround nearbyint nextafter pow remainder rint round roundeven scalbln"
    " scalbn sin sinh sqrt tan tanh tgamma trunc y0 y1 yn cabs cacos cacosh carg casin casinh catan"
    " catanh ccos ccosh cexp clog cpow csin csinh csqrt ctan ctanh abs labs llabs div ldiv lldiv"
    " __muldc3 __mulsc3 __mulxc3 __divdc3 __divsc3 __divxc3 ";

static bool is_listed(const char *list, const char *name, size_t length) {
  for (const char *at = list; length && (at = strchr(at, ' ')) && at[1]; at++)
    if (strncmp(at + 1, name, length) == 0 && at[length + 1] == ' ')
      return true;
  return false;
}

bool is_math_function(Value function) {
  if (!function || !LLVMIsDeclaration(function) ||
      LLVMGetReturnType(LLVMGlobalGetValueType(function)) == ir.pointer)
    return false;
  for (unsigned p = 0; p < LLVMCountParams(function); p++)
    if (is_pointer(LLVMGetParam(function, p)))
      return false;
  const char *name = name_of(function);
  size_t length = strlen(name);
  return is_listed(MATH, name, length) ||
         (length && strchr("fl", name[length - 1]) && is_listed(MATH, name, length - 1));
}

bool is_math_call(Value instruction) {
  return is_math_function(callee_of(instruction)) && sp_call_is_builtin(instruction);
}

const struct output_function *output_function_of(Value instruction) {
  static const struct output_function OUTPUT[] = {
      {"printf", 0, -1, TEXT_NONE},       {"fprintf", 1, 0, TEXT_NONE},
      {"__printf_chk", 1, -1, TEXT_NONE}, {"__fprintf_chk", 2, 0, TEXT_NONE},
      {"puts", -1, -1, TEXT_STRING},      {"fputs", -1, 1, TEXT_STRING},
      {"putchar", -1, -1, TEXT_NONE},     {"putc", -1, 1, TEXT_NONE},
      {"fputc", -1, 1, TEXT_NONE},        {"fwrite", -1, 3, TEXT_ARRAY},
      {"fflush", -1, 0, TEXT_NONE},
  };
  Value callee = callee_of(instruction);
  for (size_t o = 0; callee && LLVMIsDeclaration(callee) && o < sizeof OUTPUT / sizeof *OUTPUT; o++)
    if (strcmp(name_of(callee), OUTPUT[o].name) == 0 && sp_call_is_builtin(instruction) &&
        MAX(OUTPUT[o].format, OUTPUT[o].stream) < (int)LLVMGetNumArgOperands(instruction))
      return &OUTPUT[o];
  return NULL;
}

static const char OUTPUT_MARK[] = "spec-par-output";

bool is_output_call(Value instruction) {
  return opcode(instruction) == LLVMCall &&
         LLVMGetCallSiteStringAttribute(instruction, LLVMAttributeFunctionIndex, OUTPUT_MARK,
                                        strlen(OUTPUT_MARK));
}

/* As no builtin, it is not turned into another call that lacks the mark. */
void mark_as_output(Value call) {
  LLVMAddCallSiteAttribute(
      call, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(ir.context, OUTPUT_MARK, strlen(OUTPUT_MARK), "", 0));
  LLVMAddCallSiteAttribute(call, LLVMAttributeFunctionIndex,
                           LLVMCreateEnumAttribute(ir.context, attribute_kind("nobuiltin"), 0));
}

bool needs_speculation(Value instruction) {
  return is_output_call(instruction) || calls(instruction, "__specpar_");
}

bool is_helper(Value function) {
  return function && strncmp(name_of(function), HELPER_NAME, strlen(HELPER_NAME)) == 0;
}

bool is_hint(Value instruction) {
  return calls(instruction, "llvm.lifetime.") || calls(instruction, "llvm.assume") ||
         calls(instruction, "llvm.experimental.noalias.scope.decl") ||
         calls(instruction, "llvm.prefetch") || calls(instruction, "llvm.fake.use");
}

bool has_known_body(Value function) {
  return function && !LLVMIsDeclaration(function) && !sp_is_interposable(function) &&
         !has_hint(function, HINT_SEQUENTIAL);
}

static bool is_harmless_intrinsic(Value call) {
  if (LLVMIsAMemIntrinsic(call))
    return (calls(call, "llvm.memcpy.") || calls(call, "llvm.memmove.") ||
            calls(call, "llvm.memset.")) &&
           LLVMIsNull(operand(call, 3)); /* not volatile */
  if (is_hint(call) || calls(call, "llvm.experimental.constrained.") ||
      calls(call, "llvm.threadlocal.address"))
    return true;
  /* Those that return a pointer tell of the frame or the thread. */
  return sp_call_touches_no_memory(call) && !is_pointer(call);
}

static enum reason call_obstacle(Value call) {
  Value callee = callee_of(call);
  if (!callee)
    return LLVMIsAInlineAsm(LLVMGetCalledValue(call)) ? REASON_UNSUPPORTED : REASON_INDIRECT_CALL;
  if (LLVMGetIntrinsicID(callee))
    return is_harmless_intrinsic(call) ? REASON_NONE : REASON_UNSUPPORTED;
  /* A function that has been through the pass already calls the runtime's entry point. */
  if (calls(call, NAME_OF(SPECPAR_ENTER)))
    return REASON_UNSUPPORTED;
  return calls(call, "specpar.") || is_math_call(call) || needs_speculation(call)
             ? REASON_NONE
             : REASON_OPAQUE_CALL;
}

static bool has_odd_operand(Value instruction) {
  EACH_OPERAND(index, instruction) {
    Value value = operand(instruction, index);
    if (LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMScalableVectorTypeKind ||
        (is_pointer(value) && LLVMTypeOf(value) != ir.pointer) ||
        (LLVMIsAConstant(value) && sp_is_thread_dependent(value) &&
         !calls(instruction, "llvm.threadlocal.address")))
      return true;
  }
  return LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMScalableVectorTypeKind;
}

enum reason obstacle(Value instruction) {
  if (has_odd_operand(instruction))
    return REASON_UNSUPPORTED;
  switch (opcode(instruction)) {
  case LLVMCall:
    return call_obstacle(instruction);
  case LLVMLoad:
  case LLVMStore:
    return LLVMGetVolatile(instruction) ||
                   LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic
               ? REASON_ORDERED_ACCESS
               : REASON_NONE;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMFence:
    return REASON_ORDERED_ACCESS;
  case LLVMAlloca: {
    Value function = LLVMGetBasicBlockParent(block_of(instruction));
    return LLVMIsAConstantInt(operand(instruction, 0)) &&
                   block_of(instruction) == LLVMGetEntryBasicBlock(function)
               ? REASON_NONE
               : REASON_UNSUPPORTED;
  }
  case LLVMVAArg:
  case LLVMIndirectBr:
  case LLVMCallBr:
    return REASON_UNSUPPORTED;
  default:
    return is_division(instruction) && !is_integer(instruction) && !sp_is_speculatable(instruction)
               ? REASON_UNSUPPORTED
               : REASON_NONE;
  }
}
