find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(GK_XXHASH_INCLUDE_DIR xxhash.h REQUIRED NO_SYSTEM_ENVIRONMENT_PATH)

# Not gk_add_library: the runtime needs neither MLIR nor LLVM.
add_library(gkRuntime STATIC
  Array.cpp
  Cache.cpp
  LoadedModel.cpp
  Memory.cpp
  ModelFile.cpp
  Npy.cpp
  OutputFile.cpp
  Pool.cpp
  Processor.cpp
  Signature.cpp
  Threads.cpp
)
add_library(gk::Runtime ALIAS gkRuntime)
gk_use_internal_headers(gkRuntime)
target_include_directories(gkRuntime SYSTEM PRIVATE ${GK_XXHASH_INCLUDE_DIR})
target_link_libraries(gkRuntime PRIVATE OpenMP::OpenMP_CXX)
set_target_properties(gkRuntime PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# An object of its own, so that a library can link the rest without OpenMP.
set_property(SOURCE Threads.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
