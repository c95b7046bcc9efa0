// The rules for signal processing.

#include "Rules.h"

#include "gk/Dialect/SignalOps.h"

#include <cmath>

namespace gk::onnx_import {

static mlir::Type getTableType(Node &op) {
  return op.has("output_datatype") ? op.getTypeAttribute("output_datatype")
                                   : op.emit.getOpBuilder().getF32Type();
}

static Results cosineWindow(Node &op, llvm::ArrayRef<double> coefficients) {
  mlir::Type f64 = op.emit.getOpBuilder().getF64Type();
  Tensor list = op.emit.constant(mlir::DenseElementsAttr::get(
      mlir::RankedTensorType::get(std::ssize(coefficients), f64), coefficients));
  Results window =
      op.create<CosineWindowOp>(f64, list, op.getInt("size"), op.getFlag("periodic", true));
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
  mlir::IntegerAttr length;
  if (op.has("dft_length"))
    length = op.emit.getOpBuilder().getI64IntegerAttr(op.getInt("dft_length"));
  return function<DftOp>(op, op.getInt("axis", op.opset < 20 ? 1 : -2), length,
                         op.getFlag("inverse"), op.getFlag("onesided"));
}

static Results importStft(Node &op) {
  // PyTorch exports a real signal without its last axis.
  Tensor x = op[0].getRank() == 2 ? insertAxis(op[0], 2) : op[0], window = op[2];
  if (x.getRank() != 3)
    return op.refuse("the signal has shape {0}, but should have rank 3", formatShape(x.getShape()));
  Size length = op.has("frame_length") ? op.getInt("frame_length")
                : window               ? window.getSize(0)
                                       : x.getSize(1);
  int64_t step = op.getInt("frame_step");
  bool isOneFrame = length.isKnownToEqual(x.getSize(1));
  if (!isOneFrame && !length.isStatic())
    return op.refuse("the window's size must be static: fix it with --dim");
  if (step < 1 || (length.isStatic() && length.getStatic() < 1))
    return op.refuse("'frame_step' and the length of a frame must be positive");
  x = isOneFrame ? insertAxis(x, 1) : windows(x, 1, length.getStatic(), step, 1);
  if (window) {
    window = insertAxis(op.getOperandLike(2, op.getElementType(), length), 1);
    x = op.emit.widen(x.getValue());
    x = x * op.emit.widen(window.getValue());
  }
  return op.create<DftOp>(op.getElementType(), x, 2, mlir::IntegerAttr(), false,
                          op.getFlag("onesided", true));
}

constexpr llvm::StringRef staticSize = "`size` is static";

// clang-format off
static const Rule signalRules[] = {
  {"BlackmanWindow", "size", RULE(cosineWindow(op, {0.42, -0.5, 0.08})), staticSize},
  {"DFT", "input dft_length? axis?", importDft, "`dft_length` and `axis` are static"},
  {"HammingWindow", "size", importHammingWindow, staticSize},
  {"HannWindow", "size", RULE(cosineWindow(op, {0.5, -0.5})), staticSize},
  {"MelWeightMatrix", "num_mel_bins dft_length sample_rate lower_edge_hertz upper_edge_hertz", importMelWeightMatrix,
   "All inputs are static"},
  {"STFT", "signal frame_step window? frame_length?", importStft,
   "The step and the length of a frame are static. A signal that is shorter than a frame has none"},
};
// clang-format on

llvm::ArrayRef<Rule> getSignalRules() { return signalRules; }

} // namespace gk::onnx_import
