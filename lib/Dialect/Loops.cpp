// A loop's body is built first, in a block of its own, since the loop's types follow from it.

#include "gk/Dialect/Loops.h"

#include "BuilderSupport.h"
#include "Dialect/Sizes.h"
#include "RequireSizes.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace gk {

Tensor getRow(Tensor x, Size index, int64_t axis) {
  Sizes sizes = x.getSizes();
  if (axis >= x.getRank())
    x.getBuilder().fail("shape " + formatShape(x.getShape()) + " has no axis " + Twine(axis));
  if (!x.getBuilder().getError().empty())
    return x;
  sizes.erase(sizes.begin() + axis);
  // A loop over no rows has a body all the same.
  if (x.getShape()[axis] == 0)
    return x.getBuilder().fill(0, x.getElementType(), sizes);
  return reshape(sliceAxis(x, axis, index, 1), sizes);
}

Tensor appendRows(Tensor rows, Tensor more) {
  Sizes first = rows.getSizes(), second = more.getSizes();
  for (auto [own, other] : llvm::drop_begin(llvm::zip(first, second))) {
    if (own.isKnownToEqual(other) || (own.isStatic() && other.isStatic()))
      continue;
    Size size = selectSize(Comparison::Eq, first[0], 0, other, own);
    Size wanted = selectSize(Comparison::Eq, second[0], 0, size, other);
    own = other = rows.getBuilder().sameSize(size, wanted);
  }
  rows = reshape(rows, first);
  return concat({rows, reshape(more, second)}, 0);
}

Value readCondition(Tensor condition) {
  Builder &emit = condition.getBuilder();
  OpBuilder &ir = emit.getOpBuilder();
  if (condition.getElementType().isInteger(1))
    condition = cast(condition, ir.getI8Type());
  Value truth = emit.materialize(readSize(reshape(condition, {}), 0));
  return ir.createOrFold<arith::CmpIOp>(emit.getLoc(), arith::CmpIPredicate::ne, truth,
                                        emit.materialize(0));
}

Tensor loosen(Tensor x, ShapeRef shape) {
  if (x.getShape() == shape)
    return x;
  SmallVector<Value> sizes;
  for (auto [size, known] : llvm::zip_equal(x.getSizes(), shape))
    if (ShapedType::isDynamic(known))
      sizes.push_back(x.getBuilder().materialize(size));
  return x.getBuilder().create<ReshapeOp>(x.getType().clone(shape), x.getValue(), sizes);
}

static bool isTrue(Tensor condition) {
  return allAre(condition.getShape(), 1) && matchPattern(condition.getValue(), m_One());
}

namespace {

/// A tensor that a loop carries.
struct Carried {
  Tensor initial;
  /// The sizes that are the same in all trips.
  SmallVector<std::optional<Size>> sizes;

  Shape getShape() const {
    return llvm::map_to_vector(
        sizes, [](auto size) { return size ? size->getStatic() : ShapedType::kDynamic; });
  }
  Type getType() const { return initial.getType().clone(getShape()); }

  /// `x` with the sizes that are known, which `scf` would hide from later formulas.
  Tensor view(Tensor x) const {
    Sizes known = x.getSizes();
    for (auto [size, kept] : llvm::zip_equal(known, sizes))
      size = kept.value_or(size);
    return reshape(x, known);
  }
};

class LoopBuilder {
public:
  /// Without a condition, what is carried keeps its sizes.
  LoopBuilder(Builder &emit, Size limit, Tensor condition, ArrayRef<Tensor> initial)
      : emit(emit), ir(emit.getOpBuilder()), limit(limit), condition(condition) {
    for (Tensor x : initial) {
      Carried &value = carried.emplace_back(Carried{x});
      // What starts empty is there to grow, and the body may not be valid without that.
      for (Size size : x.getSizes())
        value.sizes.push_back(condition && size.getStatic() == 0 ? std::nullopt
                                                                 : std::optional(size));
    }
  }

  Tensors build(LoopBody body) {
    do
      draft(body);
    while (isSound() && freeChangingSizes());
    if (!isSound())
      return llvm::map_to_vector<3>(
          next, [&](Tensor x) { return emit.fill(0, x.getElementType(), Sizes(x.getRank(), 1)); });
    isCounted = !condition || (isTrue(condition) && isTrue(goesOn));
    for (size_t index = carried.size(); index < next.size(); ++index)
      collect(next[index]);

    SmallVector<Value> initial;
    for (const Carried &value : carried)
      initial.push_back(loosen(value.initial, value.getShape()).getValue());
    ValueRange last = isCounted ? createFor(initial) : createWhile(initial);
    Tensors results;
    for (auto [value, result] : llvm::zip_equal(carried, last))
      results.push_back(value.view(emit.tensor(result)));
    return results;
  }

private:
  bool isSound() const { return emit.getError().empty(); }
  Size getTrip() { return {emit, block->getArgument(0)}; }
  Tensor addArgument(const Carried &value) {
    return emit.tensor(block->addArgument(value.getType(), emit.getLoc()));
  }
  /// What `function` gives, which emits at the end of the body.
  template <typename Function>
  auto inBody(Function function) {
    OpBuilder::InsertionGuard outside(ir);
    ir.setInsertionPointToEnd(block.get());
    return function();
  }

  void draft(LoopBody body) {
    block = std::make_unique<Block>();
    block->addArgument(ir.getIndexType(), emit.getLoc());
    next = inBody([&] {
      return body(getTrip(), llvm::map_to_vector(carried, [&](const Carried &value) {
                    return value.view(addArgument(value));
                  }));
    });
    if (next.size() < carried.size() + (condition ? 1 : 0))
      return emit.fail("the body of a loop gives fewer values than it carries");
    if (condition) {
      goesOn = next.front();
      next.erase(next.begin());
    }
    for (Tensor piece : llvm::drop_begin(next, carried.size()))
      if (piece.getRank() == 0)
        emit.fail("a piece of a loop's result needs an axis to be joined along");
    for (auto [value, x] : llvm::zip(carried, next))
      if (x.getRank() != value.initial.getRank() ||
          x.getElementType() != value.initial.getElementType() ||
          (!condition && failed(verifyCompatibleShape(x.getType(), value.getType()))))
        emit.fail(llvm::formatv("what the loop carries starts as {0}, but a trip makes it {1}",
                                value.initial.getType(), x.getType()));
  }

  /// Returns whether the body has assumed too much.
  bool freeChangingSizes() {
    bool isStale = false;
    for (auto [value, x] : llvm::zip(carried, next)) {
      if (!condition) {
        Sizes sizes = value.initial.getSizes();
        for (auto [axis, size] : llvm::enumerate(sizes))
          required.emplace_back(findSizeSource(x.getValue(), static_cast<int64_t>(axis)), size);
        x = inBody([&, &x = x] { return reshape(requireSizes(x, sizes), sizes); });
        continue;
      }
      Sizes sizes = inBody([&x = x] { return x.getSizes(); });
      for (auto [kept, size] : llvm::zip_equal(value.sizes, sizes))
        if (kept && !kept->isKnownToEqual(size)) {
          kept.reset();
          isStale = true;
        }
    }
    return isStale;
  }

  /// A size within the body, if it is known before the loop.
  std::optional<Size> findOutside(Tensor x, int64_t axis) {
    SizeSource source = findSizeSource(x.getValue(), axis);
    if (!source.value)
      return source.number;
    if (source.value.getParentBlock() == block.get()) {
      auto *known = llvm::find_if(required, [&](const auto &each) { return each.first == source; });
      return known == required.end() ? std::nullopt : std::optional(known->second);
    }
    return source.value.getType().isIndex() ? Size(emit, source.value)
                                            : emit.tensor(source.value).getSize(source.number);
  }

  /// Carries the pieces so far, which then take the place of `piece`. Compiled code writes both
  /// forms in place, but only the first lets it set the memory aside beforehand.
  void collect(Tensor &piece) {
    Carried &all = carried.emplace_back();
    for (int64_t axis = 0; axis < piece.getRank(); ++axis)
      all.sizes.push_back(findOutside(piece, axis));
    bool isRowByRow = isCounted && piece.getShape().front() == 1 &&
                      !isa<ComplexType>(piece.getElementType()) &&
                      llvm::all_of(all.sizes, [](auto size) { return size.has_value(); });
    all.sizes.front() = isRowByRow ? std::optional(limit) : std::nullopt;
    all.initial =
        emit.fill(0, piece.getElementType(),
                  llvm::map_to_vector(all.sizes, [](auto size) { return size.value_or(0); }));
    piece = inBody([&] {
      Tensor earlier = addArgument(all);
      if (!isRowByRow)
        return appendRows(all.view(earlier), piece);
      Tensor place = reshape(emit.fromSize(getTrip(), ir.getI64Type()), {1});
      return scatter(std::nullopt, earlier, place, piece);
    });
  }

  /// Ends the body, and makes it that of `region`.
  void moveBody(Region &region, SmallVector<Value> yielded = {}) {
    inBody([&] {
      for (auto [value, x] : llvm::zip_equal(carried, next))
        yielded.push_back(loosen(x, value.getShape()).getValue());
      scf::YieldOp::create(ir, emit.getLoc(), yielded);
    });
    region.getBlocks().clear();
    region.push_back(block.release());
  }

  ValueRange createFor(ValueRange initial) {
    Value start = emit.materialize(0), end = emit.materialize(limit), step = emit.materialize(1);
    auto loop = scf::ForOp::create(ir, emit.getLoc(), start, end, step, initial);
    moveBody(loop.getRegion());
    return loop.getResults();
  }

  ValueRange createWhile(ValueRange initial) {
    SmallVector<Value> operands{readCondition(condition), emit.materialize(0)};
    llvm::append_range(operands, initial);
    Value end = limit.getStatic() == INT64_MAX ? Value() : emit.materialize(limit);
    auto test = [&](OpBuilder &head, Location location, ValueRange values) {
      Value holds = values[0];
      if (end) {
        Value isWithin =
            arith::CmpIOp::create(head, location, arith::CmpIPredicate::slt, values[1], end);
        holds = arith::AndIOp::create(head, location, holds, isWithin);
      }
      scf::ConditionOp::create(head, location, holds, values.drop_front());
    };
    auto loop =
        scf::WhileOp::create(ir, emit.getLoc(), block->getArgumentTypes(), operands, test, nullptr);
    moveBody(loop.getAfter(), inBody([&] {
               return SmallVector<Value>{readCondition(goesOn), (getTrip() + 1).getValue()};
             }));
    return loop.getResults().drop_front();
  }

  Builder &emit;
  OpBuilder &ir;
  Size limit;
  Tensor condition;
  SmallVector<Carried> carried;
  /// The body, and what it gives.
  std::unique_ptr<Block> block;
  Tensor goesOn;
  Tensors next;
  /// Sizes within the body that are checked to equal ones before the loop.
  SmallVector<std::pair<SizeSource, Size>> required;
  /// Whether the loop makes all of `limit` trips.
  bool isCounted = false;
};

} // namespace

Tensors repeat(Builder &emit, Size trips, ArrayRef<Tensor> initial, LoopBody body) {
  return LoopBuilder(emit, trips, {}, initial).build(body);
}

Tensors repeatWhile(Tensor condition, Size limit, ArrayRef<Tensor> initial, LoopBody body) {
  return LoopBuilder(condition.getBuilder(), limit, condition, initial).build(body);
}

} // namespace gk
