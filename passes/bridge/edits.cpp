// Changes to the IR.
#include "bridge/session.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

void sp_move_before(LLVMValueRef I, LLVMValueRef Position) {
  unwrap<Instruction>(I)->moveBefore(unwrap<Instruction>(Position)->getIterator());
}

void sp_set_incoming_block(LLVMValueRef Phi, unsigned Index, LLVMBasicBlockRef Block) {
  unwrap<PHINode>(Phi)->setIncomingBlock(Index, unwrap(Block));
}

void sp_remove_predecessor(LLVMBasicBlockRef Block, LLVMBasicBlockRef Predecessor) {
  for (PHINode &Phi : unwrap(Block)->phis())
    Phi.removeIncomingValue(unwrap(Predecessor), /*DeletePHIIfEmpty=*/false);
}

LLVMBasicBlockRef sp_split_before(LLVMValueRef I) {
  auto *First = unwrap<Instruction>(I);
  return wrap(First->getParent()->splitBasicBlock(First));
}

void sp_remove_unreachable_blocks(LLVMValueRef Fn) {
  EliminateUnreachableBlocks(*unwrap<Function>(Fn), nullptr, /*KeepOneInputPHIs=*/true);
}

void sp_invoke_to_call(LLVMValueRef Invoke) { changeToCall(unwrap<InvokeInst>(Invoke)); }

bool sp_inline(LLVMValueRef Call) {
  InlineFunctionInfo Info;
  return InlineFunction(*unwrap<CallBase>(Call), Info, /*MergeAttributes=*/true).isSuccess();
}

void sp_drop_promises(LLVMValueRef Value) {
  auto *I = unwrap<Instruction>(Value);
  I->dropPoisonGeneratingAnnotations();
  I->dropUBImplyingAttrsAndMetadata(
      {LLVMContext::MD_tbaa, LLVMContext::MD_prof, LLVMContext::MD_fpmath});
  if (auto *Call = dyn_cast<CallBase>(I))
    for (unsigned Argument = 0; Argument < Call->arg_size(); Argument++)
      for (auto Kind : {Attribute::Range, Attribute::NonNull, Attribute::NoFPClass})
        Call->removeParamAttr(Argument, Kind);
}

LLVMMetadataRef sp_new_alias_domain(LLVMContextRef Context) {
  return wrap(MDBuilder(*unwrap(Context)).createAnonymousAliasScopeDomain("specpar"));
}

LLVMMetadataRef sp_new_alias_scope(LLVMContextRef Context, LLVMMetadataRef Domain) {
  return wrap(MDBuilder(*unwrap(Context)).createAnonymousAliasScope(unwrap<MDNode>(Domain)));
}

void sp_append_metadata(LLVMValueRef Value, const char *Kind, LLVMMetadataRef *Nodes,
                        size_t Count) {
  auto *I = unwrap<Instruction>(Value);
  I->setMetadata(Kind, MDNode::concatenate(I->getMetadata(Kind),
                                           MDNode::get(I->getContext(), {unwrap(Nodes), Count})));
}

void sp_add_constructor(LLVMValueRef Fn, int Priority) {
  Function *F = unwrap<Function>(Fn);
  appendToGlobalCtors(*F->getParent(), F, Priority);
}

void sp_adopt_debug_info(LLVMValueRef Fn, LLVMValueRef Origin, LLVMMetadataRef Location) {
  Function &F = *unwrap<Function>(Fn);
  DISubprogram *Old = unwrap<Function>(Origin)->getSubprogram();
  if (!Old) {
    stripDebugInfo(F);
    return;
  }
  const unsigned Line = Location ? unwrap<DILocation>(Location)->getLine() : Old->getLine();
  DIBuilder Builder(*F.getParent(), /*AllowUnresolved=*/false, Old->getUnit());
  DISubprogram *New = Builder.createFunction(
      Old->getUnit(), F.getName(), F.getName(), Old->getFile(), Line,
      Builder.createSubroutineType(Builder.getOrCreateTypeArray({})), Line, DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized |
          DISubprogram::SPFlagLocalToUnit);
  F.setSubprogram(New);
  Builder.finalizeSubprogram(New);
  // The copy appears as the origin's code inlined here, so a debugger shows the user's function.
  DILocation *Call = DILocation::getDistinct(F.getContext(), Line, 0, New);
  DenseMap<const MDNode *, MDNode *> Cache;
  auto Adopt = [&](DILocation *At) {
    return DILocation::get(F.getContext(), At->getLine(), At->getColumn(), At->getScope(),
                           DebugLoc::appendInlinedAt(At, Call, F.getContext(), Cache));
  };
  for (Instruction &I : instructions(F)) {
    I.dropDbgRecords();
    I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    if (I.getDebugLoc() || isa<CallBase>(I))
      I.setDebugLoc(I.getDebugLoc() ? Adopt(I.getDebugLoc()) : Call);
    updateLoopMetadataDebugLocations(I, [&](Metadata *Node) -> Metadata * {
      auto *At = dyn_cast_or_null<DILocation>(Node);
      return At ? Adopt(At) : Node;
    });
  }
}
