find_package(OpenMP REQUIRED COMPONENTS CXX)

# Not gk_add_library: the runtime needs neither MLIR nor LLVM.
add_library(gkRuntime STATIC
  Array.cpp
  Memory.cpp
  Npy.cpp
  OutputFile.cpp
  Threads.cpp
)
add_library(gk::Runtime ALIAS gkRuntime)
gk_use_internal_headers(gkRuntime)
target_link_libraries(gkRuntime PRIVATE OpenMP::OpenMP_CXX)
# An object of its own, so that the Python package can link the rest without OpenMP.
set_property(SOURCE Threads.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
