cmake_minimum_required(VERSION 3.22)
# LLVM's package runs C feature checks, so C must be enabled.
project(GraphKernel VERSION 0.1.0 LANGUAGES C CXX)

option(GK_WERROR "Treat compiler warnings as errors" OFF)
option(GK_ENABLE_ONNX "Build the ONNX importer, which needs protobuf" ON)
option(GK_ENABLE_PYTHON "Build the Python package, which needs Python's headers" OFF)

find_package(MLIR 22.1 REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR} ${PROJECT_SOURCE_DIR}/tools/cmake)
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(GraphKernelTargets)

add_subdirectory(include/gk/Dialect)
add_subdirectory(include/gk/Passes)
add_subdirectory(lib)
add_subdirectory(passes)
add_subdirectory(tools)
include(Install)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(test EXCLUDE_FROM_ALL)
endif()
