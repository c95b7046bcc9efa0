# The Python package links these too.
add_library(gkCObjects OBJECT Describe.cpp Model.cpp Run.cpp)
target_link_libraries(gkCObjects PUBLIC gk::Describe)
gk_use_mlir(gkCObjects)

add_library(gkC SHARED)
add_library(gk::C ALIAS gkC)
target_link_libraries(gkC PRIVATE gkCObjects)
set_target_properties(gkC PROPERTIES OUTPUT_NAME GraphKernel SOVERSION 0)
target_link_options(gkC PRIVATE
  $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map>)
