set(LLVM_TARGET_DEFINITIONS Base.td)
mlir_tablegen(Dialect.h.inc -gen-dialect-decls -dialect=gk)
mlir_tablegen(Dialect.cpp.inc -gen-dialect-defs -dialect=gk)
mlir_tablegen(Enums.h.inc -gen-enum-decls)
mlir_tablegen(Enums.cpp.inc -gen-enum-defs)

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
gk_generate_families(gkShapeIncGen Shape)

set(LLVM_TARGET_DEFINITIONS Composite.td)
mlir_tablegen(Composite.h.inc -gen-op-interface-decls)
mlir_tablegen(Composite.cpp.inc -gen-op-interface-defs)
gk_generate_families(gkCompositesIncGen
  Activation Arithmetic Gradient Layer Layout Lookup Norm Pool Reduction Training)

set(LLVM_TARGET_DEFINITIONS Attributes.td)
mlir_tablegen(Attributes.h.inc -gen-attrdef-decls -attrdefs-dialect=gk)
mlir_tablegen(Attributes.cpp.inc -gen-attrdef-defs -attrdefs-dialect=gk)
add_public_tablegen_target(gkAttributesIncGen)
