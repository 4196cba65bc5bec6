// Loops and dominators.
#include "bridge/session.h"

#include <llvm/IR/Dominators.h>

#include <cstring>

using namespace llvm;
using namespace specpar;

static DominatorTree &dominators(BasicBlock *Block) {
  return analysis<DominatorTreeAnalysis>(*Block->getParent());
}

sp_loop *sp_loop_of(LLVMBasicBlockRef Block) {
  return wrapLoop(analysis<LoopAnalysis>(*unwrap(Block)->getParent()).getLoopFor(unwrap(Block)));
}

sp_loop *sp_loop_parent(sp_loop *L) { return wrapLoop(unwrapLoop(L)->getParentLoop()); }

bool sp_loop_is_innermost(sp_loop *L) { return unwrapLoop(L)->isInnermost(); }

bool sp_loop_contains(sp_loop *L, LLVMBasicBlockRef Block) {
  return unwrapLoop(L)->contains(unwrap(Block));
}

LLVMBasicBlockRef sp_loop_header(sp_loop *L) { return wrap(unwrapLoop(L)->getHeader()); }

LLVMBasicBlockRef sp_loop_preheader(sp_loop *L) { return wrap(unwrapLoop(L)->getLoopPreheader()); }

LLVMBasicBlockRef sp_loop_latch(sp_loop *L) { return wrap(unwrapLoop(L)->getLoopLatch()); }

LLVMBasicBlockRef sp_loop_only_exiting_block(sp_loop *L) {
  return wrap(unwrapLoop(L)->getExitingBlock());
}

bool sp_loop_is_closed(sp_loop *L) {
  const Loop *Natural = unwrapLoop(L);
  return Natural->isLoopSimplifyForm() &&
         Natural->isLCSSAForm(dominators(Natural->getHeader()), /*IgnoreTokens=*/false);
}

LLVMMetadataRef sp_loop_location(sp_loop *L) { return wrap(unwrapLoop(L)->getStartLoc().get()); }

void sp_loop_set_note(sp_loop *L, const char *Key, const char *Text) {
  Loop *Natural = unwrapLoop(L);
  LLVMContext &Context = Natural->getHeader()->getContext();
  MDNode *Note = MDNode::get(Context, {MDString::get(Context, Key), MDString::get(Context, Text)});
  Natural->setLoopID(makePostTransformationMetadata(Context, Natural->getLoopID(), {Key}, {Note}));
}

char *sp_loop_note(sp_loop *L, const char *Key) {
  const MDNode *Note = findOptionMDForLoop(unwrapLoop(L), Key);
  return strdup(Note ? cast<MDString>(Note->getOperand(1))->getString().str().c_str() : "");
}

bool sp_block_dominates(LLVMBasicBlockRef First, LLVMBasicBlockRef Second) {
  return dominators(unwrap(First)).dominates(unwrap(First), unwrap(Second));
}

bool sp_edge_dominates(LLVMBasicBlockRef From, LLVMBasicBlockRef To, LLVMBasicBlockRef Block) {
  return dominators(unwrap(From))
      .dominates(BasicBlockEdge(unwrap(From), unwrap(To)), unwrap(Block));
}

LLVMBasicBlockRef sp_immediate_dominator(LLVMBasicBlockRef Block) {
  const DomTreeNode *Node = dominators(unwrap(Block)).getNode(unwrap(Block));
  return Node && Node->getIDom() ? wrap(Node->getIDom()->getBlock()) : nullptr;
}

bool sp_dominates(LLVMValueRef First, LLVMValueRef Second) {
  auto *Later = unwrap<Instruction>(Second);
  return dominators(Later->getParent()).dominates(unwrap(First), Later);
}
