configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# The tests spend their time in the libraries, and build three times as fast like this. The
# precompiled header does not depend on the level, though Clang would compare it. GCC reads the
# header's source instead.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_PCH_WARN_INVALID OFF)
  add_compile_options(-O0 $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Xclang=-fno-validate-pch>)
endif()

add_subdirectory(unit)

add_library(gkSwishPlugin MODULE ${PROJECT_SOURCE_DIR}/docs/examples/plugin/Swish.cpp)
target_link_libraries(gkSwishPlugin PUBLIC gk::Expand)
gk_use_mlir(gkSwishPlugin)
add_subdirectory(Harness)
add_subdirectory(Fuzz)
add_subdirectory(Expand/Proof)

find_package(Threads REQUIRED)
add_executable(gk-c-test Tools/Inputs/c-api.c)
target_link_libraries(gk-c-test PRIVATE gk::C Threads::Threads)
set_target_properties(gk-c-test PROPERTIES LINKER_LANGUAGE CXX)

# The default target leaves the tests out.
gk_find_targets(test_programs EXECUTABLE .)
list(FILTER test_programs EXCLUDE REGEX ^gk-fuzz-)
add_custom_target(gk-test-programs)
add_dependencies(gk-test-programs gkSwishPlugin ${test_programs})
