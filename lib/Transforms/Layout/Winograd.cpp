// F(m, 3) gives m results of a filter of 3 from m + 2 products: it evaluates the filter, as a
// polynomial, at m + 2 points. Those are 0, each of some roots with either sign, and infinity. In
// two dimensions, each transform runs along one axis and then along the other.

#include "Winograd.h"

#include "Dialect/Resources.h"
#include "Expand/Expanders/Formulas.h"
#include "Transforms/Rewriting.h"
#include "gk/Dialect/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

using namespace mlir;
using namespace gk;

using Roots = ArrayRef<double>;
using Line = SmallVector<Tensor, 6>;

constexpr std::array rootsForTwo{1.0};
constexpr std::array rootsForFour{0.7, 1.5};

static int64_t countResults(Roots roots) { return 2 * std::ssize(roots); }
static int64_t countPoints(Roots roots) { return countResults(roots) + 2; }

static Tensor times(double factor, Tensor x) { return factor == 1 ? x : x * factor; }

/// The sum of d[start + i] times the coefficient of x^i in the product of all (x^2 - root^2).
static Tensor weighByProduct(ArrayRef<Tensor> d, Roots roots, size_t start) {
  if (roots.empty())
    return d[start];
  Tensor high = weighByProduct(d, roots.drop_front(), start + 2);
  return high - times(roots[0] * roots[0], weighByProduct(d, roots.drop_front(), start));
}

/// For each point p, the inputs weighed by the product of (x - q) over the other finite points q.
static Line transformInputs(ArrayRef<Tensor> d, Roots roots) {
  Line line{weighByProduct(d, roots, 0)};
  for (double root : roots) {
    auto others = llvm::filter_to_vector(roots, [&](double other) { return other != root; });
    Tensor even = weighByProduct(d, others, 2), odd = times(root, weighByProduct(d, others, 1));
    line.append({even + odd, even - odd});
  }
  line.push_back(weighByProduct(d, roots, 1));
  return line;
}

/// Result i is the sum of p^i times the product at p. Only the last takes that at infinity.
static Line transformProducts(ArrayRef<Tensor> m, Roots roots) {
  Line line(countResults(roots));
  line.front() = m.front();
  line.back() = m.back();
  for (auto [number, root] : llvm::enumerate(roots)) {
    Tensor plus = m[2 * number + 1], minus = m[2 * number + 2];
    std::array byParity{plus + minus, plus - minus};
    for (auto [power, result] : llvm::enumerate(line)) {
      Tensor term = times(std::pow(root, power), byParity[power % 2]);
      result = result ? result + term : term;
    }
  }
  return line;
}

/// Applies `transform` along two axes of `x`, the first of which is `axis`.
static Tensor transformSquares(Tensor x, int64_t axis, Roots roots,
                               Line (*transform)(ArrayRef<Tensor>, Roots)) {
  for (int64_t along : {axis, axis + 1}) {
    Line line;
    for (int64_t place : llvm::seq(countPoints(roots)))
      line.push_back(sliceAxis(x, along, place, 1));
    x = concat(transform(line, roots), along);
    if (auto joined = x.getValue().getDefiningOp<ConcatOp>())
      joined->setAttr(GkDialect::unrollAttr, UnitAttr::get(joined.getContext()));
  }
  return x;
}

/// For each point p, the filter's value at p over the product of (p - q), as weights of its taps.
static SmallVector<std::array<double, 3>> listFilterWeights(Roots roots) {
  SmallVector<double> points{0};
  for (double root : roots)
    points.append({root, -root});
  SmallVector<std::array<double, 3>> weights;
  for (double point : points) {
    double scale = 1;
    for (double other : points)
      scale /= other == point ? 1 : point - other;
    weights.push_back({scale, scale * point, scale * point * point});
  }
  weights.push_back({0, 0, 1});
  return weights;
}

/// (O, C, 3, 3) as (points, points, O, C). It is computed in double, and rounded once.
static ElementsAttr transformFilter(ArrayRef<float> filter, RankedTensorType type, Roots roots) {
  SmallVector<std::array<double, 3>> weights = listFilterWeights(roots);
  size_t side = weights.size(), count = filter.size() / 9;
  AsmResourceBlob blob = allocateBlob(side * side * count * sizeof(float));
  auto *results = reinterpret_cast<float *>(blob.getMutableData().data());
  for (auto [row, down] : llvm::enumerate(weights))
    for (size_t at = 0; at < count; ++at) {
      const float *taps = &filter[9 * at];
      std::array<double, 3> line{};
      for (size_t tap = 0; tap < 3; ++tap)
        line[tap] = down[0] * taps[tap] + down[1] * taps[3 + tap] + down[2] * taps[6 + tap];
      for (size_t column = 0; column < side; ++column) {
        const std::array<double, 3> &across = weights[column];
        results[(row * side + column) * count + at] =
            static_cast<float>(across[0] * line[0] + across[1] * line[1] + across[2] * line[2]);
      }
    }
  int64_t points = countPoints(roots);
  return DenseResourceElementsAttr::get(
      type.clone({points, points, type.getDimSize(0), type.getDimSize(1)}), "winograd",
      std::move(blob));
}

namespace {
/// An image (N, H, W, C), and the zeros around it.
struct Padded {
  Value image;
  Shape low{0, 0, 0, 0}, high{0, 0, 0, 0};

  /// Each side of a branch pads for itself, so that its kernels can do so as they read.
  explicit Padded(Value x) : image(x) {
    if (auto op = findProducer<PadOp>(x); op && matchPattern(op.getPadding(), m_AnyZeroFloat())) {
      image = op.getInput();
      low = Shape(op.getLow());
      high = Shape(op.getHigh());
    }
  }
  Tensor get(gk::Builder &build) const { return pad(build.tensor(image), 0, low, high); }
};
} // namespace

static Tensor multiplyTiles(Padded input, Tensor filter, ShapeRef space, Roots roots) {
  int64_t side = countResults(roots);
  for (auto [high, size] : llvm::zip(llvm::drop_begin(input.high), space))
    high += llvm::divideCeilSigned(size, side) * side - size;
  Tensor x = input.get(filter.getBuilder());
  x = windows(windows(x, 2, side + 2, side, 1), 1, side + 2, side, 1);
  // (N, tiles down, tiles across, points, points, channels).
  x = transformSquares(swapAxes(x, 2, 3), 3, roots, transformInputs);
  Tensor y = dropAxes(matmul(insertAxis(x, 5), swapAxes(filter, 2, 3)), Axes::only(5));
  y = swapAxes(transformSquares(y, 3, roots, transformProducts), 2, 3);
  y = joinAxes(joinAxes(y, 3, 5), 1, 3);
  return sliceAxis(sliceAxis(y, 1, 0, space[0]), 2, 0, space[1]);
}

/// None if the plain form is about as fast. The costs are cycles of a processor with 16 lanes.
static Roots chooseRoots(ConvolveOp op) {
  ShapeRef result = op.getType().getShape();
  auto images = static_cast<double>(std::max<int64_t>(result[0], 1));
  auto inputs = static_cast<double>(op.getFilter().getType().getDimSize(1));
  auto outputs = static_cast<double>(result[1]);
  constexpr double perProduct = 1.0 / 32, perWeight = 0.7, perTransformed = 0.45;
  auto countTiles = [&](int64_t side) {
    return images * static_cast<double>(llvm::divideCeilSigned(result[2], side)) *
           static_cast<double>(llvm::divideCeilSigned(result[3], side));
  };
  Roots best;
  double least = 0.8 * countTiles(1) * 9 * inputs * outputs * perProduct;
  for (Roots roots : {Roots(rootsForTwo), Roots(rootsForFour)}) {
    double tiles = countTiles(countResults(roots));
    // With few tiles, the products wait for the weights to come from memory.
    double products = std::hypot(tiles * perProduct, perWeight) * inputs * outputs;
    double cycles =
        std::pow(countPoints(roots), 2) * (products + tiles * (inputs + outputs) * perTransformed);
    if (cycles < least) {
      // Larger tiles take more memory, and are less exact.
      least = 0.9 * cycles;
      best = roots;
    }
  }
  return best;
}

/// The filter's elements, if the op has a form that suits.
static std::vector<float> readFilter(ConvolveOp op) {
  constexpr int64_t leastChannels = 16;
  auto constant = op.getFilter().getDefiningOp<ConstantOp>();
  RankedTensorType type = op.getFilter().getType();
  Shape ones{1, 1};
  if (!constant || !type.getElementType().isF32() || op.getGroups() != 1 ||
      type.getShape().drop_front(2) != ShapeRef{3, 3} || op.getStrides() != ShapeRef(ones) ||
      op.getDilations() != ShapeRef(ones) ||
      std::min(type.getDimSize(0), type.getDimSize(1)) < leastChannels ||
      ShapedType::isDynamicShape(op.getType().getShape().drop_front()))
    return {};
  ArrayRef<char> bytes = getRawBytes(constant.getValue());
  std::vector<float> filter(type.getNumElements());
  if (bytes.size() != filter.size() * sizeof(float))
    return {};
  std::memcpy(filter.data(), bytes.data(), bytes.size());
  return filter;
}

Tensor gk::convolveByWinograd(ConvolveOp op, Tensor x, WinogradFilters &filters) {
  // Below these, no step comes near overflowing.
  constexpr double maxWeight = 0x1p32, maxInput = 0x1p60;
  std::vector<float> filter = readFilter(op);
  Roots roots = filter.empty() ? Roots() : chooseRoots(op);
  if (roots.empty() || !llvm::all_of(filter, [](float tap) { return std::abs(tap) < maxWeight; }))
    return {};

  Builder &build = x.getBuilder();
  Padded input(x.getValue());
  ElementsAttr &transformed =
      filters[{op.getFilter().getDefiningOp<ConstantOp>().getValue(), countResults(roots)}];
  if (!transformed)
    transformed = transformFilter(filter, op.getFilter().getType(), roots);
  Tensor weights = build.constant(transformed);
  Value isTame = readCondition(reduceMax(abs(build.tensor(input.image)), Axes::all()) < maxInput);
  ShapeRef shape = op.getType().getShape();
  Type type = x.getType().clone({x.getShape()[0], shape[2], shape[3], shape[1]});
  auto branch = scf::IfOp::create(build.getOpBuilder(), op.getLoc(), type, isTame,
                                  /*withElseRegion=*/true);
  for (Block *side : {branch.thenBlock(), branch.elseBlock()}) {
    Builder inner(OpBuilder::atBlockEnd(side), op.getLoc());
    Tensor y =
        side == branch.thenBlock()
            ? multiplyTiles(input, inner.tensor(weights.getValue()), shape.drop_front(2), roots)
            : convolveChannelsLast(op, input.get(inner), /*isInputLast=*/true);
    y = loosen(y, tensorType(branch.getResult(0)).getShape());
    scf::YieldOp::create(inner.getOpBuilder(), op.getLoc(), y.getValue());
  }
  return build.tensor(branch.getResult(0));
}
