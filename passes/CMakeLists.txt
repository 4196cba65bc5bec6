# The plugin links no LLVM library: it uses that of the program that loads it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(SpecPar MODULE ${sources} $<TARGET_OBJECTS:specpar_footprint>)
target_link_libraries(SpecPar PRIVATE specpar_profile_file)
set_target_properties(SpecPar PROPERTIES PREFIX "")
target_include_directories(SpecPar PRIVATE .)
target_include_directories(SpecPar SYSTEM PRIVATE ${SPECPAR_LLVM_INCLUDEDIR})
target_compile_options(SpecPar PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -g1>)

add_dependencies(SpecPar specpar_hooks specpar_journal specpar_library)
file(GLOB embedded ../runtime/hooks/*.c ../runtime/include/specpar/*.h)
set_source_files_properties(support/hooks.c PROPERTIES
  OBJECT_DEPENDS "${embedded}"
  COMPILE_OPTIONS -Wno-c23-extensions
  COMPILE_DEFINITIONS "SPECPAR_HOOKS_BITCODE=\"$<TARGET_OBJECTS:specpar_hooks>\";\
SPECPAR_JOURNAL_BITCODE=\"$<TARGET_OBJECTS:specpar_journal>\";\
SPECPAR_LIBRARY_BITCODE=\"$<TARGET_OBJECTS:specpar_library>\"")
