// The instructions that multiply a few narrow terms in each lane, and add them up.

#ifndef GK_LIB_CODEGEN_CONTRACTION_DOTPRODUCTS_H
#define GK_LIB_CODEGEN_CONTRACTION_DOTPRODUCTS_H

#include "Codegen/Emit/Code.h"
#include "Schedule/Contraction/Microkernels.h"

namespace gk {

/// `sums` plus the dot products of two registers, which may have any element type. Of bytes that
/// differ in sign, `first` has the unsigned ones.
mlir::Value addDotProducts(Code &code, Microkernel::Product product, mlir::Value first,
                           mlir::Value second, mlir::Value sums);

/// The 32 bits at `address`, in so many lanes of i32.
mlir::Value broadcastWord(Code &code, mlir::Value address, int64_t lanes);
mlir::Value getWords(Code &code, uint32_t word, int64_t lanes);

} // namespace gk

#endif // GK_LIB_CODEGEN_CONTRACTION_DOTPRODUCTS_H
