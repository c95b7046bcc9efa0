// A total that takes its terms one at a time, and does not drift however many there are.

#ifndef GK_LIB_CODEGEN_EMIT_RUNNINGTOTAL_H
#define GK_LIB_CODEGEN_EMIT_RUNNINGTOTAL_H

#include "Code.h"

namespace gk {

/// Sums and products of floats run in f64. A sum of f64 has a second part: by how much rounding has
/// made the first too large.
class RunningTotal {
public:
  using Parts = llvm::SmallVector<mlir::Value>;

  /// Unless it `mayWiden`, it is a plain element.
  RunningTotal(Combiner combiner, mlir::Type element, bool mayWiden = true);

  /// Whether it holds more than an element does.
  bool isWide() const { return type != element || partCount > 1; }

  Parts start(Code &code, mlir::Value first) const;
  Parts add(Code &code, llvm::ArrayRef<mlir::Value> parts, mlir::Value term) const;
  mlir::Value read(Code &code, llvm::ArrayRef<mlir::Value> parts) const;
  /// A total of one lane, combined with each lane of `terms`.
  mlir::Value readWith(Code &code, llvm::ArrayRef<mlir::Value> parts, mlir::Value terms) const;

  Combiner combiner;
  /// `type` is that of the parts, of the terms and of what `read` gives.
  mlir::Type element, type;
  int64_t partCount = 1;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_RUNNINGTOTAL_H
