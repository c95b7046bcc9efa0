// The rules for signal processing.

#include "Rules.h"

#include "gk/Dialect/SignalOps.h"

#include <cmath>

namespace gk::onnx_import {

static mlir::Type getTableType(Node &op) {
  return op.has("output_datatype") ? op.getTypeAttribute("output_datatype")
                                   : op.emit.getOpBuilder().getF32Type();
}

/// Null for a dynamic size.
static mlir::IntegerAttr getStaticAttr(Node &op, Size size) {
  return size.isStatic() ? op.emit.getOpBuilder().getI64IntegerAttr(size.getStatic()) : nullptr;
}

static Size requirePositive(Node &op, Size size, llvm::StringRef name) {
  return op.require(size, selectSize(Comparison::Gt, size, 0, 1, 0),
                    name.str() + " must be positive");
}

static Results cosineWindow(Node &op, llvm::ArrayRef<double> coefficients) {
  mlir::Type f64 = op.emit.getOpBuilder().getF64Type();
  Tensor list = op.emit.constant(mlir::DenseElementsAttr::get(
      mlir::RankedTensorType::get(std::ssize(coefficients), f64), coefficients));
  Size size = op.getSize("size");
  Results window = op.create<CosineWindowOp>(f64, list, size.getValue(), getStaticAttr(op, size),
                                             op.getFlag("periodic", true));
  return cast(window.front(), getTableType(op));
}

static Results importHammingWindow(Node &op) {
  if (op.opset < 29)
    return cosineWindow(op, {25.0 / 46, -21.0 / 46});
  return cosineWindow(op, {op.getReal("alpha", 0.54F), -op.getReal("beta", 0.46F)});
}

static Results importMelWeightMatrix(Node &op) {
  double low = op.getReal("lower_edge_hertz"), high = op.getReal("upper_edge_hertz");
  int64_t length = op.getInt("dft_length"), rate = op.getInt("sample_rate");
  double row = std::floor((static_cast<double>(length) + 1) * high / static_cast<double>(rate));
  bool fits = 0 <= low && low <= high && 2 * row <= static_cast<double>(length) + 1;
  if (!fits && length > 0 && rate > 0)
    return op.refuse("the edges {0} and {1} must ascend, from 0 up to half the sample rate {2}",
                     low, high, rate);
  mlir::Type f64 = op.emit.getOpBuilder().getF64Type();
  Tensor first = op.emit.scalar(low, f64), last = op.emit.scalar(high, f64);
  Results weights =
      op.create<MelWeightsOp>(f64, first, last, op.getInt("num_mel_bins"), length, rate);
  return cast(weights.front(), getTableType(op));
}

static Results importDft(Node &op) {
  mlir::Value dynamicLength;
  mlir::IntegerAttr length;
  if (op.has("dft_length")) {
    Size given = requirePositive(op, op.getSize("dft_length"), "'dft_length'");
    dynamicLength = given.getValue();
    length = getStaticAttr(op, given);
  }
  return function<DftOp>(op, dynamicLength, op.getInt("axis", op.opset < 20 ? 1 : -2), length,
                         op.getFlag("inverse"), op.getFlag("onesided"));
}

/// What gk.windows gives along axis 1, for a length and a step that need not be static.
static Tensor gatherFrames(Node &op, Tensor x, Size length, Size step) {
  mlir::Type i64 = op.getIntegerType(64);
  Size spare = x.getSize(1) - length;
  Size frames = selectSize(Comparison::Lt, spare, 0, 0, spare / step + 1);
  Tensor starts = op.emit.iota(i64, {frames, 1}, 0);
  starts = starts * op.emit.fromSize(step, i64);
  return gather(x, starts + op.emit.iota(i64, length, 0), 1);
}

/// Short real frames, (B, F, L, 1), times the transforms of the window's single elements. No
/// windowed sample is rounded, so a faint bin does not cancel to 0 + 0i, whose phase exporters
/// compute as atan(0 / 0).
static Tensor transformShortFrames(Node &op, Tensor frames, Tensor window, bool isOnesided) {
  Size length = window.getSize(0);
  Tensor places = op.emit.iota(op.getIntegerType(32), length, 0);
  Tensor diagonal = select(equal(insertAxis(places, 1), places), window, 0);
  Results spectra = op.create<DftOp>(window.getElementType(), insertAxis(diagonal, 2),
                                     mlir::Value(), 1, mlir::IntegerAttr(), false, isOnesided);
  if (op.hasFailed())
    return {};
  Size batch = frames.getSize(0), count = frames.getSize(1), bins = spectra[0].getSize(1);
  Tensor rows = reshape(frames, {batch * count, length});
  Tensor y =
      reshape(matmul(rows, reshape(spectra[0], {length, bins * 2})), {batch, count, bins, 2});
  return cast(y, op.getElementType());
}

static Results importStft(Node &op) {
  // PyTorch exports a real signal without its last axis.
  Tensor x = op[0].getRank() == 2 ? insertAxis(op[0], 2) : op[0], window = op[2];
  if (x.getRank() != 3)
    return op.refuse("the signal has shape {0}, but should have rank 3", formatShape(x.getShape()));
  Size length = op.has("frame_length") ? op.getSize("frame_length")
                : window               ? window.getSize(0)
                                       : x.getSize(1);
  Size step = requirePositive(op, op.getSize("frame_step"), "'frame_step'");
  bool isOneFrame = length.isKnownToEqual(x.getSize(1));
  if (!isOneFrame || length.isStatic())
    length = requirePositive(op, length, "the length of a frame");
  if (op.hasFailed())
    return {};
  if (isOneFrame)
    x = insertAxis(x, 1);
  else if (length.isStatic() && step.isStatic())
    x = windows(x, 1, length.getStatic(), step.getStatic(), 1);
  else
    x = gatherFrames(op, x, length, step);
  if (window) {
    window = insertAxis(op.getOperandLike(2, op.getElementType(), length), 1);
    x = op.emit.widen(x.getValue());
    window = op.emit.widen(window.getValue());
    constexpr int64_t maxShortFrame = 128;
    if (length.isStatic() && length.getStatic() <= maxShortFrame && x.getShape().back() == 1)
      return transformShortFrames(op, x, window, op.getFlag("onesided", true));
    x = x * window;
  }
  return op.create<DftOp>(op.getElementType(), x, mlir::Value(), 2, mlir::IntegerAttr(), false,
                          op.getFlag("onesided", true));
}

// clang-format off
static const Rule signalRules[] = {
  {"BlackmanWindow", "size", RULE(cosineWindow(op, {0.42, -0.5, 0.08}))},
  {"DFT", "input dft_length? axis?", importDft, "`axis` is static"},
  {"HammingWindow", "size", importHammingWindow},
  {"HannWindow", "size", RULE(cosineWindow(op, {0.5, -0.5}))},
  {"MelWeightMatrix", "num_mel_bins dft_length sample_rate lower_edge_hertz upper_edge_hertz", importMelWeightMatrix,
   "All inputs are static"},
  {"STFT", "signal frame_step window? frame_length?", importStft,
   "A signal that is shorter than a frame has none"},
};
// clang-format on

llvm::ArrayRef<Rule> getSignalRules() { return signalRules; }

} // namespace gk::onnx_import
