// A total that takes its terms one at a time, and does not drift however many there are.

#ifndef GK_LIB_CODEGEN_EMIT_RUNNINGTOTAL_H
#define GK_LIB_CODEGEN_EMIT_RUNNINGTOTAL_H

#include "Code.h"

#include "Schedule/Accumulators.h"

namespace gk {

struct RunningTotal : TotalFormat {
  using Parts = llvm::SmallVector<mlir::Value>;
  using TotalFormat::TotalFormat;

  Parts start(Code &code, mlir::Value first) const;
  Parts add(Code &code, llvm::ArrayRef<mlir::Value> parts, mlir::Value term) const;
  mlir::Value read(Code &code, llvm::ArrayRef<mlir::Value> parts) const;
  /// A total of one lane, combined with each lane of `terms`.
  mlir::Value readWith(Code &code, llvm::ArrayRef<mlir::Value> parts, mlir::Value terms) const;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_RUNNINGTOTAL_H
