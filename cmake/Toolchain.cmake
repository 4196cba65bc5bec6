# Finds LLVM and makes its clang the project's compiler. The hooks are embedded in the plugin as
# bitcode, so the compiler that builds them must match the LLVM that loads the plugin.
set(SPECPAR_LLVM_VERSION 22)
find_program(SPECPAR_LLVM_CONFIG llvm-config-${SPECPAR_LLVM_VERSION} REQUIRED)
foreach(part bindir libdir includedir)
  string(TOUPPER ${part} name)
  execute_process(COMMAND ${SPECPAR_LLVM_CONFIG} --${part} OUTPUT_VARIABLE SPECPAR_LLVM_${name}
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()
set(CMAKE_C_COMPILER ${SPECPAR_LLVM_BINDIR}/clang)
set(CMAKE_CXX_COMPILER ${SPECPAR_LLVM_BINDIR}/clang++)
