find_library(SPECPAR_LIBOMP omp PATHS ${SPECPAR_LLVM_LIBDIR} NO_DEFAULT_PATH REQUIRED)
find_library(SPECPAR_LIBJANSSON jansson REQUIRED)

# The plugin proves and decides what it can with the same code that the runtime does the rest with.
add_library(specpar_footprint OBJECT footprint/evaluate.c footprint/overlap.c
  decision/trees.c decision/walk.c)

# The runtime, the tool and the plugin share the profile's format.
file(GLOB sources CONFIGURE_DEPENDS profile/file/*.c)
add_library(specpar_profile_file OBJECT ${sources})
target_link_libraries(specpar_profile_file PUBLIC ${SPECPAR_LIBJANSSON})

file(GLOB sources CONFIGURE_DEPENDS core/*.c memory/*.c policy/*.c profile/*.c schemes/*.c)
add_library(specpar_objects OBJECT ${sources})
target_include_directories(specpar_objects PRIVATE .)

foreach(kind SHARED STATIC)
  string(TOLOWER specpar_${kind} name)
  add_library(${name} ${kind} $<TARGET_OBJECTS:specpar_objects> $<TARGET_OBJECTS:specpar_footprint>
                              $<TARGET_OBJECTS:specpar_profile_file>)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME specpar)
  target_link_libraries(${name} PUBLIC ${SPECPAR_LIBOMP} ${SPECPAR_LIBJANSSON} m)
endforeach()
# Workers and key destructors must outlive a dlclose. Binding now keeps a chunk out of the loader.
target_link_options(specpar_shared PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)

# The hooks become bitcode, which the plugin embeds.
foreach(name hooks journal library)
  add_library(specpar_${name} OBJECT hooks/${name}.c)
  target_compile_options(specpar_${name} PRIVATE -emit-llvm -O2 -g0 -fno-strict-aliasing)
endforeach()
# Its loops must stay plain loops, for the plugin to analyse.
target_compile_options(specpar_library PRIVATE -fno-builtin -fno-vectorize -fno-unroll-loops)

configure_file(include/specpar.h ${PROJECT_BINARY_DIR}/include/specpar.h COPYONLY)
