set(LLVM_TARGET_DEFINITIONS Passes.td)
mlir_tablegen(Passes.h.inc -gen-pass-decls -name Gk)

set(script ${PROJECT_SOURCE_DIR}/tools/cmake/WriteRecord.cmake)
add_custom_command(OUTPUT Options.inc
  COMMAND ${CMAKE_COMMAND} -DTABLEGEN=${LLVM_TOOLS_BINARY_DIR}/llvm-tblgen
          "-DINCLUDES=${PROJECT_SOURCE_DIR}/include;${MLIR_INCLUDE_DIRS}"
          -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/Passes.td -DRECORD=OptionTable
          -DOUTPUT=Options.inc -P ${script}
  DEPENDS Options.td Passes.td ${script}
  VERBATIM)
list(APPEND TABLEGEN_OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/Options.inc)
add_public_tablegen_target(gkPassesIncGen)
