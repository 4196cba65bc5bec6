// Remarks, errors and names from the source.
#include "bridge/session.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/JSON.h>

#include <cstring>

using namespace llvm;

namespace {

template <typename Remark>
void emit(const char *Name, LLVMMetadataRef Location, BasicBlock *Block, const char *Message) {
  Remark R("spec-par", Name, DebugLoc(cast_or_null<DILocation>(unwrap(Location))), Block);
  R << Message;
  Block->getContext().diagnose(R);
}

char *copy(StringRef Text) {
  return strdup((json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text)).c_str());
}

} // namespace

void sp_remark(enum sp_remark Kind, const char *Name, LLVMMetadataRef Location,
               LLVMBasicBlockRef Block, const char *Message) {
  if (Kind == SP_REMARK_PASSED)
    emit<OptimizationRemark>(Name, Location, unwrap(Block), Message);
  else if (Kind == SP_REMARK_MISSED)
    emit<OptimizationRemarkMissed>(Name, Location, unwrap(Block), Message);
  else
    emit<OptimizationRemarkAnalysis>(Name, Location, unwrap(Block), Message);
}

void sp_error(LLVMModuleRef M, const char *Message) { unwrap(M)->getContext().emitError(Message); }

void sp_warning(LLVMModuleRef M, const char *Message) {
  unwrap(M)->getContext().diagnose(DiagnosticInfoGeneric(Message, DS_Warning));
}

char *sp_demangle(const char *Symbol) { return copy(demangle(Symbol)); }

char *sp_source_file(LLVMMetadataRef Location, LLVMModuleRef M) {
  return copy(Location ? unwrap<DILocation>(Location)->getFilename()
                       : StringRef(unwrap(M)->getSourceFileName()));
}

// Flang gives every module the same name.
char *sp_main_file(LLVMModuleRef M) {
  const NamedMDNode *Units = unwrap(M)->getNamedMetadata("llvm.dbg.cu");
  return Units && Units->getNumOperands()
             ? copy(cast<DICompileUnit>(Units->getOperand(0))->getFilename())
             : sp_source_file(nullptr, M);
}

char *sp_source_function(LLVMMetadataRef Location, LLVMValueRef Fn) {
  const StringRef Name =
      Location ? unwrap<DILocation>(Location)->getScope()->getSubprogram()->getName() : "";
  return copy(Name.empty() ? demangle(unwrap(Fn)->getName()) : Name.str());
}

unsigned sp_source_function_line(LLVMMetadataRef Location) {
  return unwrap<DILocation>(Location)->getScope()->getSubprogram()->getLine();
}
