// Which gk ops each of MindSpore's ops is. docs/kernel-json.md lists them.

#include "Rules.h"

#include "../TransformerRules.h"
#include "Attributes.h"
#include "Convolution.h"
#include "ScalarRules.h"
#include "TrainingRules.h"
#include "Translate/KernelJson.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/GradientOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/NormOps.h"
#include "gk/Dialect/OptimizerOps.h"
#include "gk/Dialect/RandomOps.h"
#include "gk/Dialect/ReductionOps.h"
#include "gk/Dialect/ShapeOps.h"
#include "gk/Dialect/TrainingOps.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using mlir::ArrayRef;
using mlir::ComplexType;
using mlir::FloatType;
using mlir::isa;
using mlir::ShapedType;
using mlir::SmallVector;
using mlir::Type;

namespace gk::kernel_json {

//===----------------------------------------------------------------------===//
// Elementwise ops
//===----------------------------------------------------------------------===//

static Tensor isTrue(JsonOp &op, Tensor x) { return cast(x, op.getIntegerType(1)); }

/// Older files give a truth value in a float.
static Tensor asDeclared(JsonOp &op, Tensor x) { return cast(x, op.getElements().front()); }

template <typename Op>
static Results primitive(JsonOp &op) {
  return op.createElementwise<Op>(unify(op, op.operands));
}

template <typename Op>
static Results formula(JsonOp &op) {
  return op.createFrom<Op>(op.getElements(), unify(op, op.operands));
}

/// A composite that takes the operands at these positions, whatever their types.
template <typename Op, size_t... positions>
static Results reordered(JsonOp &op) {
  return op.createFrom<Op>(op.getElements(), {op[positions]...});
}

template <Comparison predicate>
static Results comparison(JsonOp &op) {
  SmallVector<Tensor> x = unify(op, op.operands);
  return asDeclared(op, compare(predicate, x[0], x[1]));
}

template <typename Op>
static Results logical(JsonOp &op) {
  auto x = llvm::map_to_vector(op.operands, [&](Tensor operand) { return isTrue(op, operand); });
  return asDeclared(op, op.createElementwise<Op>(x));
}

template <typename Op>
static Tensor testFloat(JsonOp &op) {
  return op.createFrom<Op>(op.getIntegerType(1), op[0]).front();
}

static Results importAddN(JsonOp &op) {
  checkRestated(op, "n", std::ssize(op.operands));
  return formula<AddNOp>(op);
}

static Results importAbs(JsonOp &op) {
  return isa<ComplexType>(op[0].getElementType()) ? reordered<ComplexAbsOp, 0>(op) : abs(op[0]);
}

static Results importSelect(JsonOp &op) {
  SmallVector<Tensor> choices = unify(op, {op[1], op[2]});
  return select(isTrue(op, op[0]), choices[0], choices[1]);
}

static Results importClip(JsonOp &op) {
  auto bound = [&](const char *name) {
    return op.has(name) ? op.emit.scalar(op.getReal(name), op[0].getElementType()) : Tensor();
  };
  Tensor low = bound("min"), high = bound("max");
  return op.create<ClipOp>(op.getElements(), op[0], low, high);
}

/// An absent bound is an empty list of operands, or an empty constant.
static Results importClamp(JsonOp &op) {
  SmallVector<Tensor> x = unify(op, op.operands);
  Tensor low, high;
  for (size_t position = 1; position < x.size(); ++position) {
    const TensorDesc &desc = op.desc.operands[position];
    if (!desc.value || !desc.value.empty())
      (position == 2 || desc.group == 2 ? high : low) = x[position];
    else
      op.ignore({position == 1 ? "min" : "max"});
  }
  return op.create<ClipOp>(op.getElements(), x[0], low, high);
}

static bool isApproximate(JsonOp &op) {
  llvm::StringRef form = op.getString("approximate", "tanh");
  if (form != "tanh" && form != "none")
    op.refuse("'approximate' must be 'tanh' or 'none', but is {0}", quote(form));
  return form == "tanh";
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

static Shape getReducedAxes(JsonOp &op) {
  Shape axes = op.getInts("axis", {});
  bool skipsIfEmpty = op.getFlag("skip_mode");
  // A scalar that is defined with shape [] may be named with shape [1].
  if (op[0].getRank() == 0 && (axes == Shape{0} || axes == Shape{-1}))
    return {};
  return axes.empty() && !skipsIfEmpty ? Axes::all().resolve(op[0]) : axes;
}

template <Combiner combiner>
static Results reduction(JsonOp &op) {
  return reduceAxes(combiner, op[0], Axes::of(getReducedAxes(op)), op.getFlag("keep_dims"));
}

template <Combiner combiner>
static Results logicalReduction(JsonOp &op) {
  op.operands[0] = isTrue(op, op[0]);
  return asDeclared(op, reduction<combiner>(op).front());
}

template <typename Op>
static Results compositeReduction(JsonOp &op) {
  return op.create<Op>(op.getElements(), op[0], getReducedAxes(op), op.getFlag("keep_dims"));
}

static Results importSquareSumAll(JsonOp &op) {
  Results sums;
  for (Tensor x : op.operands)
    sums.append(op.create<SquareSumOp>(x.getElementType(), x, Axes::all().resolve(x), false));
  return sums;
}

template <Combiner combiner>
static Results argReduction(JsonOp &op) {
  return op.create<ArgReduceOp>({op.getElements().front(), op[0].getElementType()}, combiner, op[0],
                                op.getInt("axis", 0), op.getFlag("keep_dims"), /*last=*/false);
}

template <Combiner combiner>
static Results cumulative(JsonOp &op) {
  if (op.getFlag("exclusive") || op.getFlag("reverse"))
    return op.refuse("'exclusive' and 'reverse' are not supported");
  return scan(combiner, op[0], op.getInt("axis"));
}

//===----------------------------------------------------------------------===//
// Shapes and indexing
//===----------------------------------------------------------------------===//

static bool isOpen(Size size) { return size.getStatic() == -1; }

/// The declared sizes, with those that they leave open taken from `shape`, and the others checked
/// against it.
static Sizes getTargetSizes(JsonOp &op) {
  Sizes sizes = op.getDeclaredSizes();
  if (!op.has("shape"))
    return sizes;
  Sizes given = op.getSizes("shape");
  auto isOne = [](Size size) { return size.getStatic() == 1; };
  SmallVector<Size *> places(llvm::make_pointer_range(sizes));
  if (given.size() != sizes.size()) {
    // The result may be declared with other axes of size 1.
    llvm::erase_if(given, isOne);
    llvm::erase_if(places, [&](const Size *size) { return isOne(*size); });
  }
  if (given.size() != places.size())
    op.refuse("'shape' has {0} entries, but the result has {1} axes", op.getSizes("shape").size(),
              sizes.size());
  for (auto [size, other] : llvm::zip(places, given)) {
    if (isOpen(*size))
      *size = other;
    else if (!other.isStatic())
      *size = op.emit.sameSize(*size, selectSize(Comparison::Eq, other, -1, *size, other));
    else if (!isOpen(other) && size->isStatic() && !size->isKnownToEqual(other))
      op.refuse("'shape' holds {0} where the result is declared with {1}", other.getStatic(),
                size->getStatic());
  }
  return sizes;
}

static Results importReshape(JsonOp &op) {
  Sizes sizes = getTargetSizes(op), own = op[0].getSizes();
  auto isOne = [](Size size) { return size.getStatic() == 1; };
  llvm::erase_if(own, isOne);
  // Where only axes of size 1 come and go, each open size is the input's.
  auto kept = llvm::make_filter_range(sizes, std::not_fn(isOne));
  if (llvm::equal(kept, own, [](Size size, Size other) {
        return isOpen(size) ? !other.isStatic() : size.isKnownToEqual(other);
      }))
    llvm::copy(own, kept.begin());
  return reshapeInferring(op[0], sizes);
}

static Results importBroadcastTo(JsonOp &op) {
  Sizes sizes = getTargetSizes(op), own = op[0].getSizes();
  for (auto [size, other] : llvm::zip(llvm::reverse(sizes), llvm::reverse(own)))
    if (isOpen(size))
      size = other;
  bool isScalar = llvm::count(op[0].getShape(), 1) == op[0].getRank();
  return broadcastTo(isScalar ? reshape(op[0], {}) : op[0], sizes);
}

static Results importFill(JsonOp &op) {
  return op.emit.fill(op.getOperand("value"), op.getElements().front(), getTargetSizes(op));
}

static Results importStandardNormal(JsonOp &op) {
  uint64_t high = op.getInt("seed", 0), low = op.getInt("seed2", 0);
  // Without seeds, the result's name keeps the draws of two ops apart.
  uint64_t key = high == 0 && low == 0 ? llvm::xxh3_64bits(op.desc.results.front().name)
                                       : llvm::rotl(high, 32) ^ low;
  Tensor like = op.emit.fill(0, op.getElements().front(), getTargetSizes(op));
  return op.create<RandomNormalOp>(op.getElements(), like,
                                   op.emit.scalar(key, op.getIntegerType(64)), 0.0, 1.0);
}

/// Creates a shape op of the first operand, with the inferred shape.
template <typename Op, typename... Args>
static Results createShapeOp(JsonOp &op, llvm::Expected<Shape> inferred, const Args &...args) {
  std::optional<Shape> shape = op.emit.check(std::move(inferred));
  if (!shape || op.hasFailed())
    return {};
  return op.emit.create<Op>(op[0].getType().clone(*shape), op[0].getValue(), args...);
}

static mlir::DenseI64ArrayAttr getListAttr(JsonOp &op, ShapeRef list) {
  return op.emit.getOpBuilder().getDenseI64ArrayAttr(list);
}

static Results importExpandDims(JsonOp &op) {
  Shape axes = op.getInts("axis");
  return createShapeOp<ExpandDimsOp>(op, inferExpandDimsShape(op[0].getShape(), axes), axes);
}

static Results importSqueeze(JsonOp &op) {
  Shape axes = op.getInts("axis", {});
  if (op[0].getType().hasStaticShape())
    return createShapeOp<SqueezeOp>(op, inferSqueezeShape(op[0].getShape(), axes),
                                    getListAttr(op, axes));
  return createShapeOp<SqueezeOp>(op, Shape(op.getResultType().getShape()), getListAttr(op, axes));
}

static Results importExpand(JsonOp &op) {
  if (op[1] && !op.getConstant(op[1]))
    return createShapeOp<ExpandOp>(op, Shape(op.getResultType().getShape()),
                                   cast(op[1], op.getIntegerType(64)).getValue(),
                                   mlir::DenseI64ArrayAttr());
  Shape target = op.getInts("shape");
  return createShapeOp<ExpandOp>(op, inferExpandShape(op[0].getShape(), target), mlir::Value(),
                                 getListAttr(op, target));
}

static Results importExpandAs(JsonOp &op) {
  if (op[1])
    return createShapeOp<ExpandAsOp>(op, inferExpandAsShape(op[0].getShape(), op[1].getShape()),
                                     op[1].getValue(), mlir::DenseI64ArrayAttr());
  Shape target = op.getInts("target_shape");
  return createShapeOp<ExpandAsOp>(op, inferExpandShape(op[0].getShape(), target), mlir::Value(),
                                   getListAttr(op, target));
}

static Results importTranspose(JsonOp &op) {
  Shape order = op.getInts("perm");
  for (int64_t &axis : order)
    axis = op.emit.check(normalizeAxis(axis, op[0].getRank())).value_or(0);
  return transpose(op[0], order);
}

static Results importTile(JsonOp &op) {
  Sizes repeats = op.getSizes("multiples");
  Tensor x = raiseRank(op[0], std::ssize(repeats));
  repeats.insert(repeats.begin(), std::max<int64_t>(x.getRank() - std::ssize(repeats), 0), 1);
  return tile(x, repeats);
}

static Results importConcat(JsonOp &op) {
  // Newer files end the list with the axis.
  bool endsWithAxis =
      !op.has("axis") && op.operands.size() > 1 && op.getConstant(op.operands.back());
  for (const char *name : {"N", "inputNums"})
    checkRestated(op, name, std::ssize(op.operands) - (endsWithAxis ? 1 : 0));
  if (!endsWithAxis)
    return concat(op.operands, op.getInt("axis", 0));
  SmallVector<Tensor> parts = std::exchange(op.operands, {op.operands.back()});
  op.matchSignature("axis");
  return concat(ArrayRef(parts).drop_back(), op.getInt("axis"));
}

static Results importSplit(JsonOp &op) {
  size_t count = op.desc.results.size();
  if (int64_t wanted = op.getInt("output_num", 1); std::cmp_not_equal(wanted, count))
    return op.refuse("'output_num' is {0}, but {1} results are declared", wanted, count);
  int64_t axis = op.getInt("axis", 0);
  Results pieces = op.create<SplitOp>(op.getElements(count), op[0], axis);
  checkRestated(op, "num_split", static_cast<int64_t>(count));
  if (std::optional<int64_t> place = op.emit.check(normalizeAxis(axis, pieces[0].getRank())))
    checkRestated(op, "size_splits", Shape(count, pieces[0].getShape()[*place]));
  return pieces;
}

static Results importStack(JsonOp &op) {
  checkRestated(op, "num", std::ssize(op.operands));
  return op.create<StackOp>(op.getElements(), op.getValues(op.operands), op.getInt("axis", 0));
}

/// The importer has unpacked a FRACTAL_NZ operand, and packs such a result.
static Results importTransData(JsonOp &op) {
  auto getFormat = [&](const char *name, const TensorDesc &tensor) {
    auto normalize = [](llvm::StringRef format) {
      return llvm::is_contained<llvm::StringRef>({"", "DefaultFormat", "ND"}, format) ? "NCHW"
                                                                                      : format;
    };
    llvm::StringRef format = normalize(op.getString(name, tensor.format));
    if (format != normalize(tensor.format) &&
        (format == "FRACTAL_NZ" || normalize(tensor.format) != "NCHW"))
      op.refuse("'{0}' is {1}, which is not the format of {2}", name, quote(format),
                quote(tensor.name));
    return format;
  };
  llvm::StringRef from = getFormat("src_format", op.desc.operands[0]);
  llvm::StringRef to = getFormat("dst_format", op.desc.results[0]);
  std::array formats{from, to};
  if (from == to)
    return op[0];
  for (llvm::StringRef format : formats)
    if (format != "NCHW" && format != "NHWC" && format != "FRACTAL_NZ")
      return op.refuse("the format {0} is not supported", quote(format));
  if (llvm::is_contained(formats, "FRACTAL_NZ"))
    return op[0];
  return transpose(op[0], to == "NHWC" ? Shape{0, 2, 3, 1} : Shape{0, 3, 1, 2});
}

static Results importSlice(JsonOp &op) {
  Sizes starts = op.getSizes("begin"), sizes = op.getSizes("size"), own = op[0].getSizes();
  for (auto [size, start, whole] : llvm::zip(sizes, starts, own))
    size = selectSize(Comparison::Eq, size, -1, whole - start, size);
  return slice(op[0], starts, sizes, Shape(starts.size(), 1));
}

static Results importStridedSlice(JsonOp &op) {
  Shape begin = op.getInts("begin"), end = op.getInts("end"), strides = op.getInts("strides");
  int64_t rank = op[0].getRank(), entries = std::ssize(begin);
  if (!llvm::all_equal({begin.size(), end.size(), strides.size()}) || entries > 62)
    return op.refuse("'begin', 'end' and 'strides' must have one length, of at most 62");
  auto getMask = [&](const char *name) { return op.getInt(name, 0) & ((1LL << entries) - 1); };
  uint64_t ellipsis = getMask("ellipsis_mask"), added = getMask("new_axis_mask") & ~ellipsis;
  int64_t skipped = rank - entries + llvm::popcount(ellipsis | added);
  if (llvm::popcount(ellipsis) > 1)
    return op.refuse("'ellipsis_mask' may have only one bit set");
  if (skipped < 0)
    return op.refuse("slices {0} axes of a tensor of rank {1}", rank - skipped, rank);

  uint64_t shrunk = getMask("shrink_axis_mask"), openStarts = getMask("begin_mask"),
           openEnds = getMask("end_mask");
  // The new axes have size 1, so the declared shape puts them in.
  Shape starts(rank, 0), stops(rank, INT64_MAX), steps(rank, 1), dropped;
  for (int64_t entry = 0, axis = 0; entry < entries; ++entry) {
    auto isSet = [&](uint64_t mask) { return (mask >> entry & 1) != 0; };
    if (isSet(ellipsis | added)) {
      axis += isSet(ellipsis) ? skipped : 0;
      continue;
    }
    if (isSet(shrunk)) {
      int64_t index = begin[entry], size = op[0].getShape()[axis];
      if (index == INT64_MAX || (ShapedType::isStatic(size) && (index < -size || index >= size)))
        return op.refuse("index {0} is outside axis {1} of {2}", index, axis,
                         formatShape(op[0].getShape()));
      starts[axis] = index;
      stops[axis] = index == -1 ? INT64_MAX : index + 1;
      dropped.push_back(axis);
    } else {
      int64_t far = strides[entry] < 0 ? -INT64_MAX : INT64_MAX;
      starts[axis] = isSet(openStarts) ? -far : begin[entry];
      stops[axis] = isSet(openEnds) ? far : end[entry];
      steps[axis] = strides[entry];
    }
    ++axis;
  }
  Results sliced = op.create<StridedSliceOp>(op.getElements(), op[0], starts, stops, steps);
  return dropAxes(sliced.front(), Axes::of(dropped));
}

static Results importUnpad(JsonOp &op) {
  Sizes sizes = op[0].getSizes();
  Shape tail = op.getInts("tail");
  if (tail.size() != sizes.size())
    return op.refuse("'tail' needs an entry for each axis of {0}", formatShape(op[0].getShape()));
  for (auto [size, cut] : llvm::zip(sizes, tail))
    size = size - cut;
  return slice(op[0], Sizes(sizes.size(), 0), sizes, Shape(sizes.size(), 1));
}

static Results importPad(JsonOp &op) {
  Shape head = op.getInts("head"), tail = op.getInts("tail");
  return pad(op[0], op[1] ? Operand(op[1]) : Operand(op.getReal("pad_val", 0)), head, tail);
}

static Results importGather(JsonOp &op) {
  if (op.getInt("batch_dims", 0) != 0)
    return op.refuse("'batch_dims' other than 0 is not supported");
  return gather(op[0], op[1], op.getInt("axis"));
}

static Results scatterRows(JsonOp &op, std::optional<Combiner> combiner) {
  if (op[1].getRank() != 2 || op[1].getShape()[1] != 1)
    return op.refuse("indices must have shape (n, 1), but have {0}", formatShape(op[1].getShape()));
  return scatter(combiner, op[0], dropAxes(op[1], Axes::only(1)), op[2]);
}

static Results importOneHot(JsonOp &op) {
  if (!op.matchSignature(op.operands.size() == 3 ? "indices on off" : "indices depth on off axis?"))
    return {};
  Tensor on = asDeclared(op, op.getOperand("on")), off = asDeclared(op, op.getOperand("off"));
  return op.create<OneHotOp>(op.getElements(), op[0], on, off, op.getInt("depth"),
                             op.getInt("axis", -1));
}

//===----------------------------------------------------------------------===//
// Layers and their gradients
//===----------------------------------------------------------------------===//

static Results importBiasAddGrad(JsonOp &op) {
  int64_t axis = getChannelAxis(op);
  // MindSpore's expander keeps the last axis at rank 3, where its op keeps the middle one.
  if (ShapeRef shape = op[0].getShape();
      shape.size() == 3 && !llvm::is_contained(op.getResultType().getShape(), shape[1]))
    axis = -1;
  return op.create<BiasAddGradOp>(op.getElements(), op[0], axis);
}

static Results importMatMul(JsonOp &op) {
  if (op.getFlag("pack_b"))
    return op.refuse("'pack_b' says that B holds MindSpore's packed panels, which are not "
                     "supported; give B as a plain matrix, and remove the attribute");
  for (auto [name, desc] : llvm::zip(std::array{"left_format", "right_format"}, op.desc.operands))
    if ((op.getString(name, desc.format) == "FRACTAL_NZ") != (desc.format == "FRACTAL_NZ"))
      op.refuse("'{0}' is not the format of {1}", name, quote(desc.name));
  auto isTransposed = [&](const char *name, const char *alias) {
    bool value = op.getFlag(name, op.getFlag(alias));
    if (value != op.getFlag(alias, value))
      op.refuse("'{0}' and '{1}' differ", name, alias);
    return value;
  };
  bool transposesA = isTransposed("transpose_a", "transpose_x1");
  return op.create<DenseOp>(op.getElements(), op[0], op[1], op[2], transposesA,
                            isTransposed("transpose_b", "transpose_x2"));
}

static Results importDense(JsonOp &op) {
  checkRestated(op, "has_bias", op[2] ? 1 : 0);
  Tensor x = raiseRank(op[0], 2);
  return op.create<DenseOp>(op.getElements(), x, raiseRank(op[1], 2), op[2], false, true);
}

static Shape getSoftmaxAxes(JsonOp &op) {
  Shape axes = op.getInts("axis", {-1});
  return axes.empty() ? Axes::all().resolve(op[0]) : axes;
}

template <typename Op>
static Results softmaxLike(JsonOp &op) {
  return op.create<Op>(op.getElements(), op[0], getSoftmaxAxes(op));
}

static Results importLayerNorm(JsonOp &op) {
  std::optional<int64_t> axis = op.getAxis("begin_norm_axis", op[0].getRank(), 1);
  // The parameters broadcast, so their rank says where they begin.
  if (op.has("begin_params_axis")) {
    ShapeRef covered =
        op[0].getShape().drop_front(op.getAxis("begin_params_axis", op[0].getRank()).value_or(0));
    auto dropLeadingOnes = [](ShapeRef shape) {
      return shape.drop_while([](int64_t size) { return size == 1; });
    };
    if (dropLeadingOnes(op[1].getShape()).size() != dropLeadingOnes(covered).size())
      op.refuse("'begin_params_axis' asks for parameters of shape {0}, but gamma has {1}",
                formatShape(covered), formatShape(op[1].getShape()));
  }
  return op.create<LayerNormOp>(op.getElements(3), op[0], op[1], op[2], axis.value_or(0),
                                op.getReal("epsilon", 1e-7));
}

static Results importLayerNormGrad(JsonOp &op) {
  int64_t axis = op.getInt("begin_norm_axis", 1);
  Sizes statistics = op[0].getSizes();
  for (int64_t reduced : Axes::startingAt(axis).resolve(op[0]))
    statistics[reduced] = 1;
  Tensor variance = reshape(op[2], statistics), mean = reshape(op[3], statistics);
  return op.create<LayerNormGradOp>(op.getElements(3), op[1], op[0], op[4], mean, variance, axis,
                                    op.getInt("begin_params_axis", 1),
                                    op.getReal("epsilon", 1e-12));
}

static Results importRmsNorm(JsonOp &op) {
  int64_t axis = std::max<int64_t>(op[0].getRank() - op[1].getRank(), 0);
  return op.create<RmsNormOp>(op.getElements(2), op[0], op[1], axis, op.getReal("epsilon", 1e-6));
}

static Results importGroupNorm(JsonOp &op) {
  bool takesGroups = op.operands.size() > 3 && op[1].getElementType().isInteger();
  if (!op.matchSignature(takesGroups ? "x num_groups gamma beta eps?" : "x gamma beta eps?"))
    return {};
  return op.create<GroupNormOp>(op.getElements(3), op[0], op.getOperand("gamma"),
                                op.getOperand("beta"), op.getInt("num_groups"),
                                op.getReal("eps", 1e-5));
}

static Results importBatchNorm(JsonOp &op) {
  double epsilon = op.getReal("epsilon", 1e-5);
  if (op.getFlag("is_training")) {
    Results y = op.create<BatchNormTrainingOp>(op.getElements(5), op[0], op[1], op[2], op[3], op[4],
                                               getChannelAxis(op), epsilon,
                                               op.getReal("momentum", 0.1), /*biased=*/false);
    op.writes = {{3, y[1]}, {4, y[2]}};
    return y;
  }
  op.ignore({"momentum"});
  Results y = op.create<BatchNormOp>(op.getElements(), op[0], op[1], op[2], op[3], op[4],
                                     getChannelAxis(op), epsilon);
  Tensor filler = op[4] + epsilon;
  for (auto elements = op.getElements(5); Type element : llvm::drop_begin(elements))
    y.push_back(cast(filler, element));
  return y;
}

static Results importBatchNormGrad(JsonOp &op) {
  op.ignore({"reserve"});
  return op.create<BatchNormGradOp>(op.getElements(3), op[0], op[1], op[2], op[3], op[4],
                                    getChannelAxis(op), op.getReal("epsilon", 1e-5),
                                    op.getFlag("is_training"));
}

template <Combiner combiner>
static Results extremumGrad(JsonOp &op) {
  // These only let a back end skip a result.
  op.ignore({"grad_x", "grad_y"});
  SmallVector<Tensor> x = unify(op, ArrayRef(op.operands).take_front(3));
  return op.create<ExtremumGradOp>(op.getElements(2), combiner, x[2], x[0], x[1]);
}

static Results importDropoutGrad(JsonOp &op) {
  Tensor mask = isa<FloatType>(op[1].getElementType()) ? op[1] : asDeclared(op, op[1]);
  return op.create<DropoutGradOp>(op.getElements(), op[0], mask, op.getReal("keep_prob"));
}

//===----------------------------------------------------------------------===//
// Writes in place
//===----------------------------------------------------------------------===//

/// Writes each result into the operand at that position.
static Results assign(JsonOp &op, ArrayRef<size_t> positions, const Results &values) {
  for (auto [position, value] : llvm::zip(positions, values))
    op.writes.emplace_back(position, value);
  return values;
}

static SmallVector<Type> getOperandElements(JsonOp &op, ArrayRef<size_t> positions) {
  return llvm::map_to_vector(positions, [&](size_t at) { return op[at].getElementType(); });
}

static Tensor getUpdate(JsonOp &op) { return cast(op[1], op[0].getElementType()); }

static Results importInplaceAssign(JsonOp &op) {
  // The write takes the place of the old value.
  op.ignore({"p"});
  assign(op, {0}, op[1]);
  return op[2];
}

static Results importAdam(JsonOp &op) {
  return assign(op, {0, 1, 2},
                op.create<AdamOp>(getOperandElements(op, {0, 1, 2}), op[0], op[1], op[2], op[3],
                                  op[4], op[5], op[6], op[7], op[8], op[9],
                                  op.getFlag("use_nesterov")));
}

static Results importAdamWeightDecay(JsonOp &op) {
  return assign(op, {0, 1, 2},
                op.createFrom<AdamWeightDecayOp>(getOperandElements(op, {0, 1, 2}), op.operands));
}

static Results importLambUpdate(JsonOp &op) {
  if (Tensor &step = op.operands[9]; step.getElementType().isInteger())
    step = cast(step, op.emit.getOpBuilder().getF32Type());
  SmallVector<Type> elements = op.getElements();
  elements.append(getOperandElements(op, {1, 2}));
  Results y = op.createFrom<LambUpdateOp>(elements, op.operands);
  assign(op, {1, 2}, {y[1], y[2]});
  return y;
}

//===----------------------------------------------------------------------===//
// The table
//===----------------------------------------------------------------------===//

/// The rule of an op whose optional operands may be None.
template <Results (*rule)(JsonOp &)>
static Results withNones(JsonOp &op) {
  op.placeNones();
  return op.hasFailed() ? Results() : rule(op);
}

using enum Fractals;
using enum Combiner;

// clang-format off
#define RULE(...) [](JsonOp &op) -> Results { return __VA_ARGS__; }
static const Rule rules[] = {
  {"Add TensorAdd CAdd", "x z", primitive<AddOp>, Aligned, "add"},
  {"Sub CSub", "x z", primitive<SubOp>, Aligned, "sub"},
  {"Mul CMul", "x z", primitive<MulOp>, Aligned, "mul"},
  {"Div RealDiv CDiv CRealDiv", "x z", primitive<DivOp>, Aligned, "div"},
  {"Mod", "x z", primitive<RemOp>, Aligned, "rem"},
  {"Pow", "x z", primitive<PowOp>, Aligned, "pow"},
  {"Maximum", "x z", primitive<MaxOp>, Aligned, "max"},
  {"Minimum", "x z", primitive<MinOp>, Aligned, "min"},
  {"Neg", "x", primitive<NegOp>, Stored, "neg"},
  {"Abs CAbs", "x", importAbs, Stored, "abs complex_abs"},
  {"Floor", "x", primitive<FloorOp>, Stored, "floor"},
  {"Ceil", "x", primitive<CeilOp>, Stored, "ceil"},
  {"Round Rint", "x", primitive<RoundOp>, Stored, "round"},
  {"Sqrt", "x", primitive<SqrtOp>, Stored, "sqrt"},
  {"Rsqrt", "x", primitive<RsqrtOp>, Stored, "rsqrt"},
  {"Exp", "x", primitive<ExpOp>, Stored, "exp"},
  {"Expm1", "x", primitive<Expm1Op>, Stored, "expm1"},
  {"Log", "x", primitive<LogOp>, Stored, "log"},
  {"Log1p", "x", primitive<Log1pOp>, Stored, "log1p"},
  {"Tanh", "x", primitive<TanhOp>, Stored, "tanh"},
  {"Erf", "x", primitive<ErfOp>, Stored, "erf"},
  {"Erfc", "x", primitive<ErfcOp>, Stored, "erfc"},
  {"Sin", "x", primitive<SinOp>, Stored, "sin"},
  {"Cos", "x", primitive<CosOp>, Stored, "cos"},
  {"Atan", "x", primitive<AtanOp>, Stored, "atan"},
  {"ACos", "x", formula<AcosOp>, Stored, "acos"},
  {"Asin", "x", formula<AsinOp>, Stored},
  {"Tan", "x", formula<TanOp>, Stored},
  {"Sinh", "x", formula<SinhOp>, Stored},
  {"Cosh", "x", formula<CoshOp>, Stored},
  {"Asinh AsinhExt", "x", formula<AsinhOp>, Stored},
  {"Acosh AcoshExt", "x", formula<AcoshOp>, Stored},
  {"Atanh", "x", formula<AtanhOp>, Stored},
  {"Sign", "x", formula<SignOp>, Stored},
  {"FloorMod", "x z", formula<FloorModOp>, Aligned},
  {"Square", "x", formula<SquareOp>, Stored, "square"},
  {"Reciprocal", "x", formula<ReciprocalOp>, Stored, "reciprocal"},
  {"AddN", "x...", importAddN, Aligned, "add_n"},
  {"SquaredDifference", "x z", formula<SquaredDifferenceOp>, Aligned},
  {"FusedMulAdd", "a b c", formula<MulAddOp>, Aligned},
  {"AddExt", "x z alpha?", withNones<RULE(importScaledSum(op, /*subtracts=*/false))>, Aligned},
  {"SubExt", "x z alpha?", withNones<RULE(importScaledSum(op, /*subtracts=*/true))>, Aligned},
  {"Muls", "x other?", importMuls, Stored},
  {"Addcmul", "x a b value", importAddcmul, Aligned},
  {"DivMod", "x z rounding_mode?", withNones<importDivMod>, Aligned},
  {"Clip", "x", importClip, Stored},
  {"ClampTensor", "x min? max?", importClamp, Aligned},
  {"ClipByNorm", "x limit", importClipByNorm, Unpacked},
  {"ClipByNormNoDivSum", "s t u floor", RULE((op.ignore({"u"}), reordered<ClipByNormOp, 0, 1, 3>(op))), Aligned},
  {"Complex", "real imag", reordered<ComplexOp, 0, 1>, Aligned, "complex"},
  {"CReal Real", "x", reordered<RealOp, 0>, Stored, "real"},
  {"CImag Imag", "x", reordered<ImagOp, 0>, Stored, "imag"},
  {"Cast", "x dst_type?", RULE(asDeclared(op, op[0])), Stored, "cast"},

  {"Equal", "x z", comparison<Comparison::Eq>, Aligned},
  {"NotEqual", "x z", comparison<Comparison::Ne>, Aligned},
  {"Less", "x z", comparison<Comparison::Lt>, Aligned},
  {"LessEqual", "x z", comparison<Comparison::Le>, Aligned},
  {"Greater", "x z", comparison<Comparison::Gt>, Aligned},
  {"GreaterEqual", "x z", comparison<Comparison::Ge>, Aligned},
  {"IsNan", "x", RULE(asDeclared(op, testFloat<IsNanOp>(op))), Stored, "is_nan"},
  {"IsInf", "x", RULE(asDeclared(op, testFloat<IsInfOp>(op))), Stored, "is_inf"},
  {"IsFinite", "x", RULE(asDeclared(op, abs(op[0]) < HUGE_VAL)), Stored},
  {"LogicalAnd", "x z", logical<AndOp>, Aligned},
  {"LogicalOr", "x z", logical<OrOp>, Aligned},
  {"LogicalXor", "x z", logical<XorOp>, Aligned},
  {"LogicalNot", "x", logical<NotOp>, Stored},
  {"BitwiseAnd", "x z", primitive<AndOp>, Aligned, "and"},
  {"BitwiseOr", "x z", primitive<OrOp>, Aligned, "or"},
  {"BitwiseXor", "x z", primitive<XorOp>, Aligned, "xor"},
  {"Invert", "x", primitive<NotOp>, Stored, "not"},
  {"LeftShift", "x z", primitive<ShiftLeftOp>, Aligned, "shift_left"},
  {"RightShift", "x z", primitive<ShiftRightOp>, Aligned, "shift_right"},
  {"Select", "condition x z", importSelect, Aligned, "select"},

  {"ReduceSum", "x axis? keep_dims? skip_mode?", reduction<Sum>, Stored},
  {"ReduceProd", "x axis? keep_dims?", reduction<Product>, Stored},
  {"ReduceMax", "x axis? keep_dims?", reduction<Max>, Stored},
  {"ReduceMin", "x axis? keep_dims?", reduction<Min>, Stored},
  {"ReduceAll", "x axis? keep_dims?", logicalReduction<Min>, Stored},
  {"ReduceAny ElemAny", "x axis? keep_dims?", logicalReduction<Max>, Stored},
  {"ReduceMean", "x axis? keep_dims?", compositeReduction<MeanOp>, Stored},
  {"SumExt", "x axis? keep_dims? dtype?", withNones<RULE(importTypedSum(op, /*takesMean=*/false))>, Stored},
  {"MeanExt", "x axis? keep_dims? dtype?", withNones<RULE(importTypedSum(op, /*takesMean=*/true))>, Stored},
  {"LogSumExp", "x axis? keep_dims?", compositeReduction<LogSumExpOp>, Stored},
  {"SquareSumV1", "x axis?", compositeReduction<SquareSumOp>, Stored},
  {"SquareSumAll", "x z", importSquareSumAll, Stored},
  {"ArgMaxWithValue Argmax", "x axis? keep_dims?", argReduction<Max>, Stored},
  {"ArgMinWithValue Argmin", "x axis? keep_dims?", argReduction<Min>, Stored},
  {"EqualCount", "x z", formula<EqualCountOp>, Stored},
  {"FloatStatus", "x", reordered<FloatStatusOp, 0>, Stored},
  {"CumSum", "x axis? exclusive? reverse?",
   RULE(op.create<CumSumOp>(op.getElements(), op[0], op.getInt("axis"), op.getFlag("exclusive"), op.getFlag("reverse"))), Stored},
  {"CumProd", "x axis? exclusive? reverse?", cumulative<Product>, Stored},
  {"Cummax", "x axis?", cumulative<Max>, Stored},
  {"Cummin", "x axis?", cumulative<Min>, Stored},
  {"UnsortedSegmentSum", "x ids num_segments?",
   RULE(op.create<SegmentSumOp>(op.getElements(), op[0], op[1], op.getInt("num_segments"))), Stored},

  {"Identity", "x", RULE(op[0]), Stored},
  {"TransData", "x", importTransData, Unpacked},
  {"Reshape", "x shape?", importReshape, Stored, "reshape"},
  {"BroadcastTo", "x shape?", importBroadcastTo, Stored, "broadcast_to"},
  {"ExpandDims Unsqueeze", "x axis?", importExpandDims, Stored},
  {"Squeeze", "x axis?", importSqueeze, Stored},
  {"Expand", "x shape?", importExpand, Stored},
  {"ExpandAs", "x other?", importExpandAs, Stored},
  {"Flatten", "x", RULE(op.create<FlattenOp>(op.getElements(), raiseRank(op[0], 1), 1)), Stored},
  {"Transpose", "x perm?", importTranspose, Stored, "transpose"},
  {"Tile", "x multiples?", importTile, Stored, "tile"},
  {"RepeatInterleaveInt", "x repeats? axis? output_size?", withNones<importRepeatInterleave>, Stored},
  {"Concat", "x...", importConcat, Stored, "concat"},
  {"Stack", "x...", importStack, Stored},
  {"Split", "x axis? output_num?", importSplit, Stored},
  {"Slice", "x begin? size?", importSlice, Stored},
  {"StridedSlice",
   "x begin? end? strides? begin_mask? end_mask? ellipsis_mask? new_axis_mask? shrink_axis_mask?",
   importStridedSlice, Stored, "slice"},
  {"PadAkg", "x pad_val?", importPad, Stored, "pad"},
  {"UnPadAkg", "x", importUnpad, Stored},
  {"Gather", "x indices axis? batch_dims?", importGather, Stored, "gather"},
  {"TensorScatterUpdate", "x indices updates", RULE(scatterRows(op, std::nullopt)), Stored},
  {"TensorScatterAdd", "x indices updates", RULE(scatterRows(op, Sum)), Stored},
  {"TensorScatterMul", "x indices updates", RULE(scatterRows(op, Product)), Stored},
  {"TensorScatterMax", "x indices updates", RULE(scatterRows(op, Max)), Stored},
  {"TensorScatterMin", "x indices updates", RULE(scatterRows(op, Min)), Stored},
  {"OneHot", "indices depth? on off? axis?", importOneHot, Stored},
  {"OnesLike", "x", RULE(op.create<FillLikeOp>(op.getElements(), op[0], 1.0)), Stored},
  {"ZerosLike", "x", RULE(op.create<FillLikeOp>(op.getElements(), op[0], 0.0)), Stored},
  {"ZerosLikeExt", "x dtype?",
   withNones<RULE(op.emit.fill(0, op.has("dtype") ? op.getElements()[0] : op[0].getElementType(), op[0].getSizes()))>, Stored},
  {"FillV2", "shape value", importFill, Stored},
  {"Fill", "type shape value", importFill, Stored},
  {"StandardNormal", "shape?", importStandardNormal, Stored},

  {"ReLU", "x", formula<ReluOp>, Stored, "relu"},
  {"LeakyRelu", "x",
   RULE(op.create<LeakyReluOp>(op.getElements(), op[0], op.getCoefficient("negative_slope"))), Stored},
  {"LeakyReLUExt", "x negative_slope?",
   RULE(op.create<LeakyReluOp>(op.getElements(), op[0], op.getCoefficient("negative_slope", 0.01))), Stored},
  {"Elu EluExt", "x alpha?",
   RULE(op.create<EluOp>(op.getElements(), op[0], op.getCoefficient("alpha", 1))), Stored},
  {"GeLU Gelu", "x", RULE(op.create<GeluOp>(op.getElements(), op[0], isApproximate(op))), Stored, "gelu"},
  {"FastGeLU FastGelu", "x", RULE(op.create<SwishOp>(op.getElements(), op[0], fastGeluSlope)), Stored},
  {"Sigmoid", "x", formula<SigmoidOp>, Stored, "sigmoid"},
  {"SiLU", "x", formula<SiluOp>, Stored, "silu"},
  {"Softplus", "x", formula<SoftplusOp>, Stored, "softplus"},
  {"SoftplusExt", "x beta? threshold?", withNones<importSoftplusExt>, Stored},
  {"Softsign", "x", formula<SoftsignOp>, Stored, "softsign"},
  {"Mish", "x", formula<MishOp>, Stored, "mish"},
  {"HSigmoid", "x",
   RULE(op.create<HardSigmoidOp>(op.getElements(), op[0], 1.0 / 6, 0.5)), Stored},
  {"HShrink", "x lambd?", withNones<importHardShrink>, Stored},
  {"HSwish", "x", formula<HardSwishOp>, Stored, "hard_swish"},
  {"Softmax", "x axis?", softmaxLike<SoftmaxOp>, Unpacked, "softmax"},
  {"LogSoftmax", "x axis?", softmaxLike<LogSoftmaxOp>, Unpacked, "log_softmax"},
  {"GkDropout", "x random",
   RULE(op.create<DropoutOp>(op.getElements(2), op[0], op[1], op.getReal("keep_prob"))), Aligned},

  {"BiasAdd", "x bias data_format?",
   RULE(op.create<BiasAddOp>(op.getElements(), op[0], op[1], getChannelAxis(op))), Unpacked},
  {"MatMul BatchMatMul", "a b bias?", importMatMul, Unpacked},
  {"Dense", "x weight bias?", importDense, Unpacked},
  {"Conv2D", "x filter bias?", importConv, Stored},
  {"Attention", attentionSignature, RULE(importAttention(op, op.desc.results.size())), Stored},
  {"RotaryEmbedding", rotarySignature, RULE(importRotaryEmbedding(op)), Stored},
  {"LayerNorm", "x gamma beta begin_norm_axis? begin_params_axis? epsilon?", importLayerNorm, Unpacked},
  {"RmsNorm", "x gamma epsilon?", importRmsNorm, Unpacked},
  {"GroupNorm", "x num_groups? gamma beta? eps?", importGroupNorm, Unpacked},
  {"BatchNorm", "x gamma beta mean variance is_training? epsilon? momentum? data_format?",
   importBatchNorm, Unpacked},
  {"BatchNormStats", "x eps?", withNones<importBatchNormStats>, Unpacked},
  {"BatchNormGatherStatsWithCounts", "x means invstds running_mean? running_var? momentum? eps? counts?",
   withNones<importGatherStats>, Unpacked},
  {"BatchNormElemt", "x gamma? beta? mean? invstd? eps?", withNones<importBatchNormElemt>, Unpacked},
  {"BinaryCrossEntropy", "x labels weight? reduction?", withNones<importBinaryCrossEntropy>, Unpacked},
  {"BCEWithLogitsLoss", "logits labels weight? pos_weight? reduction?", withNones<importLossWithLogits>, Unpacked},
  {"SoftmaxCrossEntropyWithLogits", "logits labels",
   RULE(op.createFrom<SoftmaxCrossEntropyOp>(op.getElements(2), op.operands)), Unpacked},
  {"SigmoidCrossEntropyWithLogits", "logits labels", reordered<SigmoidCrossEntropyOp, 0, 1>, Aligned},

  {"ReluGrad", "dy y", reordered<ReluGradOp, 0, 1>, Aligned},
  {"GeLUGrad GeluGrad", "dy x y?",
   RULE((op.ignore({"y"}), op.create<GeluGradOp>(op.getElements(), op[0], op[1], isApproximate(op)))), Aligned},
  {"FastGeLUGrad FastGeluGrad", "dy x", importFastGeluGrad, Aligned},
  {"SigmoidGrad", "y dy", reordered<SigmoidGradOp, 1, 0>, Aligned},
  {"SiLUGrad", "dy x", reordered<SiluGradOp, 0, 1>, Aligned},
  {"SoftplusGrad", "dy x", reordered<SoftplusGradOp, 0, 1>, Aligned},
  {"TanhGrad", "y dy", reordered<TanhGradOp, 1, 0>, Aligned},
  {"SqrtGrad", "y dy", reordered<SqrtGradOp, 1, 0>, Aligned},
  {"RsqrtGrad", "y dy", importRsqrtGrad, Aligned},
  {"MaximumGrad", "a b dy grad_x? grad_y?", extremumGrad<Max>, Unpacked},
  {"MinimumGrad", "a b dy grad_x? grad_y?", extremumGrad<Min>, Unpacked},
  {"BiasAddGrad", "dy data_format?", importBiasAddGrad, Unpacked},
  {"DropoutGrad", "dy mask", importDropoutGrad, Aligned},
  {"LogSoftmaxGrad", "y dy axis?",
   RULE(op.create<LogSoftmaxGradOp>(op.getElements(), op[1], op[0], getSoftmaxAxes(op))), Unpacked},
  {"SoftmaxGradExt", "dy y scale",
   RULE(op.create<SoftmaxGradOp>(op.getElements(), op[0], op[1], op[2], getSoftmaxAxes(op))), Unpacked},
  {"SoftmaxBackward", "dy y axis?",
   RULE(op.create<SoftmaxGradOp>(op.getElements(), op[0], op[1], Tensor(), Shape{op.getInt(findSpelling(op, {"axis", "dim"}), -1)})), Unpacked},
  {"RmsNormGrad", "dy x rstd gamma", importRmsNormGrad, Unpacked},
  {"LayerNormGrad", "x dy variance mean gamma begin_norm_axis? begin_params_axis?",
   importLayerNormGrad, Unpacked},
  {"BatchNormGrad", "dy x gamma mean spread reserve? is_training? epsilon? data_format?",
   importBatchNormGrad, Unpacked},
  {"BatchNormElemtGrad", "dy x mean invstd gamma sum_dy sum_dy_xmu counts", importBatchNormElemtGrad, Unpacked},
  {"SigmoidCrossEntropyWithLogitsGrad", "logits labels dy",
   reordered<SigmoidCrossEntropyGradOp, 2, 0, 1>, Aligned},

  {"Assign", "p x", RULE(assign(op, {0}, getUpdate(op))), Stored},
  {"InplaceAssign", "p x result", importInplaceAssign, Stored},
  {"AssignAdd", "p x", RULE(assign(op, {0}, op[0] + getUpdate(op))), Aligned},
  {"AssignSub", "p x", RULE(assign(op, {0}, op[0] - getUpdate(op))), Aligned},
  {"Adam", "w m v beta1_power beta2_power lr beta1 beta2 epsilon g", importAdam, Aligned},
  {"AdamWeightDecay", "w m v lr beta1 beta2 epsilon decay g", importAdamWeightDecay, Aligned},
  {"AdamApplyOneWithDecay", "g v m w lr beta1 rest1 beta2 rest2 decay epsilon",
   RULE(op.createFrom<AdamApplyOp>(op.getElements(3), op.operands)), Aligned},
  {"AdamApplyOneWithDecayAssign", "g v m w lr beta1 rest1 beta2 rest2 decay epsilon",
   RULE(assign(op, {1, 2, 3}, op.createFrom<AdamApplyOp>(getOperandElements(op, {1, 2, 3}), op.operands))), Aligned},
  {"ApplyMomentum", "w velocity lr g momentum", importMomentum, Aligned},
  {"LambApplyOptimizerAssign", "g v m w beta1 rest1 beta2 rest2 epsilon step use_decay decay",
   importLambUpdate, Aligned},
  {"LambApplyWeightAssign", "w_norm u_norm lr u w",
   RULE(assign(op, {4}, op.createFrom<LambApplyOp>(op[4].getElementType(), op.operands))), Aligned},

  {"Custom", "x?...",
   RULE(op.refuse("a Custom op's body is Python source, which is never run")), Stored},
};
#undef RULE
// clang-format on

const Rule *findRule(llvm::StringRef name) {
  static const auto byName = [] {
    llvm::StringMap<const Rule *> map;
    for (const Rule &rule : rules)
      for (llvm::StringRef alias : llvm::split(rule.names, ' '))
        map[alias] = &rule;
    return map;
  }();
  return byName.lookup(name);
}

llvm::StringRef findWrittenName(llvm::StringRef op) {
  static const auto byOp = [] {
    llvm::StringMap<llvm::StringRef> map;
    for (const Rule &rule : rules) {
      llvm::SmallVector<llvm::StringRef> ops, names;
      llvm::SplitString(rule.writes, ops);
      llvm::SplitString(rule.names, names);
      for (auto [written, name] : llvm::zip(ops, names))
        map[written] = name;
    }
    return map;
  }();
  return byOp.lookup(op);
}

} // namespace gk::kernel_json

void gk::printKernelJsonOps(llvm::raw_ostream &out) {
  out << "| Names | Operands |\n|---|---|\n";
  for (const kernel_json::Rule &rule : kernel_json::rules)
    out << "| " << llvm::join(llvm::split(rule.names, ' '), ", ") << " | "
        << formatSignature(rule.signature) << " |\n";
}
