cmake_minimum_required(VERSION 3.22)
project(Classify LANGUAGES C)

find_package(GraphKernel 0.1 REQUIRED COMPONENTS Tools)

add_custom_command(OUTPUT model.o model.h DEPENDS model.mlir VERBATIM
                   COMMAND gk::gk-compile ${PROJECT_SOURCE_DIR}/model.mlir -o model.o)

add_executable(classify main.c model.o model.h)
target_include_directories(classify PRIVATE ${PROJECT_BINARY_DIR})
