// The pass managers of the run in progress. A ThinLTO link runs several, each on its own thread.
#ifndef SPECPAR_BRIDGE_SESSION_H
#define SPECPAR_BRIDGE_SESSION_H

#include "bridge/bridge.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Passes/PassBuilder.h>

namespace specpar {

struct Session {
  llvm::PassBuilder &Builder;
  llvm::OptimizationLevel Level;
  llvm::ModuleAnalysisManager &Modules;
  llvm::FunctionAnalysisManager &Functions;
};

extern thread_local Session *Current;

template <typename Analysis> typename Analysis::Result &analysis(llvm::Function &F) {
  return Current->Functions.getResult<Analysis>(F);
}

inline llvm::Loop *unwrapLoop(sp_loop *L) { return reinterpret_cast<llvm::Loop *>(L); }
inline sp_loop *wrapLoop(const llvm::Loop *L) {
  return reinterpret_cast<sp_loop *>(const_cast<llvm::Loop *>(L));
}

} // namespace specpar

#endif
