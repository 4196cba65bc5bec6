// Questions about values: aliasing, effects and attributes.
#include "bridge/session.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;
using namespace specpar;

bool sp_pointers_may_alias(LLVMValueRef Fn, LLVMValueRef First, LLVMValueRef Second) {
  return !analysis<AAManager>(*unwrap<Function>(Fn))
              .isNoAlias(MemoryLocation::getBeforeOrAfter(unwrap(First)),
                         MemoryLocation::getBeforeOrAfter(unwrap(Second)));
}

bool sp_types_may_alias(LLVMValueRef First, LLVMValueRef Second) {
  auto Typed = [](LLVMValueRef Access) {
    return MemoryLocation::getBeforeOrAfter(nullptr, unwrap<Instruction>(Access)->getAAMetadata());
  };
  Function &F = *unwrap<Instruction>(First)->getFunction();
  SimpleAAQueryInfo Query(analysis<AAManager>(F));
  return analysis<TypeBasedAA>(F).alias(Typed(First), Typed(Second), Query, nullptr) !=
         AliasResult::NoAlias;
}

LLVMValueRef sp_strip_offset(LLVMModuleRef M, LLVMValueRef Pointer, int64_t *Offset) {
  return wrap(
      GetPointerBaseWithConstantOffset(unwrap(Pointer), *Offset, unwrap(M)->getDataLayout()));
}

bool sp_is_speculatable(LLVMValueRef I) {
  return isSafeToSpeculativelyExecute(unwrap<Instruction>(I));
}

bool sp_is_identical(LLVMValueRef First, LLVMValueRef Second) {
  return unwrap<Instruction>(First)->isIdenticalTo(unwrap<Instruction>(Second));
}

bool sp_may_be_captured(LLVMValueRef Pointer) {
  return PointerMayBeCaptured(unwrap(Pointer), /*ReturnCaptures=*/true);
}

bool sp_is_promotable(LLVMValueRef Alloca) {
  return isAllocaPromotable(unwrap<AllocaInst>(Alloca));
}

bool sp_is_thread_dependent(LLVMValueRef C) { return unwrap<Constant>(C)->isThreadDependent(); }

bool sp_is_interposable(LLVMValueRef G) { return unwrap<GlobalValue>(G)->isInterposable(); }

bool sp_allows_reassociation(LLVMValueRef I) {
  return isa<FPMathOperator>(unwrap(I)) && unwrap<Instruction>(I)->hasAllowReassoc();
}

bool sp_call_touches_no_memory(LLVMValueRef Call) {
  return unwrap<CallBase>(Call)->doesNotAccessMemory();
}

bool sp_call_is_builtin(LLVMValueRef Call) { return !unwrap<CallBase>(Call)->isNoBuiltin(); }

bool sp_can_copy_into(LLVMValueRef Caller, LLVMValueRef Callee) {
  Function *Into = unwrap<Function>(Caller), *From = unwrap<Function>(Callee);
  return AttributeFuncs::areInlineCompatible(*Into, *From) &&
         analysis<TargetIRAnalysis>(*Into).areInlineCompatible(Into, From);
}

bool sp_can_inline(LLVMValueRef Caller, LLVMValueRef Callee) {
  return isInlineViable(*unwrap<Function>(Callee)).isSuccess() && sp_can_copy_into(Caller, Callee);
}

uint64_t sp_hash(const void *Bytes, size_t Size) {
  return xxh3_64bits(ArrayRef(static_cast<const uint8_t *>(Bytes), Size));
}
