// Runs LLVM's own passes from inside ours.
#include "bridge/session.h"

#include <llvm/Analysis/GlobalsModRef.h>

using namespace llvm;
using namespace specpar;

namespace {

OptimizationLevel level() {
  return Current->Level == OptimizationLevel::O0 ? OptimizationLevel::O1 : Current->Level;
}

void run(LLVMValueRef Fn, FunctionPassManager Passes) {
  sp_forget(Fn);
  Passes.run(*unwrap<Function>(Fn), Current->Functions);
  sp_forget(Fn);
}

} // namespace

void sp_forget(LLVMValueRef Fn) {
  Function *F = unwrap<Function>(Fn);
  Current->Functions.invalidate(*F, PreservedAnalyses::none());
  Current->Functions.clear(*F, F->getName());
}

void sp_run_passes(LLVMValueRef Fn, const char *Pipeline) {
  FunctionPassManager Passes;
  cantFail(Current->Builder.parsePassPipeline(Passes, Pipeline));
  run(Fn, std::move(Passes));
}

void sp_simplify_function(LLVMValueRef Fn) {
  run(Fn, Current->Builder.buildFunctionSimplificationPipeline(level(), ThinOrFullLTOPhase::None));
}

void sp_simplify_module(LLVMModuleRef M) {
  ModulePassManager Passes =
      Current->Builder.buildModuleSimplificationPipeline(level(), ThinOrFullLTOPhase::None);
  Passes.addPass(InvalidateAnalysisPass<GlobalsAA>());
  Passes.run(*unwrap(M), Current->Modules);
}
