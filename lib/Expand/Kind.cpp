// Lists what is known of an op. Types and attributes are unique, so their addresses stand for them.

#include "Kind.h"

#include "Expanders/Alternatives/Operands.h"
#include "Target/Constants.h"
#include "Target/Format.h"
#include "gk/Dialect/Ops.h"

#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace gk;

static void note(Kind &kind, auto unique) {
  kind.outline.push_back(reinterpret_cast<intptr_t>(unique.getAsOpaquePointer()));
}

static void describeOperand(Value operand, Kind &kind) {
  note(kind, operand.getType());
  kind.outline.push_back(isConstant(operand));
  SplatElementsAttr splat;
  matchPattern(operand, m_Constant(&splat));
  note(kind, splat);
  Operation *producer = operand.getDefiningOp();
  if (!producer || !(isView(producer) || isCheck(producer) || isa<CastOp>(producer)))
    return kind.outline.push_back(producer != nullptr);
  note(kind, producer->getName());
  if (isa<BroadcastToOp>(producer))
    describeOperand(producer->getOperand(0), kind);
}

Kind gk::getKind(Operation *op) {
  Kind kind;
  note(kind, op->getName());
  note(kind, op->getAttrDictionary());
  for (Value result : op->getResults()) {
    note(kind, result.getType());
    kind.outline.push_back(result.use_empty());
    kind.outline.push_back(isFunctionResult(result));
  }
  OperandRange operands = op->getOperands();
  for (auto [index, operand] : llvm::enumerate(operands)) {
    describeOperand(operand, kind);
    kind.outline.push_back(index > 0 && operand == operands[index - 1]);
  }
  kind.facts = hashOperandFacts(op);
  return kind;
}
