// Runs an op at another rank, or along another axis.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "Expand/Views.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayerOps.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/NormOps.h"
#include "gk/Dialect/PatchOps.h"
#include "gk/Dialect/PoolOps.h"
#include "gk/Dialect/ReductionOps.h"

using namespace gk;
using mlir::Operation;
using mlir::Value;

/// The attribute `axis` or `axes`, as a list.
static Shape getAxesOf(Operation *op) {
  if (auto axis = op->getAttrOfType<mlir::IntegerAttr>("axis"))
    return {axis.getInt()};
  auto axes = op->getAttrOfType<mlir::DenseI64ArrayAttr>("axes");
  return axes ? Shape(axes.asArrayRef()) : Shape();
}

static void setAxesOf(Operation *op, ShapeRef axes) {
  mlir::Builder attributes(op->getContext());
  if (op->hasAttr("axis"))
    op->setAttr("axis", attributes.getI64IntegerAttr(axes.front()));
  else if (op->hasAttr("axes"))
    op->setAttr("axes", attributes.getDenseI64ArrayAttr(axes));
}

static Expansion reshapeResults(Emitter &emit, Operation *copy, Operation *op) {
  return llvm::map_to_vector(op->getResults(), [&](mlir::OpResult old) {
    return reshape(emit.tensor(copy->getResult(old.getResultNumber())), getStaticSizes(old));
  });
}

/// How many axes the op's tensors lack, for the target. A forced expander adds one.
static int64_t countMissingAxes(Emitter &emit, Operation *op, bool slides) {
  bool isOnALine = slides && tensorType(op->getOperand(0)).getRank() == 3;
  int64_t count = emit.getViolations().empty() || (isOnALine && mayCure(emit, "rank"));
  for (const Violation &broken : emit.getViolations())
    if (broken.kind == Violation::Rank)
      count = std::max<int64_t>(count, std::llround(std::max(broken.limit.min, 0.0) -
                                                    std::get<double>(broken.values[0])));
  return count;
}

// Axes of size 1 go in front, or for an op that slides a window, in front of the spatial ones.
static Expansion expandAtHigherRank(Operation *op, Emitter &emit) {
  bool slides = op->hasAttr("strides");
  int64_t count = countMissingAxes(emit, op, slides), place = slides ? 2 : 0;
  if (count == 0)
    return emit.decline("the target takes no higher rank that it does not take here");
  auto raise = [&](Value tensor) {
    Shape shape(tensorType(tensor).getShape());
    shape.insert(shape.begin() + place, count, 1);
    return shape;
  };
  // The others are parameters, such as a bias.
  size_t raisedCount = op->hasTrait<Elementwise>() || llvm::isa<ConcatOp>(op) ? op->getNumOperands()
                       : llvm::isa<MatMulOp, DenseOp, ConvOp, ConvTransposeOp>(op) ? 2
                                                                                   : 1;
  auto operands = llvm::to_vector(op->getOperands());
  for (Value &operand : llvm::MutableArrayRef(operands).take_front(raisedCount)) {
    Tensor x = emit.tensor(operand), source = slides ? x : getUnrepeated(x);
    Sizes sizes(ShapeRef(raise(operand)));
    operand = (source.getValue() == operand
                   ? reshape(x, sizes)
                   : broadcastTo(reshape(source, alignSizes(source, sizes.size())), sizes))
                  .getValue();
  }
  auto types = llvm::map_to_vector(op->getResults(), [&](Value result) -> mlir::Type {
    return tensorType(result).clone(raise(result));
  });

  Operation *copy = rebuild(emit, op, operands, types);
  setAxesOf(copy, llvm::map_to_vector(
                      getAxesOf(op), [&](int64_t axis) { return axis < 0 ? axis : axis + count; }));
  for (mlir::NamedAttribute attribute : op->getAttrDictionary()) {
    auto list = llvm::dyn_cast<mlir::DenseI64ArrayAttr>(attribute.getValue());
    llvm::StringRef name = attribute.getName();
    if (!list || name == "axes" || !op->getInherentAttr(name))
      continue;
    Shape entries(count, name == "low" || name == "high" || name == "starts" ? 0 : 1);
    if (name == "permutation")
      entries = llvm::to_vector(llvm::seq(count));
    for (int64_t entry : list.asArrayRef())
      entries.push_back(name == "permutation" ? entry + count : entry);
    copy->setAttr(name, emit.getOpBuilder().getDenseI64ArrayAttr(entries));
  }
  return reshapeResults(emit, copy, op);
}

// For a composite that works element by element.
static Expansion expandInOneAxis(Operation *op, Emitter &emit) {
  Tensor x = emit.tensor(op->getOperand(0));
  auto isParameter = [](Value operand) { return tensorType(operand).getRank() == 0; };
  if (x.getRank() < 2 || !llvm::all_of(op->getOperands().drop_front(), isParameter) ||
      !(emit.getViolations().empty() || emit.findViolation(Violation::Rank)))
    return emit.decline("it has no axes to merge, or no need to");
  auto operands = llvm::to_vector(op->getOperands());
  operands.front() = flatten(x).getValue();
  mlir::Type type = tensorType(op->getResult(0)).clone(tensorType(operands.front()).getShape());
  return reshapeResults(emit, rebuild(emit, op, operands, type), op);
}

/// The axis that the target lets the op work along, counted from either end.
static std::optional<int64_t> chooseAxis(Emitter &emit) {
  const Violation *broken = emit.findViolation("axes");
  if (!broken)
    return mayCure(emit, "axes") || emit.findViolation(Violation::Rank) ? std::optional(1)
                                                                        : std::nullopt;
  for (int64_t axis : {-1, 1, 0, -2, 2, -3, 3, -4, 4})
    if (broken->limit.admits(axis))
      return axis;
  return std::nullopt;
}

// Each tensor is seen as (before, along, after). That suits axis 1 or -2 as it is. For any other,
// the rest is joined on one side, with axes of size 1 to make up the count.
static Expansion expandAlongAnotherAxis(Operation *op, Emitter &emit) {
  Tensor x = emit.tensor(op->getOperand(0));
  Shape axes = Axes::of(getAxesOf(op)).resolve(x);
  std::optional<int64_t> wanted = chooseAxis(emit);
  Tensor view = isolateAxes(x, axes);
  if (!view || !wanted)
    return emit.decline("its axes are not neighbours, or no other axis would help");
  int64_t before = view.getShape()[0], after = view.getShape()[2], rest = before * after;
  bool isFirst = *wanted == 0 || *wanted < -2, isLast = *wanted == -1 || *wanted > 1;
  Shape order = isFirst ? Shape{1, 0, 2} : isLast ? Shape{0, 2, 1} : Shape{0, 1, 2};
  Shape shape = isFirst ? Shape{0, rest} : isLast ? Shape{rest, 0} : Shape{before, 0, after};
  if (*wanted > 1)
    shape.insert(shape.begin(), *wanted - 1, 1);
  if (*wanted < -2)
    shape.append(-*wanted - 2, 1);
  if (const Violation *rank = emit.findViolation(Violation::Rank))
    while (static_cast<double>(shape.size()) < rank->limit.min)
      shape.insert(*wanted < 0 ? shape.begin() : shape.end(), 1);
  int64_t place = *wanted < 0 ? *wanted + std::ssize(shape) : *wanted;
  auto getLength = [&](Value tensor) { return tensorType(tensor).getNumElements() / rest; };
  auto getMovedShape = [&](Value tensor) {
    shape[place] = getLength(tensor);
    return shape;
  };

  auto operands = llvm::map_to_vector(op->getOpOperands(), [&](mlir::OpOperand &use) {
    Tensor operand = emit.tensor(use.get());
    if (llvm::isa<GatherOp, TakeOp>(op) && use.getOperandNumber() == 1)
      return flatten(operand).getValue();
    Tensor moved = transpose(reshape(operand, {before, getLength(use.get()), after}), order);
    return reshape(moved, Sizes(ShapeRef(getMovedShape(use.get())))).getValue();
  });
  auto types = llvm::map_to_vector(op->getResults(), [&](Value result) -> mlir::Type {
    return tensorType(result).clone(getMovedShape(result));
  });
  Operation *copy = rebuild(emit, op, operands, types);
  setAxesOf(copy, op->hasTrait<Composite>() ? *wanted : place);
  if (llvm::isa<MeanOp, LogSumExpOp, SquareSumOp, LpNormOp, ArgReduceOp>(op))
    copy->setAttr("keep_dims", emit.getOpBuilder().getUnitAttr());
  return llvm::map_to_vector(op->getResults(), [&](mlir::OpResult old) {
    Tensor y = emit.tensor(copy->getResult(old.getResultNumber()));
    y = reshape(y, pick<Size>({before, getLength(old), after}, order));
    return reshape(transpose(y, order), getStaticSizes(old));
  });
}

static Expansion expandKeepingAxis(ArgReduceOp op, Emitter &emit) {
  if (op.getKeepDims() || !mayCure(emit, "keepdims"))
    return emit.decline("keeping its axis would not help");
  Shape shape(op.getInput().getType().getShape());
  shape[Axes::only(op.getAxis()).resolve(emit.tensor(op.getInput())).front()] = 1;
  Operation *copy =
      rebuild(emit, op, op.getInput(),
              {op.getIndex().getType().clone(shape), op.getValue().getType().clone(shape)});
  copy->setAttr("keep_dims", emit.getOpBuilder().getUnitAttr());
  return reshapeResults(emit, copy, op);
}

template <typename... Ops>
static void addForFunctions(Alternatives &forms) {
  forms.addFor<Ops...>("one-axis", expandInOneAxis, Demands::StaticSizes);
  forms.addFor<Ops...>("more-axes", expandAtHigherRank, Demands::StaticSizes);
}

void gk::addAxisAlternatives(Alternatives &forms) {
  using enum Demands;
  addForFunctions<ReluOp, SigmoidOp, SiluOp, SwishOp, SoftplusOp, MishOp, HardSwishOp,
                  HardSigmoidOp, GeluOp, LeakyReluOp, EluOp, ClipOp, ReciprocalOp, SignOp, IsNanOp>(
      forms);
  forms.addFor<
#define GET_OP_LIST
#include "gk/Dialect/ElementwiseOps.cpp.inc"
      >("more-axes", expandAtHigherRank, StaticSizes);
  forms.addFor<ReduceOp, MeanOp, SoftmaxOp, LogSoftmaxOp, ScanOp, CumSumOp, ArgReduceOp,
               TransposeOp, SliceOp, PadOp, ConcatOp, TileOp, MatMulOp, DenseOp, LayerNormOp,
               RmsNormOp, ConvOp, ConvTransposeOp, MaxPoolOp, AveragePoolOp>(
      "more-axes", expandAtHigherRank, StaticSizes);
  forms.addFor<ReduceOp, MeanOp, LogSumExpOp, SquareSumOp, LpNormOp, ArgReduceOp, SoftmaxOp,
               LogSoftmaxOp, LpNormalizeOp, ScanOp, CumSumOp, ConcatOp, GatherOp, TakeOp>(
      "moved-axis", expandAlongAnotherAxis, StaticSizes);
  forms.add("kept-axis", expandKeepingAxis, StaticSizes);
}
