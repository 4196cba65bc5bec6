# The drop-in compiler drivers and the specpar command.

function(add_driver name compiler)
  add_executable(${name} driver/containers.c driver/main.c driver/request.c driver/response_file.c)
  target_compile_definitions(${name} PRIVATE DRIVER_NAME="${name}" DRIVER_COMPILER="${compiler}"
                                             LLVM_BINDIR="${SPECPAR_LLVM_BINDIR}"
                                             LLVM_VERSION="${SPECPAR_LLVM_VERSION}")
endfunction()

add_driver(specpar-cc clang)
add_driver(specpar-c++ clang++)
add_driver(specpar-fc flang)

add_executable(specpar_tool specpar/main.c specpar/commands.c specpar/run.c specpar/schemes.c
                            specpar/profile.c specpar/profile_merge.c specpar/profile_show.c
                            specpar/launcher/attempt.c specpar/launcher/input.c
                            specpar/launcher/output.c specpar/launcher/signals.c
                            specpar/launcher/spool.c specpar/launcher/supervise.c)
target_link_libraries(specpar_tool PRIVATE specpar_profile_file)
set_target_properties(specpar_tool PROPERTIES OUTPUT_NAME specpar)
