// Expanders from primitives on complex numbers to primitives on a trailing axis of their parts.
// Parts are chosen by a select and swapped by a slice, which fuse better than a concat does.

#include "../Views.h"
#include "Expand/Target/Profile.h"
#include "Expanders.h"
#include "gk/Dialect/ArithmeticOps.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace gk;
using mlir::ComplexType;
using mlir::Value;

static bool isComplex(Value tensor) {
  return llvm::isa<ComplexType>(tensorType(tensor).getElementType());
}

static Tensor parts(Emitter &emit, Value z) { return asReal(emit.tensor(z)); }
static Tensor real(Tensor z) { return sliceAxis(z, z.getRank() - 1, 0, 1); }
static Tensor imag(Tensor z) { return sliceAxis(z, z.getRank() - 1, 1, 1); }
static Tensor swapped(Tensor z) { return sliceAxis(z, z.getRank() - 1, 1, 2, -1); }

/// The real part of `first`, with the imaginary part of `second`.
static Tensor combine(Tensor first, Operand second) {
  Builder &emit = first.getBuilder();
  Tensor part = emit.iota(emit.getOpBuilder().getI32Type(), {2}, 0);
  return select(equal(part, 0), first, second);
}

/// i z = (-imag z, real z).
static Tensor timesI(Tensor z) {
  Tensor turned = swapped(z);
  return combine(-turned, turned);
}

template <typename T>
static llvm::SmallVector<T, 6> appended(llvm::ArrayRef<T> values, std::type_identity_t<T> last) {
  llvm::SmallVector<T, 6> result(values);
  result.push_back(last);
  return result;
}

static Tensor expandAdd(AddOp op, Emitter &emit) {
  Tensor a = parts(emit, op.getLhs());
  return a + parts(emit, op.getRhs());
}

static Tensor expandComplexSub(SubOp op, Emitter &emit) {
  Tensor a = parts(emit, op.getLhs());
  return a - parts(emit, op.getRhs());
}

static Tensor expandComplexNeg(NegOp op, Emitter &emit) { return -parts(emit, op.getInput()); }

// a b = real(a) b + imag(a) i b.
static Tensor expandMul(MulOp op, Emitter &emit) {
  Tensor a = parts(emit, op.getLhs());
  Tensor b = parts(emit, op.getRhs());
  Tensor straight = real(a) * b;
  Tensor turned = timesI(b);
  return straight + imag(a) * turned;
}

// Smith's method, which squares nothing: with b = p + i q and r = q / p,
// a / b = (a - i a r) / (p + q r), and the mirror image of that where |q| > |p|.
static Tensor expandDiv(DivOp op, Emitter &emit) {
  Tensor a = parts(emit, op.getLhs());
  Tensor b = parts(emit, op.getRhs());
  // Halving both keeps the two sums finite near the largest float.
  Tensor largest = abs(a);
  largest = max(largest, abs(b));
  Tensor isHuge = max(largest, swapped(largest)) > (a.getElementType().isF32() ? 1e38 : 1e307);
  a = select(isHuge, a * 0.5, a);
  b = select(isHuge, b * 0.5, b);

  Tensor p = real(b), q = imag(b);
  Tensor height = abs(q);
  Tensor isFlat = abs(p) >= height;
  Tensor major = select(isFlat, p, q), minor = select(isFlat, q, p);
  Tensor ratio = minor / major;
  ratio = select(equal(major, 0), 0, ratio); // Division by 0 gives infinities.
  Tensor turned = timesI(a);
  Tensor flat = a - turned * ratio, steep = a * ratio - turned;
  Tensor divisor = major + minor * ratio;
  divisor = select(equal(major, 0), 0, divisor); // And the sign of that 0 does not count.
  return select(isFlat, flat, steep) / divisor;
}

static Tensor expandSelect(SelectOp op, Emitter &emit) {
  Tensor condition = insertAxis(emit.tensor(op.getCondition()), -1);
  Tensor onTrue = parts(emit, op.getOnTrue());
  return select(condition, onTrue, parts(emit, op.getOnFalse()));
}

static Expansion expandCast(CastOp op, Emitter &emit) {
  mlir::Type element = op.getType().getElementType();
  if (auto complex = llvm::dyn_cast<ComplexType>(element)) {
    if (isComplex(op.getInput()))
      return asComplex(cast(parts(emit, op.getInput()), complex.getElementType()));
    Tensor x = cast(emit.tensor(op.getInput()), complex.getElementType());
    return asComplex(combine(insertAxis(x, -1), 0));
  }
  if (!isComplex(op.getInput()))
    return emit.decline("its elements are not complex");
  Tensor z = parts(emit, op.getInput());
  Tensor x = cast(real(z), element);
  if (element.isInteger(1))
    x = x | cast(imag(z), element);
  return dropAxes(x, Axes::only(-1));
}

static Expansion expandConstant(ConstantOp op, Emitter &emit) {
  auto complex = llvm::dyn_cast<ComplexType>(op.getType().getElementType());
  if (!complex)
    return emit.decline("its elements are not complex");
  auto type = op.getType().clone(appended(op.getType().getShape(), 2), complex.getElementType());
  if (auto resource = llvm::dyn_cast<mlir::DenseResourceElementsAttr>(op.getValue()))
    return asComplex(
        emit.constant(mlir::DenseResourceElementsAttr::get(type, resource.getRawHandle())));
  auto dense = llvm::dyn_cast<mlir::DenseElementsAttr>(op.getValue());
  if (!dense)
    return emit.decline("its value is neither dense nor a resource");
  Tensor z = emit.constant(mlir::DenseElementsAttr::getFromRawBuffer(
      dense.isSplat() ? type.clone(ShapeRef(2)) : type, dense.getRawData()));
  return asComplex(broadcastTo(z, mixSizes(emit, type.getShape(), {})));
}

static Tensor expandReshape(ReshapeOp op, Emitter &emit) {
  Sizes sizes = appended<Size>(getResultSizes(emit, op), 2);
  return reshape(parts(emit, op.getInput()), sizes);
}

static Tensor expandBroadcastTo(BroadcastToOp op, Emitter &emit) {
  Sizes sizes = appended<Size>(getResultSizes(emit, op), 2);
  return broadcastTo(parts(emit, op.getInput()), sizes);
}

static Tensor expandTranspose(TransposeOp op, Emitter &emit) {
  return transpose(parts(emit, op.getInput()),
                   appended(op.getPermutation(), op.getType().getRank()));
}

static Tensor expandSlice(SliceOp op, Emitter &emit) {
  Sizes starts = appended<Size>(mixSizes(emit, op.getStarts(), op.getDynamicStarts()), 0);
  Sizes sizes = appended<Size>(getResultSizes(emit, op), 2);
  return slice(parts(emit, op.getInput()), starts, sizes, appended(op.getSteps(), 1));
}

static Tensor expandTile(TileOp op, Emitter &emit) {
  Sizes repeats = appended<Size>(mixSizes(emit, op.getRepeats(), op.getDynamicRepeats()), 1);
  return tile(parts(emit, op.getInput()), repeats);
}

static Tensor expandWindows(WindowsOp op, Emitter &emit) {
  return windows(parts(emit, op.getInput()), op.getAxis(), op.getSize(), op.getStride(),
                 op.getDilation());
}

static Tensor expandConcat(ConcatOp op, Emitter &emit) {
  return concat(llvm::map_to_vector(op.getInputs(), [&](Value z) { return parts(emit, z); }),
                op.getAxis());
}

static Tensor expandPad(PadOp op, Emitter &emit) {
  Tensor z = parts(emit, op.getInput());
  Tensor padding = parts(emit, op.getPadding());
  auto padWith = [&](Tensor part) {
    return pad(z, reshape(part, {}), appended(op.getLow(), 0), appended(op.getHigh(), 0));
  };
  Tensor withReal = padWith(real(padding));
  return combine(withReal, padWith(imag(padding)));
}

static Tensor expandGather(GatherOp op, Emitter &emit) {
  return gather(parts(emit, op.getInput()), emit.tensor(op.getIndices()), op.getAxis());
}

// The next two go the other way, for a target that has complex numbers but no view of their parts.
static Expansion expandAsReal(AsRealOp op, Emitter &emit) {
  mlir::Type part = op.getType().getElementType();
  Tensor re = insertAxis(createComposite<RealOp>(emit, part, op.getInput())[0], -1);
  Tensor im = insertAxis(createComposite<ImagOp>(emit, part, op.getInput())[0], -1);
  return concat({re, im}, -1);
}

static Expansion expandAsComplex(AsComplexOp op, Emitter &emit) {
  Tensor z = emit.tensor(op.getInput());
  Value re = dropAxes(real(z), Axes::only(-1)).getValue();
  Value im = dropAxes(imag(z), Axes::only(-1)).getValue();
  return createComposite<ComplexOp>(emit, op.getType().getElementType(), re, im);
}

/// Adds a function that gives the parts of the result.
template <typename Op>
static void addByParts(ExpanderRegistry &registry, Tensor (*function)(Op, Emitter &)) {
  registry.add(realPartsExpander, [function](Op op, Emitter &emit) -> Expansion {
    if (!isComplex(op.getResult()))
      return emit.decline("its elements are not complex");
    return asComplex(function(op, emit));
  });
}

void gk::addComplexPrimitiveExpanders(ExpanderRegistry &registry) {
  addByParts(registry, expandAdd);
  addByParts(registry, expandComplexSub);
  addByParts(registry, expandComplexNeg);
  addByParts(registry, expandMul);
  addByParts(registry, expandDiv);
  addByParts(registry, expandSelect);
  addByParts(registry, expandReshape);
  addByParts(registry, expandBroadcastTo);
  addByParts(registry, expandTranspose);
  addByParts(registry, expandSlice);
  addByParts(registry, expandTile);
  addByParts(registry, expandWindows);
  addByParts(registry, expandConcat);
  addByParts(registry, expandPad);
  addByParts(registry, expandGather);
  registry.add(realPartsExpander, expandCast);
  registry.add(realPartsExpander, expandConstant);
  registry.add("real-imag", expandAsReal);
  registry.add("complex", expandAsComplex);
}
