// Which values depend on constants alone, and whether a constant may take their place.

#ifndef GK_LIB_TRANSFORMS_CONSTANTS_FACTS_H
#define GK_LIB_TRANSFORMS_CONSTANTS_FACTS_H

#include "mlir/IR/Operation.h"

namespace gk {

/// What is known of a value that depends on constants alone.
struct ConstantFacts {
  enum class Form : uint8_t {
    /// A `gk.constant`.
    Stored,
    /// Some elements of a stored or a computed value, in any order.
    StoredView,
    ComputedView,
    /// A broadcast, an iota, cheap arithmetic on those, or a widening cast of stored data. Kernels
    /// make these as they go, for less than it costs to read them.
    Repeat,
    Computed
  };

  Form form = Form::Computed;
  /// The largest constant that it comes from.
  mlir::Value source;
  /// The stored bytes that it comes from, up to its own size.
  double sourceBytes = 0;
  /// If its elements stand for those of a weight, the bytes of one in its narrowest form.
  int64_t weightWidth = 0;
  /// Whether all its elements are one number.
  bool isSplat = false;
  /// For a view, whether nothing else reads what it shows. Then a copy costs no memory.
  bool isSoleReader = false;
};

class ConstantAnalysis {
public:
  /// Without `includeChecks`, an op that can fail a call is taken to depend on its arguments.
  ConstantAnalysis(mlir::Operation *root, bool includeChecks);

  /// The ops that depend on constants alone, producers first. Constant sizes are among them.
  llvm::ArrayRef<mlir::Operation *> getOps() const { return ops; }
  /// Null unless `value` is a tensor that one of them gives.
  const ConstantFacts *lookup(mlir::Value value) const;

  /// Whether storing `value` would turn a weight into a wider type, or unpack it.
  bool dequantizes(mlir::Value value) const;
  /// Whether storing it would make much data from little.
  bool blowsUp(mlir::Value value) const;

private:
  void visit(mlir::Operation *op, bool includeChecks);
  ConstantFacts deriveComputed(mlir::OpResult result) const;
  ConstantFacts deriveView(mlir::OpResult result) const;
  bool grows(mlir::Value value) const;

  llvm::SmallVector<mlir::Operation *> ops;
  llvm::DenseMap<mlir::Value, ConstantFacts> facts;
  /// How many `gk.constant` ops name each dense attribute or resource.
  llvm::DenseMap<const void *, int> names;
};

} // namespace gk

#endif // GK_LIB_TRANSFORMS_CONSTANTS_FACTS_H
