// Helpers for emitting an op again.

#include "Rebuilding.h"

#include "Dialect/Plain.h"

using namespace gk;

mlir::Operation *gk::rebuild(Emitter &emit, mlir::Operation *op, mlir::ValueRange operands,
                             mlir::TypeRange results) {
  mlir::Operation *copy = emit.getOpBuilder().clone(*op);
  for (mlir::NamedAttribute mark : op->getDiscardableAttrs())
    if (mark.getName() != plainAttr && mark.getName() != addsMasksAttr)
      copy->removeDiscardableAttr(mark.getName());
  copy->setOperands(operands);
  for (auto [result, type] : llvm::zip_equal(copy->getResults(), results))
    result.setType(type);
  return copy;
}

bool gk::mayCure(Emitter &emit, llvm::StringRef role) {
  return emit.getViolations().empty() || emit.findViolation(role) ||
         emit.findViolation(Violation::Unwritable);
}

int64_t gk::findAdmitted(Emitter &emit, llvm::StringRef role, int64_t size,
                         llvm::function_ref<bool(int64_t)> suits) {
  const Violation *broken = emit.findViolation(role);
  int64_t most =
      broken ? std::llround(std::clamp<double>(broken->limit.max, 0, static_cast<double>(size)))
             : (size + 1) / 2;
  for (int64_t part = std::min(most, size - 1); part > 0; --part)
    if ((!suits || suits(part)) && (!broken || broken->limit.admits(part)))
      return part;
  return 0;
}

Tensor gk::isolateAxes(Tensor x, llvm::ArrayRef<int64_t> axes) {
  if (axes.empty() || axes.back() - axes.front() + 1 != std::ssize(axes))
    return {};
  return reshape(x, {countAlong(x, Axes::before(axes.front())), countAlong(x, Axes::of(axes)),
                     countAlong(x, Axes::startingAt(axes.back() + 1))});
}
