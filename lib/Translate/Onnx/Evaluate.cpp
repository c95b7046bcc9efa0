// Hands the interpreter a function of that one op.

#include "Evaluate.h"

#include "Dialect/ErrorTrap.h"
#include "Dialect/Resources.h"
#include "Interpreter/Interpreter.h"
#include "gk/Dialect/Ops.h"

using namespace mlir;
using namespace gk;

DenseElementsAttr onnx_import::evaluateOp(OpResult result, ArrayRef<Attribute> operands,
                                          RankedTensorType type) {
  Operation *op = result.getOwner();
  OpBuilder ir(op->getContext());
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(op->getLoc(), "constant", ir.getFunctionType({}, type));
  ir.setInsertionPointToStart(function->addEntryBlock());
  auto constants = llvm::map_to_vector(operands, [&](Attribute operand) -> Value {
    auto elements = cast<ElementsAttr>(operand);
    return ConstantOp::create(ir, op->getLoc(), elements.getType(), elements);
  });
  Operation *copy = ir.clone(*op);
  copy->setOperands(constants);
  copy->getResult(result.getResultNumber()).setType(type);
  func::ReturnOp::create(ir, op->getLoc(), copy->getResult(result.getResultNumber()));

  ErrorTrap silence(op->getContext());
  FailureOr<SmallVector<Array>> arrays = interpret(*function, {});
  if (failed(arrays))
    return nullptr;
  const Array &array = arrays->front();
  return getDense(type, ArrayRef(reinterpret_cast<const char *>(array.data()),
                                 static_cast<size_t>(array.bytes())));
}
