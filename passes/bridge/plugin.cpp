// Registers the pass with opt, clang, flang and lld.
#include "bridge/session.h"

#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

using namespace llvm;
using namespace specpar;

thread_local Session *specpar::Current;

namespace {

cl::opt<std::string> Options("spec-par-options",
                             cl::desc("Options of SpecPar, as in spec-par<OPTIONS>"));

struct SpecParPass : PassInfoMixin<SpecParPass> {
  PassBuilder &Builder;
  OptimizationLevel Level;
  sp_stage Stage;
  std::string Parameters;

  SpecParPass(PassBuilder &Builder, OptimizationLevel Level, sp_stage Stage, StringRef Parameters)
      : Builder(Builder), Level(Level), Stage(Stage), Parameters(Parameters) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Modules) {
    // Outlining takes the addresses of globals, and GlobalsAA outlives any change unless told.
    const bool HadGlobalsAA = Modules.getCachedResult<GlobalsAA>(M) != nullptr;
    PreservedAnalyses None = PreservedAnalyses::none();
    None.abandon<GlobalsAA>();
    Modules.invalidate(M, None);
    Session Run{Builder, Level, Modules,
                Modules.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager()};
    Current = &Run;
    specpar_run(wrap(&M), Stage, Parameters.c_str());
    Current = nullptr;
    Modules.invalidate(M, None);
    if (HadGlobalsAA)
      Modules.getResult<GlobalsAA>(M);
    return PreservedAnalyses::none();
  }

  static StringRef name() { return "spec-par"; }
  static bool isRequired() { return true; }
};

bool isPreLink(ThinOrFullLTOPhase Phase) {
  return Phase == ThinOrFullLTOPhase::ThinLTOPreLink || Phase == ThinOrFullLTOPhase::FullLTOPreLink;
}

void registerCallbacks(PassBuilder &PB) {
  PB.registerPipelineParsingCallback(
      [&PB](StringRef Name, ModulePassManager &Passes, ArrayRef<PassBuilder::PipelineElement>) {
        const bool Print = Name.consume_front("print<") && Name.consume_back(">");
        if (!Name.consume_front("spec-par") ||
            !(Name.empty() || (Name.consume_front("<") && Name.consume_back(">"))))
          return false;
        Passes.addPass(
            SpecParPass(PB, OptimizationLevel::O3, Print ? SP_STAGE_PRINT : SP_STAGE_OPT, Name));
        return true;
      });
  PB.registerPipelineStartEPCallback([&PB](ModulePassManager &Passes, OptimizationLevel Level) {
    Passes.addPass(SpecParPass(PB, Level, SP_STAGE_START, Options));
  });
  PB.registerOptimizerEarlyEPCallback([&PB](ModulePassManager &Passes, OptimizationLevel Level,
                                            ThinOrFullLTOPhase Phase) {
    Passes.addPass(
        SpecParPass(PB, Level, isPreLink(Phase) ? SP_STAGE_PRE_LINK : SP_STAGE_COMPILE, Options));
  });
  PB.registerOptimizerLastEPCallback(
      [&PB](ModulePassManager &Passes, OptimizationLevel Level, ThinOrFullLTOPhase Phase) {
        if (isPreLink(Phase))
          Passes.addPass(SpecParPass(PB, Level, SP_STAGE_OPTIMISED, ""));
      });
  PB.registerFullLinkTimeOptimizationEarlyEPCallback(
      [&PB](ModulePassManager &Passes, OptimizationLevel Level) {
        Passes.addPass(SpecParPass(PB, Level, SP_STAGE_FULL_LINK, Options));
      });
}

} // namespace

extern "C" __attribute__((visibility("default"))) PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "SpecPar", SPECPAR_VERSION, registerCallbacks};
}
