// The steps that work element by element.

#include "Graph.h"

using namespace mlir;

namespace gk::test {

static Tensor applyMath(Graph &graph, const Node &x) {
  using Function = Tensor (*)(Tensor);
  Choices &choose = graph.choose();
  switch (choose.below(5)) {
  case 0:
    return choose.among<Function>({operator-, abs, floor, ceil, round})(x);
  case 1:
    return choose.among<Function>({exp, exp, tanh, expm1, erf, erfc, atan})(x);
  case 2:
    return choose.among<Function>({sqrt, rsqrt, log, log1p})(abs(x) + 1);
  case 3:
    return choose.among<Function>({sqrt, sin, cos})(graph.exact(x));
  default:
    return x * x;
  }
}

Node applyUnary(Graph &graph, const Node &x) {
  if (x.isFloat())
    return {applyMath(graph, x), x.shape};
  if (x.isBool())
    return {~x, x.shape};
  return {graph.choose().among<Tensor (*)(Tensor)>({operator-, abs, operator~})(x), x.shape};
}

static StringRef chooseBinaryOp(Choices &choose, const Node &x) {
  if (x.isBool())
    return choose.among<StringRef>({"gk.and", "gk.or", "gk.xor", "gk.max", "gk.min"});
  if (!choose.oneIn(4))
    return choose.among<StringRef>({"gk.add", "gk.add", "gk.sub", "gk.mul", "gk.max", "gk.min"});
  if (x.isFloat())
    return choose.among<StringRef>({"gk.div", "gk.div", "gk.div", "gk.rem", "gk.pow"});
  return choose.among<StringRef>({"gk.div", "gk.rem", "gk.pow", "gk.and", "gk.or", "gk.xor",
                                  "gk.shift_left", "gk.shift_right"});
}

Node combine(Graph &graph, Node lhs, Node rhs) {
  StringRef name = chooseBinaryOp(graph.choose(), lhs);
  if (graph.choose().oneIn(2))
    std::swap(lhs, rhs);
  if (name == "gk.rem" || name == "gk.pow") {
    lhs = graph.exact(lhs);
    rhs = graph.exact(rhs);
  }
  Builder &builder = graph.getBuilder();
  // Without broadcasts, the op itself has to check dynamic sizes.
  bool isStrict =
      lhs.shape == rhs.shape && lhs.getType() == rhs.getType() && graph.choose().oneIn(2);
  SmallVector<Tensor, 3> operands{lhs, rhs};
  if (!isStrict)
    operands = builder.broadcast({operands[0], operands[1]});
  Operation *op = builder.getOpBuilder().create(
      builder.getLoc(), builder.getOpBuilder().getStringAttr(name),
      {operands[0].getValue(), operands[1].getValue()}, operands[0].getType());
  return {builder.tensor(op->getResult(0)),
          llvm::cantFail(inferBroadcastShape(lhs.shape, rhs.shape))};
}

Node applyBinary(Graph &graph, const Node &x) { return combine(graph, x, graph.makePartner(x)); }

Node applySelect(Graph &graph, const Node &x) {
  Node other = graph.makePartner(x);
  Node lhs = graph.exact(x), rhs = graph.exact(other);
  Tensor mask = compare(static_cast<Comparison>(graph.choose().below(6)), lhs, rhs);
  return {graph.choose().oneIn(3) ? mask : select(mask, x, other),
          llvm::cantFail(inferBroadcastShape(x.shape, other.shape))};
}

// Sums are the complex arithmetic that every expansion gives the same bits for.
Node applyComplex(Graph &graph, const Node &x) {
  OpBuilder &ir = graph.getBuilder().getOpBuilder();
  Type part = x.getElementType().isF64() ? ir.getF64Type() : ir.getF32Type();
  Node real = graph.exact(graph.convert(x, part));
  Node imaginary = graph.exact(graph.makeOperand(x.shape, part));
  Tensor z = asComplex(concat({insertAxis(real, -1), insertAxis(imaginary, -1)}, -1));
  Shape shape = x.shape;
  if (shape.size() >= 2 && graph.choose().oneIn(2)) {
    z = swapAxes(z, 0, -1);
    std::swap(shape.front(), shape.back());
  }
  shape.push_back(2);
  return {asReal(graph.choose().oneIn(2) ? z + z : -z), shape};
}

} // namespace gk::test
