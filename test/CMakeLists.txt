# Configures lit, and builds the unit tests on request only, so that a plain build does not need
# googletest.
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(unit/lit.site.cfg.py.in unit/lit.site.cfg.py @ONLY)

file(GLOB unit_cases CONFIGURE_DEPENDS unit/*.c)
add_executable(unit-tests EXCLUDE_FROM_ALL unit/shim.cpp ${unit_cases})
target_include_directories(unit-tests PRIVATE ${PROJECT_SOURCE_DIR}/runtime)
target_link_libraries(unit-tests PRIVATE specpar_static gtest_main gtest)
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                            ${CMAKE_CURRENT_BINARY_DIR}/unit)
