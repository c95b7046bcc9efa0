# The settings that every GraphKernel target shares, and the functions that apply them.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Files share most of their template instances, so a folder compiles and lints as one unit.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
function(gk_group_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${target}${folder}")
  endforeach()
endfunction()

# Without a build type, the code is optimised and keeps its assertions.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  add_compile_options(-O2)
endif()
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
                    $<$<BOOL:${GK_WERROR}>:-Werror>)

# TableGen reads these. SYSTEM keeps warnings and clang-tidy out of code that we did not write.
include_directories(${PROJECT_SOURCE_DIR}/include)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

# Parsing MLIR's headers dwarfs compiling our code, so every target shares one precompiled header.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(gkPrecompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
target_precompile_headers(gkPrecompiled PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_LIST_DIR}/Precompiled.h>)
add_dependencies(gkPrecompiled gkPrimitivesIncGen)
# A timestamp in the precompiled header would defeat ccache.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
target_compile_options(gkPrecompiled PRIVATE
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# Headers outside include/ are internal, and go by their folder: "Fusion/Fuse.h", "Compile/Steps.h".
function(gk_use_internal_headers target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib ${PROJECT_SOURCE_DIR}/passes)
endfunction()

# Only the shared MLIR and LLVM: their static archives beside them register options twice.
set(GK_MLIR_LIBRARIES MLIR LLVM)
function(gk_use_mlir target)
  target_link_libraries(${target} PUBLIC ${GK_MLIR_LIBRARIES})
  gk_use_internal_headers(${target})
  target_precompile_headers(${target} REUSE_FROM gkPrecompiled)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  gk_group_by_folder(${target})
endfunction()

# gk_add_library(Name source... [LINK library...] [DEPENDS target...]) defines gk::Name.
function(gk_add_library name)
  cmake_parse_arguments(ARG "" "" "LINK;DEPENDS" ${ARGN})
  add_library(gk${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(gk::${name} ALIAS gk${name})
  target_link_libraries(gk${name} PUBLIC ${ARG_LINK})
  gk_use_mlir(gk${name})
  if(ARG_DEPENDS)
    add_dependencies(gk${name} ${ARG_DEPENDS})
  endif()
endfunction()

# gk_add_executable(name source... [LINK library...]) builds bin/name.
function(gk_add_executable name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PUBLIC ${ARG_LINK})
  gk_use_mlir(${name})
  # CMake's -fPIE would not match the precompiled header.
  target_compile_options(${name} PRIVATE -fPIC)
endfunction()

# gk_add_unit_test(name source... [LINK library...]) builds a GoogleTest program. lit runs every
# program whose name ends in "-tests".
function(gk_add_unit_test name)
  gk_add_executable(${name} ${ARGN})
  target_link_libraries(${name} PUBLIC GTest::gtest_main)
endfunction()
