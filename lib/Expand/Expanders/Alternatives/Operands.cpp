// Looks back from an operand. Constants are not folded yet, so the interpreter computes them.

#include "Operands.h"

#include "Dialect/ErrorTrap.h"
#include "Expand/Seams.h"
#include "Expand/Target/Constants.h"
#include "Interpreter/Elements.h"
#include "Interpreter/Interpreter.h"
#include "gk/Dialect/ActivationOps.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace gk;
using mlir::Operation;
using mlir::Value;

Tensor gk::getUnrepeated(Tensor x) {
  if (mlir::SplatElementsAttr splat;
      x.getRank() > 0 && matchPattern(x.getValue(), m_Constant(&splat)) && !splat.empty())
    return x.getBuilder().constant(splat.resizeSplat(x.getType().clone(ShapeRef())));
  auto broadcast = x.getValue().getDefiningOp<BroadcastToOp>();
  return broadcast ? getUnrepeated(x.getBuilder().tensor(broadcast.getInput())) : x;
}

std::optional<double> gk::findNumber(Tensor x) {
  if (!isConstant(getUnrepeated(x).getValue()))
    return std::nullopt;
  ElementRange range = getRange(x);
  return range.low == range.high && !range.mayBeNan ? std::optional(range.low) : std::nullopt;
}

/// The ops that a constant comes from, producers first.
static void listSources(Value constant, llvm::SetVector<Operation *> &ops) {
  Operation *op = constant.getDefiningOp();
  if (ops.contains(op))
    return;
  for (Value operand : op->getOperands())
    listSources(operand, ops);
  ops.insert(op);
}

std::optional<Shape> gk::findIntegers(Tensor x) {
  constexpr int64_t maxElements = 1 << 14;
  mlir::MLIRContext *context = x.getType().getContext();
  if (!isConstant(x.getValue()) || x.getType().getNumElements() > maxElements ||
      !context->getLoadedDialect<mlir::func::FuncDialect>())
    return std::nullopt;

  mlir::OpBuilder ir(context);
  mlir::Location location = x.getValue().getLoc();
  mlir::OwningOpRef<mlir::func::FuncOp> function =
      mlir::func::FuncOp::create(location, "constant", ir.getFunctionType({}, {x.getType()}));
  ir.setInsertionPointToEnd(function->addEntryBlock());
  llvm::SetVector<Operation *> sources;
  listSources(x.getValue(), sources);
  mlir::IRMapping copies;
  for (Operation *op : sources)
    ir.clone(*op, copies);
  mlir::func::ReturnOp::create(ir, location, copies.lookup(x.getValue()));

  ErrorTrap trap(context);
  auto results = interpret(*function, {});
  if (failed(results))
    return std::nullopt;
  interpreter::Dense values = interpreter::load(results->front());
  return llvm::map_to_vector(llvm::seq(values.count()), [&](int64_t index) -> int64_t {
    return std::min<interpreter::Integer>(values.data<interpreter::Integer>()[index], INT64_MAX);
  });
}

bool gk::showsArgument(Value value) {
  Operation *op = value.getDefiningOp();
  return !op || (isView(op) && showsArgument(op->getOperand(0)));
}

bool gk::isOnlyReadNarrowed(Value value) {
  return !value.use_empty() && llvm::all_of(value.getUsers(), [](Operation *user) {
    return isTypeSeam(user) && mlir::getElementTypeOrSelf(user->getResult(0)).isInteger(32);
  });
}

size_t gk::hashOperandFacts(Operation *op) {
  // Few forms of ops on floats depend on their ranges, and finding each would be slow.
  bool readsFloatRanges = llvm::isa<SelectOp, CompareOp, CastOp, LeakyReluOp>(op);
  llvm::hash_code hash = 0;
  for (mlir::ValueRange values :
       {mlir::ValueRange(op->getOperands()), mlir::ValueRange(op->getResults())})
    for (Value value : values) {
      auto type = llvm::dyn_cast<mlir::RankedTensorType>(value.getType());
      if (!type || !(readsFloatRanges || type.getElementType().isInteger()))
        continue;
      ElementRange range = getRange(value);
      hash = llvm::hash_combine(hash, llvm::bit_cast<uint64_t>(range.low + 0.0),
                                llvm::bit_cast<uint64_t>(range.high + 0.0), range.mayBeNan,
                                showsArgument(value),
                                value.getDefiningOp() == op && isOnlyReadNarrowed(value));
      while (auto broadcast = value.getDefiningOp<BroadcastToOp>())
        value = broadcast.getInput();
      llvm::SetVector<Operation *> sources;
      if (type.getElementType().isInteger() && isConstant(value))
        listSources(value, sources);
      for (Operation *source : sources)
        hash = llvm::hash_combine(hash, source->getName(), source->getAttrDictionary());
    }
  return hash;
}
