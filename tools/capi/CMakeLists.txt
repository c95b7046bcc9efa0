add_library(gkC SHARED Model.cpp Run.cpp)
add_library(gk::C ALIAS gkC)
target_link_libraries(gkC PRIVATE gk::Compile)
gk_use_internal_headers(gkC)
target_precompile_headers(gkC REUSE_FROM gkPrecompiled)
# CMake's gkC_EXPORTS would not match the precompiled header.
set_target_properties(gkC PROPERTIES
  OUTPUT_NAME GraphKernel SOVERSION ${PROJECT_VERSION_MAJOR} DEFINE_SYMBOL "")
target_link_options(gkC PRIVATE
  $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map>)
