// Runs an op in another element type, where that changes no integer and only refines floats.

#include "../Formulas.h"
#include "Alternatives.h"
#include "Carriers.h"
#include "Operands.h"
#include "Rebuilding.h"

#include "Dialect/ErrorTrap.h"
#include "Expand/Seams.h"
#include "Expand/Target/Constants.h"
#include "gk/Dialect/ActivationOps.h"
#include "gk/Dialect/ArithmeticOps.h"
#include "gk/Dialect/LayoutOps.h"
#include "gk/Dialect/LookupOps.h"
#include "gk/Dialect/ReductionOps.h"

#include "mlir/IR/Verifier.h"
#include "llvm/Support/FormatVariadic.h"

using namespace gk;
using mlir::getElementTypeOrSelf;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

/// The low bits of its results depend only on those of its operands.
static bool isModular(Operation *op) {
  if (auto reduce = llvm::dyn_cast<ReduceOp>(op))
    return reduce.getCombiner() == Combiner::Sum;
  if (auto scan = llvm::dyn_cast<ScanOp>(op))
    return scan.getCombiner() == Combiner::Sum;
  return isView(op) || llvm::isa<ConcatOp, PadOp, SelectOp, StridedSliceOp, SplitOp, AddOp, SubOp,
                                 MulOp, NegOp, AndOp, OrOp, XorOp, NotOp, IotaOp, CumSumOp>(op);
}

/// On whole numbers that fit, it gives the same in floats, if it takes those at all.
static bool ignoresKindOfNumber(Operation *op) {
  return isModular(op) ||
         llvm::isa<AbsOp, MaxOp, MinOp, CompareOp, ReluOp, ClipOp, ReduceOp, ScanOp, MatMulOp,
                   ArgReduceOp, GatherOp, TakeOp, GatherElementsOp, GatherNdOp, ScatterOp,
                   ScatterElementsOp, ScatterNdOp>(op);
}

static bool holdsAll(Type wide, Type narrow) {
  return ElementRange::of(narrow).isWithin(ElementRange::ofWholeNumbers(wide));
}

/// Integers in a wider type, wrapped as `narrow` would wrap them.
static Tensor wrapAround(Tensor x, Type narrow) {
  ElementRange range = ElementRange::of(narrow);
  return ((x - range.low) & (range.high - range.low)) + range.low;
}

/// Whether `op` can read integers of type `from` as `to`. A modular op may lose high bits, if its
/// results turn out not to need them.
static bool canReadAs(Operation *op, Type from, Type to) {
  if (!ignoresKindOfNumber(op) && !(to.isInteger() && op->hasTrait<Elementwise>()))
    return false;
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    if (getElementTypeOrSelf(operand) != from || (isModular(op) && to.isInteger()))
      return true;
    // The extreme of no elements depends on their type.
    bool mayBeEmpty =
        !tensorType(operand).hasStaticShape() || tensorType(operand).getNumElements() == 0;
    return getRange(operand).isWithin(ElementRange::ofWholeNumbers(to)) &&
           !(mayBeEmpty && llvm::isa<ReduceOp, ArgReduceOp>(op));
  });
}

/// `computed` in the integer type of `old`, or null if it may not have the same values.
static Tensor restoreIntegers(Emitter &emit, Tensor computed, Value old) {
  Type from = getElementTypeOrSelf(old), to = computed.getElementType();
  ElementRange held = ElementRange::ofWholeNumbers(to);
  bool fits = getRange(computed).isWithin(ElementRange::of(from));
  if (to.isFloat() || from.isInteger(1))
    return fits && getRange(computed).isWithin(held) ? convert(emit, computed, from) : Tensor();
  if (holdsAll(to, from))
    return convert(emit, fits || emit.hasType(from) ? computed : wrapAround(computed, from), from);
  bool losesNothing = getRange(old).isWithin(held) || (isModular(old.getDefiningOp()) &&
                                                       to.isInteger(32) && isOnlyReadNarrowed(old));
  return losesNothing ? convert(emit, computed, from) : Tensor();
}

/// The results of `op` when its tensors of `from` are of `to`. Nothing, if they would differ, or if
/// the new op does not `suit`.
static std::optional<Expansion> runIn(Emitter &emit, Operation *op, Type from, Type to,
                                      llvm::function_ref<bool(Operation *)> suits = nullptr) {
  if (from.isFloat() ? !to.isFloat() || to.getIntOrFloatBitWidth() <= from.getIntOrFloatBitWidth()
                     : !canReadAs(op, from, to))
    return std::nullopt;
  auto operands = llvm::map_to_vector(op->getOpOperands(), [&](mlir::OpOperand &use) {
    bool isCondition = llvm::isa<SelectOp>(op) && use.getOperandNumber() == 0;
    bool changes = getElementTypeOrSelf(use.get()) == from && !isCondition;
    return changes ? convert(emit, emit.tensor(use.get()), to).getValue() : use.get();
  });
  auto types = llvm::map_to_vector(op->getResults(), [&](Value result) {
    bool changes = getElementTypeOrSelf(result) == from && !llvm::isa<CompareOp>(op);
    return changes ? tensorType(result).clone(to) : result.getType();
  });
  Operation *copy = rebuild(emit, op, operands, types);
  if (ErrorTrap trap(op->getContext()); failed(verify(copy)) || (suits && !suits(copy))) {
    copy->erase();
    return std::nullopt;
  }
  llvm::SmallVector<Tensor> results;
  for (auto [old, result] : llvm::zip_equal(op->getResults(), copy->getResults())) {
    Tensor y = emit.tensor(result);
    if (old.getType() != result.getType())
      y = from.isFloat() ? convert(emit, y, from) : restoreIntegers(emit, y, old);
    if (!y)
      return std::nullopt;
    results.push_back(y);
  }
  return results;
}

static Expansion declineRange(Emitter &emit, Type from, Type to) {
  return emit.decline(llvm::formatv("{0} is not known to hold its values of {1}", to, from));
}

// A type that no op of the target takes goes to its carrier. Any other may go to whichever this op
// takes.
static Expansion expandInAnotherType(Operation *op, Emitter &emit) {
  Type from;
  for (const Violation &broken : emit.getViolations())
    if (broken.kind == Violation::Type && (!from || !broken.type.isInteger(1)))
      from = broken.type;
  // The ops of another form would not know that only the low bits are read.
  if (!from && isModular(op) && isOnlyReadNarrowed(op->getResult(0)))
    from = getElementTypeOrSelf(op->getResult(0));
  if (!from)
    return emit.decline("the target has nothing against its types");
  if (Type carrier = getCarrier(emit, from); carrier != from) {
    std::optional<Expansion> results = runIn(emit, op, from, carrier);
    return results ? *results : declineRange(emit, from, carrier);
  }
  mlir::Builder &types = emit.getOpBuilder();
  for (Type to : {Type(types.getI32Type()), Type(types.getF32Type()), Type(types.getI64Type()),
                  Type(types.getF16Type()), Type(types.getI16Type()), Type(types.getI8Type()),
                  Type(types.getIntegerType(8, /*isSigned=*/false)), Type(types.getF64Type())}) {
    auto takesType = [&](Operation *copy) {
      return llvm::none_of(emit.judge(copy), [&](const Violation &other) {
        return other.kind == Violation::Missing ||
               (other.kind == Violation::Type && other.type == to);
      });
    };
    if (to != from && emit.hasType(to))
      if (std::optional<Expansion> results = runIn(emit, op, from, to, takesType))
        return *results;
  }
  return emit.decline("it takes no other type that is known to hold its values");
}

// The cast from one carrier to the other, which must wrap or saturate as the op does.
static Expansion expandCastOfCarriers(CastOp op, Emitter &emit) {
  Tensor x = emit.tensor(op.getInput());
  Type from = x.getElementType(), to = op.getType().getElementType();
  Type source = getCarrier(emit, from), target = getCarrier(emit, to);
  if ((source == from && target == to) || to.isInteger(1))
    return emit.decline("it is no cast of numbers that are carried in another type");
  ElementRange values = getRange(x);
  bool wraps = source.isInteger() && to.isInteger() && target.isInteger();
  bool readsLowBits = wraps && to.getIntOrFloatBitWidth() <= source.getIntOrFloatBitWidth();
  if (from.isInteger() && !readsLowBits && !values.isWithin(ElementRange::ofWholeNumbers(source)))
    return declineRange(emit, from, source);

  Tensor y = cast(convert(emit, x, source), target);
  bool fits = values.isWithin(ElementRange::of(to)) &&
              values.isWithin(ElementRange::ofWholeNumbers(target));
  if (to.isFloat() || (fits && (from.isInteger() || target.isInteger())) ||
      (target == to && (wraps || from.isFloat())) ||
      (wraps && target.isInteger(32) && !holdsAll(target, to) && isOnlyReadNarrowed(op)))
    return convert(emit, y, to);
  if (!target.isInteger() || !holdsAll(target, to) || !(wraps || from.isFloat()))
    return declineRange(emit, to, target);
  return convert(emit,
                 wraps ? wrapAround(y, to)
                       : clamp(y, ElementRange::of(to).low, ElementRange::of(to).high),
                 to);
}

// The host converts an argument, whatever its type and values.
static Expansion expandCastOfArgument(CastOp op, Emitter &emit) {
  Operation *view = op.getInput().getDefiningOp();
  if (!view || !showsArgument(op.getInput()))
    return emit.decline("it does not read a view of an argument");
  auto operands = llvm::to_vector(view->getOperands());
  Tensor converted = cast(emit.tensor(operands.front()), op.getType().getElementType());
  operands.front() = converted.getValue();
  return emit.tensor(rebuild(emit, view, operands, op.getType())->getResult(0));
}

// Every index that names an element is a float too, and all others stay out of range.
static Expansion expandWithSaturatedIndices(Operation *op, Emitter &emit) {
  Tensor indices = emit.tensor(op->getOperand(1));
  Type i32 = emit.getOpBuilder().getI32Type(), f32 = emit.getOpBuilder().getF32Type();
  double bound = ElementRange::ofWholeNumbers(f32).high;
  if (holdsAll(i32, indices.getElementType()) ||
      getRange(indices).isWithin(ElementRange::of(i32)) || isConstant(indices.getValue()) ||
      llvm::any_of(tensorType(op->getOperand(0)).getShape(),
                   [&](int64_t size) { return static_cast<double>(size) >= bound; }))
    return emit.decline("its indices are narrow, or an axis is too long");
  auto operands = llvm::to_vector(op->getOperands());
  operands[1] = cast(clamp(cast(indices, f32), -bound, bound), i32).getValue();
  return emit.tensor(rebuild(emit, op, operands, op->getResultTypes())->getResult(0));
}

void gk::addTypeAlternatives(Alternatives &forms) {
  for (llvm::StringRef opName : forms.getOpNames())
    if (opName != CastOp::getOperationName() && opName != "gk.bitcast")
      forms.add(opName, "retyped", expandInAnotherType, Demands::Nothing);
  forms.add("carriers", expandCastOfCarriers);
  forms.add("at-argument", expandCastOfArgument);
  forms.addFor<GatherOp, TakeOp, GatherElementsOp, GatherNdOp, ScatterOp, ScatterElementsOp,
               ScatterNdOp>("saturated", expandWithSaturatedIndices, Demands::StaticSizes);
}
