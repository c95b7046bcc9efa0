cmake_minimum_required(VERSION 3.22)
project(Host LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(GraphKernel SOURCE_DIR ${GRAPHKERNEL})
FetchContent_MakeAvailable(GraphKernel)

file(WRITE ${PROJECT_BINARY_DIR}/main.cpp "int main() {}")
add_executable(apart ${PROJECT_BINARY_DIR}/main.cpp)
add_executable(user ${PROJECT_BINARY_DIR}/main.cpp)
target_link_libraries(user PRIVATE gk::Compile)
set_target_properties(apart user PROPERTIES EXPORT_COMPILE_COMMANDS ON)
