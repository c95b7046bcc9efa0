// One function as it is being emitted, and where its sizes and buffers come from.

#ifndef GK_LIB_CODEGEN_EMIT_CODE_H
#define GK_LIB_CODEGEN_EMIT_CODE_H

#include "Analysis/SizeAnalysis.h"
#include "Vectors.h"

#include "Codegen/Math/ElementMath.h"
#include "Nest/Machine.h"
#include "Nest/Nest.h"
#include "Nest/Rounding.h"

namespace gk {

/// What all the code of one graph is generated for.
struct Setting {
  const Machine &machine;
  SizeAnalysis &sizes;
  /// Lets a multiply and an add contract, and a division multiply by a reciprocal.
  bool fastMath;
};

class Code : public Flow {
public:
  /// Gives `function` a body, and starts to emit there.
  Code(mlir::LLVM::LLVMFuncOp function, const Setting &setting);
  virtual ~Code() = default;

  /// Where the things that a nest names come from.
  virtual Int getSymbol(SymbolId symbol) = 0;
  virtual mlir::Value getBuffer(BufferId buffer) = 0;

  Int evaluate(const Extent &extent);

  mlir::Value advance(mlir::Value pointer, mlir::Type element, const Int &count);
  /// Memory of the thread's own, which lives as long as the function.
  virtual mlir::Value allocate(mlir::Type element, int64_t count);

  const Machine &machine;
  const bool fastMath;
  SizeAnalysis &sizes;
  ElementMath math;
  mlir::LLVM::LLVMFuncOp function;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_CODE_H
