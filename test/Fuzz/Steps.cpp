// The steps that move and combine elements, and the choice among all steps.

#include "Graph.h"

#include "gk/Dialect/Loops.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace gk::test {

static Node withAxis(const Node &x, int64_t place) {
  Shape shape = x.shape;
  shape.insert(shape.begin() + place, 1);
  return {insertAxis(x, place), shape};
}

static Node withRank(Node x, int64_t rank) {
  while (x.getRank() < rank)
    x = withAxis(x, 0);
  return x;
}

static Node asNumbers(Graph &graph, const Node &x) {
  return x.isBool() ? graph.convert(x, graph.getBuilder().getOpBuilder().getI32Type()) : x;
}

/// The innermost axis is the simplest choice.
static int64_t chooseAxis(Graph &graph, const Node &x) {
  return x.getRank() - 1 - graph.choose().below(x.getRank());
}

static int64_t chooseDivisor(Graph &graph, int64_t count) {
  SmallVector<int64_t> divisors;
  for (int64_t divisor = 2; divisor <= std::min<int64_t>(count, 130); ++divisor)
    if (count % divisor == 0)
      divisors.push_back(divisor);
  return divisors.empty() ? 1 : graph.choose().among<int64_t>(divisors);
}

/// Joins a run of axes and cuts it anew, into factors that may have nothing in common with the old.
static Node applyReshape(Graph &graph, const Node &x) {
  Choices &choose = graph.choose();
  int64_t first = choose.between(0, x.getRank()), length = choose.between(0, x.getRank() - first);
  Sizes sizes = x.getSizes();
  Sizes newSizes{product(ArrayRef(sizes).slice(first, length))};
  Shape newShape{ShapedType::getNumElements(ShapeRef(x.shape).slice(first, length))};
  for (int64_t cuts = choose.below(3), rest = 0; cuts > 0; --cuts) {
    int64_t factor = chooseDivisor(graph, newShape[rest]);
    newSizes[rest] = newSizes[rest] / factor;
    newShape[rest] /= factor;
    int64_t place = choose.between(0, std::ssize(newShape));
    newSizes.insert(newSizes.begin() + place, factor);
    newShape.insert(newShape.begin() + place, factor);
    rest += place <= rest ? 1 : 0;
  }
  auto splice = [&](auto whole, const auto &run) {
    whole.insert(whole.erase(whole.begin() + first, whole.begin() + first + length), run.begin(),
                 run.end());
    return whole;
  };
  return {reshape(x, splice(sizes, newSizes)), splice(x.shape, newShape)};
}

static Node applyBroadcast(Graph &graph, const Node &input) {
  Node x = withAxis(input, graph.choose().between(0, input.getRank()));
  Sizes sizes = x.getSizes();
  for (auto [size, actual] : llvm::zip_equal(sizes, x.shape))
    if (actual == 1 && !graph.choose().oneIn(4)) {
      actual = graph.chooseSizeTimes(x.count());
      size = graph.chooseForm(actual);
    }
  return {broadcastTo(x, sizes), x.shape};
}

static Node applyTranspose(Graph &graph, const Node &x) {
  auto permutation = llvm::to_vector(llvm::reverse(llvm::seq(x.getRank())));
  for (int64_t i = 0; x.getRank() > 2 && i < x.getRank(); ++i)
    std::swap(permutation[i], permutation[graph.choose().between(i, x.getRank() - 1)]);
  return {transpose(x, permutation), mlir::applyPermutation(x.shape, permutation)};
}

static Node applySlice(Graph &graph, const Node &x) {
  Choices &choose = graph.choose();
  Sizes starts(x.getRank(), 0), sizes = x.getSizes();
  Shape shape = x.shape, steps(x.getRank(), 1);
  for (int64_t axis = 0; axis < x.getRank(); ++axis) {
    int64_t size = shape[axis];
    if (size == 0 || choose.oneIn(2))
      continue;
    int64_t step = steps[axis] = choose.among({1, 1, 1, 2, -1, 3, -2});
    int64_t skipped = choose.below(choose.oneIn(2) ? size : std::min<int64_t>(size, 3));
    int64_t most = (size - 1 - skipped) / std::abs(step) + 1;
    shape[axis] = choose.oneIn(2) ? choose.between(choose.oneIn(8) ? 0 : 1, most) : most;
    starts[axis] = step > 0 ? graph.chooseForm(skipped) : sizes[axis] - 1 - skipped;
    sizes[axis] = choose.oneIn(2) ? sizes[axis] - (size - shape[axis]) : Size(shape[axis]);
  }
  return {slice(x, starts, sizes, steps), shape};
}

static Node applyTile(Graph &graph, const Node &x) {
  Shape shape = x.shape;
  Sizes repeats;
  for (int64_t &size : shape) {
    int64_t count = graph.choose().oneIn(40) ? 0 : graph.choose().among({1, 1, 2, 3});
    repeats.push_back(graph.chooseForm(count));
    size *= count;
  }
  return {tile(x, repeats), shape};
}

static Node applyWindows(Graph &graph, const Node &input) {
  Node x = withRank(input, 1);
  Choices &choose = graph.choose();
  int64_t axis = chooseAxis(graph, x), size = choose.between(1, 4);
  if (!choose.oneIn(16))
    size = std::clamp<int64_t>(x.shape[axis] / 2, 1, size);
  int64_t stride = choose.between(1, 3), dilation = choose.between(1, 2);
  Shape shape = x.shape;
  shape[axis] = llvm::divideCeil(std::max<int64_t>(shape[axis] - (size - 1) * dilation, 0), stride);
  shape.insert(shape.begin() + axis + 1, size);
  return {windows(x, axis, size, stride, dilation), shape};
}

static Node applyConcat(Graph &graph, const Node &input) {
  Node x = withRank(input, 1);
  int64_t axis = chooseAxis(graph, x);
  SmallVector<Tensor> parts{x};
  Shape shape = x.shape;
  for (int64_t more = graph.choose().between(1, 3); more > 0; --more) {
    Shape part = x.shape;
    if (graph.choose().oneIn(2))
      part[axis] = graph.chooseSize();
    if (part[axis] > 2 * x.shape[axis] + 16)
      part[axis] = 1;
    Node operand = graph.makeOperand(part, x.getElementType());
    if (graph.choose().oneIn(3))
      operand = applyUnary(graph, operand);
    parts.insert(graph.choose().oneIn(2) ? parts.begin() : parts.end(), operand);
    shape[axis] += part[axis];
  }
  return {concat(parts, axis), shape};
}

static Node applyPad(Graph &graph, const Node &x) {
  Shape low(x.getRank()), high(x.getRank());
  for (int64_t &margin : llvm::concat<int64_t>(low, high))
    margin = graph.choose().among({0, 0, 0, 0, 1, 1, 2, 17});
  Tensor padding = graph.choose().oneIn(2) ? Tensor(graph.makeOperand({}, x.getElementType()))
                                           : graph.getBuilder().scalar(1, x.getElementType());
  Shape shape = x.shape;
  for (auto [size, before, after] : llvm::zip_equal(shape, low, high))
    size += before + after;
  return {pad(x, padding, low, high), shape};
}

static Node applyGather(Graph &graph, const Node &input) {
  Node x = withRank(input, 1);
  int64_t axis = chooseAxis(graph, x), count = x.count() / std::max<int64_t>(x.shape[axis], 1);
  Shape shape;
  for (int64_t rank = graph.choose().among({1, 1, 0, 2}); rank > 0; --rank)
    count *= std::max<int64_t>(shape.emplace_back(graph.chooseSizeTimes(count)), 1);
  Shape result = x.shape;
  result.insert(result.erase(result.begin() + axis), shape.begin(), shape.end());
  return {gather(x, graph.makeIndices(shape, x.shape[axis]), axis), result};
}

static Combiner chooseCombiner(Graph &graph) {
  using enum Combiner;
  return graph.choose().among({Sum, Sum, Sum, Sum, Max, Max, Min, Product});
}

/// A product of floats can overflow in one order and not in another, unless they are 1 and -1.
static Node suitTo(Graph &graph, Combiner combiner, const Node &x) {
  if (combiner != Combiner::Product || !x.isFloat())
    return x;
  Tensor one = graph.getBuilder().scalar(1, x.getElementType());
  return {select(graph.exact(x) < 0, -1, one), x.shape};
}

static Node applyScatter(Graph &graph, const Node &input) {
  Node x = withRank(input, 1);
  Shape shape = x.shape;
  shape[0] = graph.chooseSizeTimes(ShapedType::getNumElements(ShapeRef(shape).drop_front()));
  Node updates = graph.makeOperand(shape, x.getElementType());
  if (graph.choose().oneIn(2))
    std::swap(x, updates);
  std::optional<Combiner> combiner;
  if (!graph.choose().oneIn(4))
    combiner = chooseCombiner(graph);
  if (combiner == Combiner::Product) {
    x = graph.exact(x);
    updates = graph.exact(updates);
  }
  return {scatter(combiner, x, graph.makeIndices(updates.shape[0], x.shape[0]), updates), x.shape};
}

static Node applyScan(Graph &graph, const Node &input) {
  Combiner combiner = chooseCombiner(graph);
  Node x = suitTo(graph, combiner, withRank(asNumbers(graph, input), 1));
  return {scan(combiner, x, chooseAxis(graph, x)), x.shape};
}

static Node applyMatMul(Graph &graph, const Node &input) {
  Node x = withRank(asNumbers(graph, input), 2);
  bool isLeft = !graph.choose().oneIn(2), isTransposed = graph.choose().oneIn(3);
  Shape shape = x.shape, result = x.shape;
  // The free axis of `x` becomes the shared one of the other operand.
  int64_t free = x.getRank() - (isLeft ? 2 : 1), shared = x.getRank() - (isLeft ? 1 : 2);
  shape[free] = x.shape[shared];
  shape[shared] = result[shared] = graph.chooseSizeTimes(x.count() / 32);
  if (graph.choose().oneIn(3))
    shape.erase(shape.begin(), shape.end() - 2);
  if (ShapedType::getNumElements(shape) > 8 * x.count() + 20'000)
    return x;
  if (isTransposed)
    std::swap(shape.back(), shape.end()[-2]);
  Tensor other = graph.makeOperand(shape, x.getElementType());
  if (isTransposed)
    other = swapAxes(other, -1, -2);
  Type element = x.getElementType();
  if (isa<Float16Type, BFloat16Type>(element) && graph.choose().oneIn(2))
    element = Float32Type::get(element.getContext());
  return {isLeft ? matmul(x, other, element) : matmul(other, x, element), result};
}

static Shape chooseAxes(Graph &graph, const Node &x) {
  if (x.getRank() == 0)
    return {};
  int64_t always = chooseAxis(graph, x);
  Shape axes;
  for (int64_t axis = 0; axis < x.getRank(); ++axis)
    if (axis == always || graph.choose().oneIn(3))
      axes.push_back(axis);
  return axes;
}

static Node reduceOver(Graph &graph, const Node &x, ShapeRef axes) {
  Combiner combiner = chooseCombiner(graph);
  Shape shape = x.shape;
  for (int64_t axis : axes)
    shape[axis] = 1;
  return {reduce(combiner, suitTo(graph, combiner, x), Axes::of(axes)), shape};
}

static Node applyReduce(Graph &graph, const Node &x) {
  Shape axes = chooseAxes(graph, x);
  Node total = reduceOver(graph, x, axes);
  if (!graph.choose().oneIn(2))
    return total;
  for (int64_t axis : llvm::reverse(axes))
    total.shape.erase(total.shape.begin() + axis);
  return {dropAxes(total, Axes::of(axes)), total.shape};
}

/// Each reduction feeds back into the values that the next one combines, as in a softmax.
static Node applyDependentReductions(Graph &graph, const Node &input) {
  Node x = input;
  Shape axes = chooseAxes(graph, x);
  for (int64_t rounds = graph.choose().between(1, 3); rounds > 0; --rounds) {
    Node total = reduceOver(graph, x, axes);
    if (graph.choose().oneIn(3))
      total = applyUnary(graph, total);
    x = combine(graph, x, total);
    if (graph.choose().oneIn(3))
      x = applyUnary(graph, x);
    if (graph.choose().oneIn(8))
      axes = chooseAxes(graph, x);
  }
  return x;
}

static Node applySiblingReductions(Graph &graph, const Node &x) {
  Shape axes = chooseAxes(graph, x);
  Node first = reduceOver(graph, x, axes);
  if (graph.choose().oneIn(4))
    axes = chooseAxes(graph, x);
  Node second = reduceOver(graph, applyUnary(graph, x), axes);
  return combine(graph, first, second);
}

static Node applyCast(Graph &graph, const Node &x) {
  return graph.convert(x, graph.chooseElement());
}

static Node startAnew(Graph &graph, const Node &) {
  Shape shape = graph.chooseShape();
  return graph.makeOperand(shape, graph.chooseElement());
}

static Node markBoundary(Graph &graph, const Node &x) {
  Node y = applyUnary(graph, x);
  if (Operation *op = y.getValue().getDefiningOp())
    op->setAttr(GkDialect::boundaryAttr, UnitAttr::get(op->getContext()));
  return y;
}

/// Takes a step on each trip, and joins the results. One that fits is also carried to the next
/// trip.
static Node applyInLoop(Graph &graph, const Node &input) {
  Node x = graph.exact(input);
  int64_t trips = graph.choose().between(1, 3);
  Shape joined;
  auto body = [&](Size, ArrayRef<Tensor> carried) -> Tensors {
    Node y = graph.exact(applyStep(graph, {carried[0], x.shape}));
    // The bounds cannot see into the body, so no zero may have either sign.
    y = y.isFloat() ? Node(y + 0, y.shape) : y;
    bool isStacked = y.getRank() == 0 || graph.choose().oneIn(2);
    joined = y.shape;
    if (isStacked)
      joined.insert(joined.begin(), 1);
    joined.front() *= trips;
    Tensor next = y.shape == x.shape ? graph.convert(y, x.getElementType()) : carried[0];
    return {next, isStacked ? insertAxis(y, 0) : y};
  };
  Size count = graph.chooseForm(trips);
  Tensors last = repeat(graph.getBuilder(), count, {x}, body);
  return graph.choose().oneIn(3) ? Node(last[0], x.shape) : Node(last[1], joined);
}

Node applyStep(Graph &graph, const Node &x) {
  if (graph.mayLoop() && graph.choose().oneIn(8))
    return applyInLoop(graph, x);
  struct Kind {
    Node (*apply)(Graph &, const Node &);
    int64_t weight;
  };
  // clang-format off
  static constexpr std::array<Kind, 22> kinds{{
      {applyUnary, 8},     {applyBinary, 20},  {applyCast, 5},      {applySelect, 4},
      {applyReshape, 9},   {applyTranspose, 8}, {applyBroadcast, 4}, {applySlice, 5},
      {applyReduce, 9},    {applyDependentReductions, 6},           {applySiblingReductions, 3},
      {applyConcat, 4},    {applyTile, 2},     {applyWindows, 2},   {applyPad, 2},
      {applyGather, 2},    {applyScatter, 2},  {applyScan, 1},      {applyMatMul, 4},
      {applyComplex, 1},   {startAnew, 2},     {markBoundary, 1}}};
  // clang-format on
  int64_t ticket = graph.choose().below(
      llvm::sum_of(llvm::map_range(kinds, [](const Kind &kind) { return kind.weight; })));
  const Kind *kind = kinds.data();
  while ((ticket -= kind->weight) >= 0)
    ++kind;
  return kind->apply(graph, x);
}

} // namespace gk::test
