// Appends single instructions of the LLVM dialect.

#ifndef GK_LIB_CODEGEN_EMIT_WRITER_H
#define GK_LIB_CODEGEN_EMIT_WRITER_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace gk {

class Writer {
public:
  explicit Writer(mlir::MLIRContext *context)
      : builder(context), loc(builder.getUnknownLoc()), i64(builder.getI64Type()),
        pointerType(mlir::LLVM::LLVMPointerType::get(context)) {}
  Writer(const Writer &) = delete;

  template <typename Op, typename... Args>
  Op emit(Args &&...args) {
    return Op::create(builder, loc, std::forward<Args>(args)...);
  }

  // Users' tensors need not be aligned, even to their elements.
  mlir::Value load(mlir::Type type, mlir::Value pointer) {
    return emit<mlir::LLVM::LoadOp>(type, pointer, 1);
  }
  void store(mlir::Value value, mlir::Value pointer) {
    emit<mlir::LLVM::StoreOp>(value, pointer, 1);
  }
  /// Asks for a cache line, for the first or second level. Any address will do.
  void prefetch(mlir::Value pointer, bool forWriting, int level = 1) {
    emit<mlir::LLVM::Prefetch>(pointer, forWriting ? 1 : 0, /*hint=*/4 - level, /*cache=*/1);
  }

  mlir::OpBuilder builder;
  mlir::Location loc;
  mlir::Type i64, pointerType;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_WRITER_H
