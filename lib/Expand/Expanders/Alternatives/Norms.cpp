// Normalisations in terms of gk.mean and of each other. None overflows in f16.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Rebuilding.h"

#include "gk/Dialect/NormOps.h"
#include "gk/Dialect/ReductionOps.h"

using namespace gk;

static Tensor meanOver(Tensor x, const Axes &axes) {
  return compose<MeanOp>(x, axes.resolve(x), /*keep_dims=*/true);
}

namespace {
/// x * rstd, where rstd = 1 / sqrt(meanSquare + epsilon).
struct Normalized {
  Tensor normal, rstd, meanSquare;
};
} // namespace

// Squares overflow f16 from 256 on, and vanish below 2^-12, so there each row is scaled to at most
// 16, and epsilon with it.
static Normalized normalize(Tensor x, const Axes &axes, double epsilon) {
  if (!isHalf(x)) {
    Tensor meanSquare = meanOver(x * x, axes), rstd = rsqrt(meanSquare + epsilon);
    return {x * rstd, rstd, meanSquare};
  }
  double root = std::sqrt(std::max(epsilon, 0.0));
  Tensor scale = clamp(reduceMax(abs(x), axes) * 0x1p-4, std::max(root, 0x1p-14), 0x1p12);
  Tensor u = x / scale, meanSquare = meanOver(u * u, axes), floor = root / scale;
  Tensor total = meanSquare + floor * floor;
  Tensor rstd = rsqrt(epsilon > 0 ? max(total, 0x1p-14) : total);
  return {u * rstd, rstd / scale, meanSquare * scale * scale};
}

namespace {
/// `difference` is (x - mean) * `unit`.
struct Centred {
  Tensor difference, mean;
  double unit;
};
} // namespace

// The second mean finds what rounding the first lost. In f16, only halves can be subtracted safely.
static Centred centre(Tensor x, const Axes &axes) {
  double unit = isHalf(x) ? 0.5 : 1;
  x = x * unit;
  Tensor rough = meanOver(x, axes), offset = x - rough;
  return {offset - meanOver(offset, axes), rough / unit, unit};
}

static Expansion expandRmsNormByMean(RmsNormOp op, Emitter &emit) {
  auto [x, gamma] = promoteOperands<2>(op, emit);
  Normalized y = normalize(x, Axes::startingAt(op.getAxis()), op.getEpsilon());
  return emit.narrow({y.normal * like(x, gamma), y.rstd});
}

static Expansion expandLayerNormByMeans(LayerNormOp op, Emitter &emit) {
  auto [x, gamma, beta] = promoteOperands<3>(op, emit);
  Axes axes = Axes::startingAt(op.getAxis());
  auto [difference, mean, unit] = centre(x, axes);
  Normalized rows = normalize(difference, axes, op.getEpsilon() * unit * unit);
  Tensor y = rows.normal * like(x, gamma);
  return emit.narrow({beta ? y + like(x, beta) : y, mean, rows.meanSquare / (unit * unit)});
}

static Expansion expandLayerNormByRmsNorm(LayerNormOp op, Emitter &emit) {
  auto [x, gamma, beta] = promoteOperands<3>(op, emit);
  Axes axes = Axes::startingAt(op.getAxis());
  auto [difference, mean, unit] = centre(x, axes);
  mlir::Type element = x.getElementType();
  Tensor y =
      createComposite<RmsNormOp>(emit, {element, element}, difference.getValue(), gamma.getValue(),
                                 op.getAxis(), op.getEpsilon() * unit * unit)
          .front();
  Tensor variance = normalize(difference, axes, 0).meanSquare / (unit * unit);
  return emit.narrow({beta ? y + like(x, beta) : y, mean, variance});
}

// For a target that normalises only the last axis, or only at a low rank.
static Expansion expandNormByRows(mlir::Operation *op, Emitter &emit) {
  Tensor x = emit.tensor(op->getOperand(0));
  int64_t axis = op->getAttrOfType<mlir::IntegerAttr>("axis").getInt();
  Sizes row = x.getSizes();
  row.erase(row.begin(), row.end() - std::ssize(Axes::startingAt(axis).resolve(x)));
  x = reshape(x, {countAlong(x, Axes::before(axis)), product(row)});
  llvm::SmallVector<mlir::Value> operands{x.getValue()};
  for (mlir::Value parameter : op->getOperands().drop_front()) {
    if (tensorType(parameter).getRank() > std::ssize(row))
      return emit.decline("its rows do not share their parameters");
    operands.push_back(flatten(broadcastTo(emit.tensor(parameter), row)).getValue());
  }
  auto types = llvm::map_to_vector(op->getResults(), [&](mlir::OpResult result) -> mlir::Type {
    int64_t width = result.getResultNumber() == 0 ? x.getShape()[1] : 1;
    return tensorType(result).clone({x.getShape()[0], width});
  });
  mlir::Operation *copy = rebuild(emit, op, operands, types);
  copy->setAttr("axis", emit.getOpBuilder().getI64IntegerAttr(-1));
  return llvm::map_to_vector(op->getResults(), [&](mlir::OpResult old) {
    return reshape(emit.tensor(copy->getResult(old.getResultNumber())), getStaticSizes(old));
  });
}

static Expansion expandGroupNormByLayerNorm(GroupNormOp op, Emitter &emit) {
  auto [x, gamma, beta] = promoteOperands<3>(op, emit);
  mlir::Type element = x.getElementType();
  Size length = countAlong(x, Axes::startingAt(1)) / op.getGroups();
  Tensor groups = reshape(x, {x.getSize(0), op.getGroups(), length});
  auto rows = createComposite<LayerNormOp>(emit, {element, element, element}, groups.getValue(),
                                           emit.scalar(1, element).getValue(), mlir::Value(), -1,
                                           op.getEpsilon());
  Tensor scaled = reshape(rows[0], x.getSizes());
  scaled = scaled * along(x, 1, gamma);
  Axes last = Axes::only(-1);
  auto [difference, mean, unit] = centre(groups, last);
  Tensor rstd = normalize(difference, last, op.getEpsilon() * unit * unit).rstd * unit;
  return emit.narrow({scaled + along(x, 1, beta), dropAxes(mean, last), dropAxes(rstd, last)});
}

void gk::addNormAlternatives(Alternatives &forms) {
  forms.add("mean", expandRmsNormByMean);
  forms.add("means", expandLayerNormByMeans);
  forms.add("rms-norm", expandLayerNormByRmsNorm);
  forms.addFor<LayerNormOp, RmsNormOp>("rows", expandNormByRows, Demands::StaticSizes);
  forms.add("layer-norm", expandGroupNormByLayerNorm, Demands::StaticSizes);
}
