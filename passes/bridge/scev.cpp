// Scalar evolution, as trees that C can walk.
#include "bridge/session.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

using namespace llvm;
using namespace specpar;

namespace {

const SCEV *unwrapScev(Scev S) { return reinterpret_cast<const SCEV *>(S); }

Scev wrapScev(const SCEV *S) {
  return isa<SCEVCouldNotCompute>(S) ? nullptr : reinterpret_cast<Scev>(S);
}

ScalarEvolution &evolution(LLVMValueRef Fn) {
  return analysis<ScalarEvolutionAnalysis>(*unwrap<Function>(Fn));
}

ScalarEvolution &evolution(sp_loop *L) {
  return evolution(wrap(unwrapLoop(L)->getHeader()->getParent()));
}

ScalarEvolution &evolutionAt(LLVMValueRef Before) {
  return evolution(wrap(unwrap<Instruction>(Before)->getFunction()));
}

} // namespace

Scev sp_scev(LLVMValueRef Fn, LLVMValueRef V) {
  ScalarEvolution &SE = evolution(Fn);
  return SE.isSCEVable(unwrap(V)->getType()) ? wrapScev(SE.getSCEV(unwrap(V))) : nullptr;
}

Scev sp_scev_as_integer(LLVMValueRef Fn, LLVMValueRef V) {
  Scev S = sp_scev(Fn, V);
  return unwrap(V)->getType()->isPointerTy()
             ? wrapScev(evolution(Fn).getLosslessPtrToIntExpr(unwrapScev(S)))
             : S;
}

enum sp_scev_kind sp_scev_kind(Scev S) {
  static const std::pair<SCEVTypes, enum sp_scev_kind> Kinds[] = {{scConstant, SCEV_CONSTANT},
                                                                  {scTruncate, SCEV_TRUNCATE},
                                                                  {scZeroExtend, SCEV_ZERO_EXTEND},
                                                                  {scSignExtend, SCEV_SIGN_EXTEND},
                                                                  {scPtrToInt, SCEV_POINTER_TO_INT},
                                                                  {scAddExpr, SCEV_ADD},
                                                                  {scMulExpr, SCEV_MULTIPLY},
                                                                  {scUDivExpr, SCEV_DIVIDE},
                                                                  {scAddRecExpr, SCEV_RECURRENCE},
                                                                  {scUMaxExpr, SCEV_UMAX},
                                                                  {scSMaxExpr, SCEV_SMAX},
                                                                  {scUMinExpr, SCEV_UMIN},
                                                                  {scSequentialUMinExpr, SCEV_UMIN},
                                                                  {scSMinExpr, SCEV_SMIN},
                                                                  {scUnknown, SCEV_VALUE}};
  for (const auto &[Theirs, Ours] : Kinds)
    if (unwrapScev(S)->getSCEVType() == Theirs)
      return Ours;
  return SCEV_OTHER;
}

unsigned sp_scev_operand_count(Scev S) { return unwrapScev(S)->operands().size(); }

Scev sp_scev_operand(Scev S, unsigned Index) { return wrapScev(unwrapScev(S)->operands()[Index]); }

LLVMTypeRef sp_scev_type(Scev S) { return wrap(unwrapScev(S)->getType()); }

LLVMValueRef sp_scev_value(Scev S) {
  if (const auto *Constant = dyn_cast<SCEVConstant>(unwrapScev(S)))
    return wrap(Constant->getValue());
  return wrap(cast<SCEVUnknown>(unwrapScev(S))->getValue());
}

sp_loop *sp_scev_loop(Scev S) { return wrapLoop(cast<SCEVAddRecExpr>(unwrapScev(S))->getLoop()); }

bool sp_scev_is_invariant(Scev S, sp_loop *L) {
  return evolution(L).isLoopInvariant(unwrapScev(S), unwrapLoop(L));
}

Scev sp_scev_at_scope(Scev S, sp_loop *L) {
  return wrapScev(evolution(L).getSCEVAtScope(unwrapScev(S), unwrapLoop(L)));
}

Scev sp_scev_minus(LLVMValueRef Fn, Scev Left, Scev Right) {
  return Left && Right ? wrapScev(evolution(Fn).getMinusSCEV(unwrapScev(Left), unwrapScev(Right)))
                       : nullptr;
}

Scev sp_scev_pointer_base(LLVMValueRef Fn, Scev Pointer) {
  return wrapScev(evolution(Fn).getPointerBase(unwrapScev(Pointer)));
}

bool sp_scev_signed_range(LLVMValueRef Fn, Scev S, int64_t *Low, int64_t *High) {
  const ConstantRange Range = evolution(Fn).getSignedRange(unwrapScev(S));
  if (Range.getBitWidth() > 64 || Range.isEmptySet())
    return false;
  *Low = Range.getSignedMin().getSExtValue();
  *High = Range.getSignedMax().getSExtValue();
  return true;
}

bool sp_scev_is_non_negative_on_entry(Scev S, sp_loop *L) {
  ScalarEvolution &SE = evolution(L);
  const SCEV *Value = unwrapScev(S);
  return SE.isKnownNonNegative(SE.applyLoopGuards(Value, unwrapLoop(L))) ||
         SE.isLoopEntryGuardedByCond(unwrapLoop(L), ICmpInst::ICMP_SGE, Value,
                                     SE.getZero(Value->getType()));
}

Scev sp_exit_count(sp_loop *L, LLVMBasicBlockRef Exiting) {
  return wrapScev(Exiting ? evolution(L).getExitCount(unwrapLoop(L), unwrap(Exiting))
                          : evolution(L).getBackedgeTakenCount(unwrapLoop(L)));
}

Scev sp_most_back_edges(sp_loop *L) {
  return wrapScev(evolution(L).getSymbolicMaxBackedgeTakenCount(unwrapLoop(L)));
}

bool sp_scev_can_expand(Scev S, LLVMValueRef Before) {
  return SCEVExpander(evolutionAt(Before), "specpar")
      .isSafeToExpandAt(unwrapScev(S), unwrap<Instruction>(Before));
}

LLVMValueRef sp_scev_expand(Scev S, LLVMValueRef Before) {
  return wrap(SCEVExpander(evolutionAt(Before), "specpar")
                  .expandCodeFor(unwrapScev(S), nullptr, unwrap<Instruction>(Before)));
}
