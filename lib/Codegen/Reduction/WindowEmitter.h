// Emits `#gk.window`.

#ifndef GK_LIB_CODEGEN_REDUCTION_WINDOWEMITTER_H
#define GK_LIB_CODEGEN_REDUCTION_WINDOWEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "Schedule/Window.h"

namespace gk {

class WindowEmitter : public StepEmitter {
public:
  WindowEmitter(const WindowStep &step, const KernelPlan &plan);

  Tiling divide(Code &code) const override;

private:
  /// The place of a node's value in a tile: equal places hold equal values.
  using Place = std::vector<int64_t>;

  void emitUnit(Code &code, const Box &unit) const override;
  void emitTile(Code &code, Point &row, const Int &first) const;
  void addLine(Code &code, Point &line, const Int &first) const;
  Place locate(NodeId node, int64_t position, int64_t tap) const;

  const WindowStep &step;
  const Node &total;
  mlir::Type type;
  /// A term is one of these, or the product of two.
  llvm::ArrayRef<NodeId> factors;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_REDUCTION_WINDOWEMITTER_H
