cmake_minimum_required(VERSION 3.22)
project(Swish LANGUAGES CXX)

find_package(GraphKernel 0.1 REQUIRED)

add_library(swish MODULE Swish.cpp)
target_link_libraries(swish PRIVATE gk::Expand)
