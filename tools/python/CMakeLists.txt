# The Python package. In the build tree it is ready to import from python/.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/graphkernel)
include_directories(.)
include_directories(SYSTEM ${Python_INCLUDE_DIRS})

# The path of a call needs no MLIR, and every microsecond of it shows.
add_library(gkPythonCall OBJECT
  Binding.cpp
  Call/Block.cpp
  Call/Callable.cpp
  Call/Model.cpp
  Call/NumPy.cpp
  Call/Threads.cpp
  Call/Torch.cpp
)
set_target_properties(gkPythonCall PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(gkPythonCall PRIVATE ${PROJECT_SOURCE_DIR}/lib)

add_library(gkPython MODULE
  Legal.cpp Source.cpp Trace/Graph.cpp Trace/GraphFunctions.cpp Trace/Recipes.cpp)
target_link_libraries(gkPython PRIVATE gkPythonCall gkCObjects gkCRunObjects)
gk_use_mlir(gkPython)
set_target_properties(gkPython PROPERTIES
  OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package} DEFINE_SYMBOL "")
target_link_options(gkPython PRIVATE
  LINKER:--as-needed LINKER:--build-id LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
# A RUNPATH would hide the interpreter's RPATH, and with it the newer libstdc++ that a conda
# environment's other packages need.
target_link_options(gkPython PRIVATE LINKER:--disable-new-dtags)

file(GLOB families CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/gk/Dialect/*.td)
add_custom_command(OUTPUT ${package}/_ops.py
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_ops.py ${package}/_ops.py
          $<TARGET_FILE:llvm-tblgen> ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS}
  DEPENDS generate_ops.py graphkernel/_numpy.py ${families}
  VERBATIM
)
add_custom_target(gk-python ALL DEPENDS gkPython ${package}/_ops.py)

# Links, so that an edit needs no build, and the metadata that PyTorch finds the back end by.
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/graphkernel graphkernel/*)
list(REMOVE_ITEM sources __pycache__)
foreach(source ${sources})
  file(RELATIVE_PATH original ${package} ${CMAKE_CURRENT_SOURCE_DIR}/graphkernel/${source})
  file(CREATE_LINK ${original} ${package}/${source} SYMBOLIC)
endforeach()
file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml backend REGEX "^graphkernel = ")
string(REPLACE "\"" "" backend ${backend})
file(WRITE ${package}.dist-info/entry_points.txt "[torch_dynamo_backends]\n${backend}\n")
file(WRITE ${package}.dist-info/METADATA "Name: graphkernel\nVersion: ${PROJECT_VERSION}\n")

if(NOT SKBUILD)
  return()
endif()

# The wheel. scikit-build-core adds the Python sources, and auditwheel the shared libraries.
include(Licences)
target_link_options(gkPython PRIVATE LINKER:--gc-sections)
set_target_properties(gkPython PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS gkPython DESTINATION graphkernel COMPONENT Python)
install(FILES ${package}/_ops.py DESTINATION graphkernel COMPONENT Python)
gk_install_licences(TARGETS gkPython DESTINATION graphkernel/licences COMPONENT Python)
install(CODE "gk_copy_licences(graphkernel/licences [[${GK_ZSTD_ARCHIVE}]]
  [[${LLVM_LIBRARY_DIR}/libLLVMSupport.a]] [[${LLVM_LIBRARY_DIR}/libMLIRIR.a]])" COMPONENT Python)
