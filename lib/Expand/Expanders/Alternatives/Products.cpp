// Matrix products in other shapes, and as convolutions.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "Expand/Target/Profile.h"
#include "Expand/Views.h"
#include "gk/Dialect/ConvolutionOps.h"
#include "gk/Dialect/LayerOps.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace gk;

/// A factor at its own rank, without the copies that a broadcast makes along the batch axes.
static Tensor getFactorOnce(Emitter &emit, mlir::Value factor) {
  Tensor x = emit.tensor(factor), source = getUnrepeated(x);
  Sizes sizes = alignSizes(source, x.getRank());
  source = reshape(source, sizes);
  sizes.pop_back_n(2);
  sizes.append({x.getSize(-2), x.getSize(-1)});
  return broadcastTo(source, sizes);
}

// Where the right factor is the same along a batch axis, that axis joins the rows of the left one.
// Likewise, one along which the left is the same joins the columns.
static Expansion expandMatMulBySharing(MatMulOp op, Emitter &emit) {
  Tensor a = getFactorOnce(emit, op.getLhs()), b = getFactorOnce(emit, op.getRhs());
  int64_t row = a.getRank() - 2, column = row + 1;
  Sizes sizes = emit.tensor(op.getLhs()).getSizes();
  sizes.back() = b.getSize(-1);
  Shape batch, rows, columns;
  for (int64_t axis = 0; axis < row; ++axis)
    (b.getShape()[axis] == 1 ? rows : a.getShape()[axis] == 1 ? columns : batch).push_back(axis);
  if (std::ssize(batch) == row)
    return emit.decline("neither factor is the same along a batch axis");

  auto join = [](std::initializer_list<ShapeRef> lists) {
    Shape all;
    for (ShapeRef list : lists)
      llvm::append_range(all, list);
    return all;
  };
  auto asMatrices = [&](Tensor x, ShapeRef down, ShapeRef across, ShapeRef unit) {
    Sizes own = x.getSizes();
    for (int64_t axis : join({batch, down.drop_back(), across.drop_back()}))
      own[axis] = sizes[axis];
    Sizes matrices = pick<Size>(own, batch);
    matrices.append({product(pick<Size>(own, down)), product(pick<Size>(own, across))});
    return reshape(transpose(broadcastTo(x, own), join({unit, batch, down, across})), matrices);
  };
  Shape down = join({rows, row}), across = join({columns, column});
  a = asMatrices(a, down, column, columns);
  b = asMatrices(b, row, across, rows);
  Shape order = join({batch, down, across});
  Tensor y = reshape(matmul(a, b, op.getType().getElementType()), pick<Size>(sizes, order));
  return transpose(y, mlir::invertPermutationVector(order));
}

// For a target that wants its constant on the other side.
static Expansion expandMatMulByTransposes(MatMulOp op, Emitter &emit) {
  if (!emit.getViolations().empty() && !emit.findViolation(Violation::Computed))
    return emit.decline("the target asks for no constant");
  auto turn = [&](mlir::Value factor) { return swapAxes(getFactorOnce(emit, factor), -2, -1); };
  Tensor first = turn(op.getRhs());
  Tensor y = matmul(first, turn(op.getLhs()), op.getType().getElementType());
  return broadcastTo(swapAxes(y, -2, -1), getStaticSizes(op));
}

static Expansion expandMatMulByMatrices(MatMulOp op, Emitter &emit) {
  constexpr int64_t maxMatrices = 256;
  Tensor a = emit.tensor(op.getLhs()), b = emit.tensor(op.getRhs());
  int64_t batchRank = a.getRank() - 2, count = countAlong(a, Axes::before(-2)).getStatic();
  if (batchRank == 0 || count > maxMatrices)
    return emit.decline("it has no batch, or too large a one");
  a = joinAxes(a, 0, batchRank + 1);
  b = joinAxes(b, 0, batchRank + 1);
  auto products = llvm::map_to_vector(llvm::seq(count), [&](int64_t index) {
    auto getMatrix = [&](Tensor x) {
      return sliceAxis(x, 0, x.getSize(0) / count * index, x.getSize(0) / count);
    };
    Tensor first = getMatrix(a);
    return matmul(first, getMatrix(b), op.getType().getElementType());
  });
  return reshape(concat(products, 0), getStaticSizes(op));
}

static Expansion expandMatMulByDense(MatMulOp op, Emitter &emit) {
  return emit.create<DenseOp>(op.getType(), op.getLhs(), op.getRhs(), mlir::Value());
}

// (G, M, K) by (G, K, N), as an image with M pixels of G * K channels, and a filter of one pixel.
static Tensor multiplyByConv(Tensor a, Tensor b, Tensor bias, mlir::Type element) {
  Size groups = b.getSize(0), rows = a.getSize(1), depth = b.getSize(1), columns = b.getSize(2);
  Tensor image = reshape(swapAxes(a, 1, 2), {1, groups * depth, rows, 1});
  Tensor filter = reshape(swapAxes(b, 1, 2), {groups * columns, depth, 1, 1});
  Shape ones(2, 1), zeros(2, 0);
  Tensor y = createComposite<ConvOp>(a.getBuilder(), element, image.getValue(), filter.getValue(),
                                     bias.getValue(), ones, ones, zeros, zeros, groups.getStatic())
                 .front();
  return swapAxes(reshape(y, {groups, columns, rows}), 1, 2);
}

static Expansion expandMatMulByConv(MatMulOp op, Emitter &emit) {
  Tensor a = emit.tensor(op.getLhs()), b = emit.tensor(op.getRhs());
  if (!a.getElementType().isFloat())
    return emit.decline("its elements are not floats");
  a = joinAxes(a, 0, a.getRank() - 2);
  b = joinAxes(b, 0, b.getRank() - 2);
  return reshape(multiplyByConv(a, b, {}, op.getType().getElementType()), getStaticSizes(op));
}

/// All rows of the left factor as one matrix. Null unless the right one is a single matrix.
static Tensor joinRows(DenseOp op, Emitter &emit) {
  Tensor a = emit.tensor(op.getLhs()), bias = emit.tensor(op.getBias());
  if (op.getRhs().getType().getRank() != 2 || (bias && bias.getRank() > 1))
    return {};
  return joinAxes(op.getTransposeLhs() ? swapAxes(a, -2, -1) : a, 0, a.getRank() - 1);
}

static Expansion declineBatchOfWeights(Emitter &emit) {
  return emit.decline("its rows do not share one matrix and one bias");
}

static Expansion expandDenseByRows(DenseOp op, Emitter &emit) {
  Tensor rows = joinRows(op, emit);
  if (!rows || op.getType().getRank() == 2)
    return declineBatchOfWeights(emit);
  Tensor y = createComposite<DenseOp>(emit, op.getType().getElementType(), rows.getValue(),
                                      op.getRhs(), op.getBias(), false, op.getTransposeRhs())
                 .front();
  return reshape(y, getStaticSizes(op));
}

static Expansion expandDenseByConv(DenseOp op, Emitter &emit) {
  Tensor rows = joinRows(op, emit), b = emit.tensor(op.getRhs()), bias = emit.tensor(op.getBias());
  if (!rows || !rows.getElementType().isFloat())
    return declineBatchOfWeights(emit);
  b = insertAxis(op.getTransposeRhs() ? swapAxes(b, 0, 1) : b, 0);
  bias = bias ? broadcastTo(bias, b.getSize(-1)) : bias;
  Tensor y = multiplyByConv(insertAxis(rows, 0), b, bias, op.getType().getElementType());
  return reshape(y, getStaticSizes(op));
}

static Expansion expandConvolveByConv(ConvolveOp op, Emitter &emit) {
  Shape zeros(op.getStrides().size(), 0);
  return createComposite<ConvOp>(emit, op.getType().getElementType(), op.getInput(), op.getFilter(),
                                 mlir::Value(), op.getStrides(), op.getDilations(), zeros, zeros,
                                 op.getGroups());
}

void gk::addProductAlternatives(Alternatives &forms) {
  using enum Demands;
  forms.add(sharedFactorExpander, expandMatMulBySharing);
  forms.add("dense", expandMatMulByDense);
  forms.add("transposed", expandMatMulByTransposes, StaticSizes);
  forms.add("matrices", expandMatMulByMatrices, StaticSizes);
  forms.add("conv", expandMatMulByConv, StaticSizes);
  forms.add("rows", expandDenseByRows, StaticSizes);
  forms.add("conv", expandDenseByConv, StaticSizes);
  forms.add("conv", expandConvolveByConv, Floats);
}
