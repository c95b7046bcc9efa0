// The builder's arithmetic, reductions and matrix products.

#include "BuilderSupport.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk {

/// Whether two operands may meet in an op. If not, the builder has its error.
static bool agree(Tensor lhs, Tensor rhs) {
  if (lhs.getElementType() != rhs.getElementType())
    lhs.getBuilder().fail(llvm::formatv("element types {0} and {1} differ", lhs.getElementType(),
                                        rhs.getElementType()));
  else if (lhs.getType() != rhs.getType())
    lhs.getBuilder().fail(llvm::formatv("types {0} and {1} differ", lhs.getType(), rhs.getType()));
  return lhs.getType() == rhs.getType();
}

template <typename Op>
static Tensor unary(Tensor x) {
  return x.getBuilder().create<Op>(x.getType(), x.getValue());
}

template <typename Op>
static Tensor binary(const Operand &lhs, const Operand &rhs) {
  Builder &builder = getBuilderOf(lhs, rhs);
  SmallVector<Tensor, 3> x = builder.broadcast({lhs, rhs});
  if (!agree(x[0], x[1]))
    return x[0];
  return builder.create<Op>(x[0].getType(), x[0].getValue(), x[1].getValue());
}

Tensor operator+(Operand lhs, Operand rhs) { return binary<AddOp>(lhs, rhs); }
Tensor operator-(Operand lhs, Operand rhs) { return binary<SubOp>(lhs, rhs); }
Tensor operator*(Operand lhs, Operand rhs) { return binary<MulOp>(lhs, rhs); }
Tensor operator/(Operand lhs, Operand rhs) { return binary<DivOp>(lhs, rhs); }
Tensor operator%(Operand lhs, Operand rhs) { return binary<RemOp>(lhs, rhs); }
Tensor operator&(Operand lhs, Operand rhs) { return binary<AndOp>(lhs, rhs); }
Tensor operator|(Operand lhs, Operand rhs) { return binary<OrOp>(lhs, rhs); }
Tensor operator^(Operand lhs, Operand rhs) { return binary<XorOp>(lhs, rhs); }
Tensor operator<<(Tensor lhs, Operand rhs) { return binary<ShiftLeftOp>(lhs, rhs); }
Tensor operator>>(Tensor lhs, Operand rhs) { return binary<ShiftRightOp>(lhs, rhs); }
Tensor operator-(Tensor x) { return unary<NegOp>(x); }
Tensor operator~(Tensor x) { return unary<NotOp>(x); }

#define GK_DEFINE_Unary(name, Op)                                                                  \
  Tensor name(Tensor x) { return unary<Op>(x); }
#define GK_DEFINE_Binary(name, Op)                                                                 \
  Tensor name(Operand lhs, Operand rhs) { return binary<Op>(lhs, rhs); }
#define GK_FUNCTION(Arity, name, Op) GK_DEFINE_##Arity(name, Op)
#include "gk/Dialect/ElementwiseFunctions.h.inc"
#undef GK_FUNCTION
#undef GK_DEFINE_Binary
#undef GK_DEFINE_Unary

Tensor operator<(Operand lhs, Operand rhs) { return compare(Comparison::Lt, lhs, rhs); }
Tensor operator<=(Operand lhs, Operand rhs) { return compare(Comparison::Le, lhs, rhs); }
Tensor operator>(Operand lhs, Operand rhs) { return compare(Comparison::Gt, lhs, rhs); }
Tensor operator>=(Operand lhs, Operand rhs) { return compare(Comparison::Ge, lhs, rhs); }
Tensor equal(Operand lhs, Operand rhs) { return compare(Comparison::Eq, lhs, rhs); }
Tensor notEqual(Operand lhs, Operand rhs) { return compare(Comparison::Ne, lhs, rhs); }

Tensor compare(Comparison predicate, Operand lhs, Operand rhs) {
  Builder &builder = getBuilderOf(lhs, rhs);
  SmallVector<Tensor, 3> x = builder.broadcast({lhs, rhs});
  Tensor other = agree(x[0], x[1]) ? x[1] : x[0];
  return builder.create<CompareOp>(getMaskType(x[0].getType()), predicate, x[0].getValue(),
                                   other.getValue());
}

Tensor select(Tensor condition, Operand onTrue, Operand onFalse) {
  Builder &builder = getBuilderOf(onTrue, onFalse);
  SmallVector<Tensor, 3> x = builder.broadcast({condition, onTrue, onFalse});
  if (!agree(x[1], x[2]) || x[0].getShape() != x[1].getShape())
    return x[1];
  return builder.create<SelectOp>(x[1].getType(), x[0].getValue(), x[1].getValue(),
                                  x[2].getValue());
}

Tensor cast(Tensor x, Type element) {
  if (x.getElementType() == element)
    return x;
  return x.getBuilder().create<CastOp>(x.getType().clone(element), x.getValue());
}

Tensor reduce(Combiner combiner, Tensor x, const Axes &axes) {
  SmallVector<int64_t> reduced = axes.resolve(x);
  if (reduced.empty())
    return x;
  return createSized<ReduceOp>(x, x.getElementType(), combiner, x.getValue(), reduced);
}

Tensor reduceSum(Tensor x, const Axes &axes) { return reduce(Combiner::Sum, x, axes); }
Tensor reduceMax(Tensor x, const Axes &axes) { return reduce(Combiner::Max, x, axes); }
Tensor reduceMin(Tensor x, const Axes &axes) { return reduce(Combiner::Min, x, axes); }

Tensor reduceMean(Tensor x, const Axes &axes) {
  Tensor count = x.getBuilder().fromSize(countAlong(x, axes), x.getElementType());
  return reduceSum(x, axes) / count;
}

Size countAlong(Tensor x, const Axes &axes) {
  return product(
      llvm::map_to_vector(axes.resolve(x), [&](int64_t axis) { return x.getSize(axis); }));
}

Tensor scan(Combiner combiner, Tensor x, int64_t axis) {
  std::optional<int64_t> position = x.getBuilder().check(normalizeAxis(axis, x.getRank()));
  return position ? createSized<ScanOp>(x, x.getElementType(), combiner, x.getValue(), *position)
                  : x;
}

Tensor matmul(Tensor lhs, Tensor rhs, Type element) {
  Builder &builder = lhs.getBuilder();
  if (lhs.getRank() >= 2 && rhs.getRank() >= 2) {
    Sizes left = lhs.getSizes(), right = rhs.getSizes();
    size_t rank = std::max(left.size(), right.size());
    left.insert(left.begin(), rank - left.size(), 1);
    right.insert(right.begin(), rank - right.size(), 1);
    for (size_t axis = 0; axis < rank - 2; ++axis)
      left[axis] = right[axis] = builder.broadcastSize(left[axis], right[axis]);
    lhs = broadcastTo(lhs, left);
    rhs = broadcastTo(rhs, right);
  }
  return createSized<MatMulOp>(lhs, element ? element : lhs.getElementType(), lhs.getValue(),
                               rhs.getValue());
}

} // namespace gk
