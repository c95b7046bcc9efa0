// Comparisons, loops and branches.

#ifndef GK_LIB_CODEGEN_EMIT_FLOW_H
#define GK_LIB_CODEGEN_EMIT_FLOW_H

#include "Int.h"

namespace gk {

class Flow : public Writer {
public:
  using Predicate = mlir::LLVM::ICmpPredicate;
  using Writer::Writer;

  mlir::Value get(const Int &number) { return number.materialize(*this); }
  mlir::Value compare(Predicate predicate, const Int &a, const Int &b);
  Int select(mlir::Value condition, const Int &onTrue, const Int &onFalse);

  /// Runs `body` on 0, step, 2 * step... below `end`. LLVM is told that it mostly runs.
  void loop(const Int &end, int64_t step, llvm::function_ref<void(Int)> body) {
    loop(0, end, step, body);
  }
  /// The same from `begin` on. Returns the first position that it did not reach.
  Int loop(const Int &begin, const Int &end, int64_t step, llvm::function_ref<void(Int)> body);
  /// Runs `body` once, and again for as long as it gives true.
  void repeat(llvm::function_ref<mlir::Value()> body);
  void when(mlir::Value condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);
  /// Tells LLVM that `condition` mostly holds, so that the code behind it gets the registers.
  mlir::Value expect(mlir::Value condition);
  void unlessZero(const Int &number, llvm::function_ref<void()> body,
                  llvm::function_ref<void()> otherwise = nullptr);
  mlir::Value choose(mlir::Value condition, llvm::function_ref<mlir::Value()> then,
                     llvm::function_ref<mlir::Value()> otherwise);

  /// Variables: every loop and branch passes on what its body leaves here.
  llvm::SmallVector<mlir::Value> carried;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_FLOW_H
