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

  /// Emits the body of a branch, and then forgets the sizes that it computed.
  virtual void inBranch(llvm::function_ref<void()> body) { body(); }

  Int evaluate(const Extent &extent);
  /// Computes a symbol that is a function of other extents.
  Int derive(const Symbol &symbol);

  mlir::Value advance(mlir::Value pointer, mlir::Type element, const Int &count);
  /// Memory of the thread's own, which lives as long as the function.
  virtual mlir::Value allocate(mlir::Type element, int64_t count);
  /// The same for a count that may differ from call to call. Only a task can have that.
  virtual mlir::Value allocateExtent(mlir::Type element, const Extent &count);
  /// A constant of the module, with `value` in each of so many elements.
  mlir::Value getRepeated(mlir::TypedAttr value, int64_t count);

  /// What a chain defines for the steps of its tile.
  llvm::DenseMap<SymbolId, Int> localSymbols;
  llvm::DenseMap<BufferId, mlir::Value> localBuffers;

  const Machine &machine;
  const bool fastMath;
  SizeAnalysis &sizes;
  ElementMath math;
  mlir::LLVM::LLVMFuncOp function;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_CODE_H
