# A wheel holds only the parts of MLIR and LLVM that it uses, and exports none of their symbols.
# Their shared libraries would bring a dozen more, under names that other packages load too.
file(GLOB GK_STATIC_LIBRARIES ${LLVM_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
find_library(GK_ZSTD_ARCHIVE libzstd.a REQUIRED)
list(APPEND GK_STATIC_LIBRARIES ${GK_ZSTD_ARCHIVE})

# A linker script, as MLIR's own targets for the archives depend on the shared LLVM.
set(GK_MLIR_LIBRARIES ${PROJECT_BINARY_DIR}/lib/libStaticMLIR.a)
list(JOIN GK_STATIC_LIBRARIES "\" \"" archives)
file(CONFIGURE OUTPUT ${GK_MLIR_LIBRARIES} CONTENT "GROUP(\"${archives}\" -lz)\n")
