set(LLVM_TARGET_DEFINITIONS Base.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls -dialect=gk)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs -dialect=gk)
mlir_tablegen(Enums.h.inc -gen-enum-decls)
mlir_tablegen(Enums.cpp.inc -gen-enum-defs)

set(LLVM_TARGET_DEFINITIONS Traits.td)
mlir_tablegen(Traits.h.inc -gen-op-interface-decls)
mlir_tablegen(Traits.cpp.inc -gen-op-interface-defs)

# The builder has a function for each Gk_UnaryOp and Gk_BinaryOp, under the op's name.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ElementwiseOps.td)
file(READ ElementwiseOps.td source)
set(definition "def Gk_([A-Za-z0-9]+)[ \n]*:[ \n]*Gk_(Unary|Binary)Op<[ \n]*\"([a-z0-9_]+)\"")
string(REGEX MATCHALL "${definition}" functions "${source}")
list(TRANSFORM functions REPLACE "${definition}" "GK_FUNCTION(\\2, \\3, \\1)\n")
list(JOIN functions "" functions)
file(CONFIGURE OUTPUT ElementwiseFunctions.h.inc CONTENT "${functions}")

macro(gk_generate_families target)
  foreach(family ${ARGN})
    set(LLVM_TARGET_DEFINITIONS ${family}Ops.td)
    mlir_tablegen(${family}Ops.h.inc -gen-op-decls)
    mlir_tablegen(${family}Ops.cpp.inc -gen-op-defs)
  endforeach()
  add_public_tablegen_target(${target})
  set(TABLEGEN_OUTPUT)
endmacro()

gk_generate_families(gkPrimitivesIncGen Combining Elementwise Indexing Kernel Size View)
gk_generate_families(gkContractionsIncGen Block Convolution Packing)
gk_generate_families(gkShapeIncGen Shape)
gk_generate_families(gkSortingIncGen Bit Selection Sorting)

set(LLVM_TARGET_DEFINITIONS Composite.td)
mlir_tablegen(Composite.h.inc -gen-op-interface-decls)
mlir_tablegen(Composite.cpp.inc -gen-op-interface-defs)
gk_generate_families(gkCompositesIncGen
  Activation Arithmetic Code Gradient Layer Layout Lookup Loss Norm Optimizer Patch Pool Quant
  Random Recurrence Reduction Resample Sequence Signal Statistics Training)

set(LLVM_TARGET_DEFINITIONS Attributes.td)
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=gk)
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=gk)
add_public_tablegen_target(gkAttributesIncGen)

file(GLOB families RELATIVE ${PROJECT_SOURCE_DIR}/include *Ops.td)
list(TRANSFORM families REPLACE ".+" "include \"\\0\"\n" OUTPUT_VARIABLE includes)
list(TRANSFORM families PREPEND ${PROJECT_SOURCE_DIR}/include/)
list(JOIN includes "" includes)
file(CONFIGURE OUTPUT Families.td CONTENT "${includes}include \"gk/Dialect/Arguments.td\"\n")
set(script ${PROJECT_SOURCE_DIR}/tools/cmake/WriteRecord.cmake)
add_custom_command(OUTPUT Arguments.inc
  COMMAND ${CMAKE_COMMAND} -DTABLEGEN=${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen
          "-DINCLUDES=${PROJECT_SOURCE_DIR}/include;${MLIR_INCLUDE_DIRS}"
          -DSOURCE=Families.td -DRECORD=ArgumentTable -DOUTPUT=Arguments.inc -P ${script}
  DEPENDS ${families} Arguments.td ${CMAKE_CURRENT_BINARY_DIR}/Families.td ${script}
  VERBATIM)
add_custom_target(gkArgumentsIncGen DEPENDS Arguments.inc)
