cmake_minimum_required(VERSION 3.22)
project(Headers LANGUAGES CXX)

find_package(GraphKernel 0.1 REQUIRED)

file(GLOB_RECURSE headers RELATIVE ${GraphKernel_INCLUDE_DIR} ${GraphKernel_INCLUDE_DIR}/*.h)
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n")
file(WRITE ${PROJECT_BINARY_DIR}/headers.cpp ${headers})
add_library(headers OBJECT ${PROJECT_BINARY_DIR}/headers.cpp)
target_link_libraries(headers PRIVATE
  gk::C gk::Compile gk::Dialect gk::Engine gk::Expand gk::Passes gk::Runtime)
