# The Python package links these two as well. The first needs no compiler.
add_library(gkCRunObjects OBJECT Model.cpp Run.cpp)
gk_use_internal_headers(gkCRunObjects)
add_library(gkCObjects OBJECT Compile.cpp Describe.cpp Key.cpp Source.cpp)
target_link_libraries(gkCObjects PUBLIC gk::Describe)
gk_use_mlir(gkCObjects)

add_library(gkC SHARED)
add_library(gk::C ALIAS gkC)
target_link_libraries(gkC PRIVATE gkCObjects gkCRunObjects)
set_target_properties(gkC PROPERTIES OUTPUT_NAME GraphKernel)

add_library(gkCRuntime SHARED OwnThreads.cpp)
add_library(gk::CRuntime ALIAS gkCRuntime)
gk_use_internal_headers(gkCRuntime)
target_link_libraries(gkCRuntime PRIVATE gkCRunObjects gk::Runtime)
set_target_properties(gkCRuntime PROPERTIES OUTPUT_NAME GraphKernelRuntime)
# Its threads never end, so it must stay loaded.
target_link_options(gkCRuntime PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--as-needed,-z,nodelete>")

foreach(library gkC gkCRuntime)
  set_target_properties(${library} PROPERTIES SOVERSION 0)
  # The cache's keys hold the build's id.
  target_link_options(${library} PRIVATE
    "$<$<PLATFORM_ID:Linux>:LINKER:--build-id,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map>")
endforeach()
