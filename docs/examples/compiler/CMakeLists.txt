cmake_minimum_required(VERSION 3.22)
project(Toy LANGUAGES C CXX)

find_package(GraphKernel 0.1 REQUIRED)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include_directories(SYSTEM ${PROJECT_BINARY_DIR} ${GraphKernel_INCLUDE_DIR} ${MLIR_INCLUDE_DIRS})

set(LLVM_TARGET_DEFINITIONS Toy.td)
mlir_tablegen(ToyDialect.h.inc -gen-dialect-decls -dialect=toy)
mlir_tablegen(ToyDialect.cpp.inc -gen-dialect-defs -dialect=toy)
mlir_tablegen(ToyOps.h.inc -gen-op-decls)
mlir_tablegen(ToyOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(ToyIncGen)

add_executable(toy toy.cpp)
add_dependencies(toy ToyIncGen)
target_link_libraries(toy PRIVATE gk::Compile)
