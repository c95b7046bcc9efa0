// Windows, filter banks and the Fourier transform, as the sums that define them.

#include "Formulas.h"
#include "gk/Dialect/SignalOps.h"

namespace gk::interpreter {

constexpr double fullTurn = 2 * std::numbers::pi;

static Dense evaluateCosineWindow(CosineWindowOp op, const Frame &in) {
  Dense a = in[op.getCoefficients()];
  Ints shape{op.getSize() ? *op.getSize() : in.size(op.getDynamicSize()), a.size(0)};
  countOf(shape);
  auto period = static_cast<double>(shape.front() - (op.getPeriodic() ? 0 : 1));
  Dense cosines = map([&](double n, double k) { return std::cos(fullTurn * k * n / period); },
                      iota(shape, 0), iota(shape, 1));
  return flatten(sum(a * cosines, 1));
}

static Dense evaluateMelWeights(MelWeightsOp op, const Frame &in) {
  double low = std::log1p(*in[op.getLow()].data<double>() / 700);
  double high = std::log1p(*in[op.getHigh()].data<double>() / 700);
  auto rowOf = [&](double step) {
    double hertz =
        700 * std::expm1(low + (high - low) / static_cast<double>(op.getBands() + 2) * step);
    return std::floor(hertz * static_cast<double>(op.getLength() + 1) /
                      static_cast<double>(op.getRate()));
  };
  auto weigh = [&](double row, double band) {
    double left = rowOf(band), peak = rowOf(band + 1), right = rowOf(band + 2);
    if (row == peak)
      return 1.0;
    if (row > left && row < peak)
      return (row - left) / (peak - left);
    return row > peak && row < right ? (right - row) / (right - peak) : 0.0;
  };
  Ints shape{op.getLength() / 2 + 1, op.getBands()};
  return map(weigh, iota(shape, 0), iota(shape, 1));
}

static Dense evaluateDft(DftOp op, const Frame &in) {
  Dense x = in[op.getInput()];
  int64_t axis = x.axis(op.getAxis()), size = x.size(axis), stride = x.strides()[axis];
  bool isInverse = op.getInverse(), takesHalf = op.getOnesided() && isInverse;
  int64_t length = op.getLength().value_or(takesHalf ? 2 * std::max<int64_t>(size - 1, 0) : size);
  if (op.getDynamicLength())
    length = countOf(in.size(op.getDynamicLength()));
  Ints shape = x.shapeWith(axis, op.getOnesided() && !isInverse ? length / 2 + 1 : length);
  sameSize(x.size(-1), std::clamp<int64_t>(x.size(-1), 1, op.getOnesided() && !isInverse ? 1 : 2));
  shape.back() = takesHalf ? 1 : 2;
  Dense y(Kind::Real, shape);
  if (y.count() == 0)
    return y;

  Dense roots = map(
      [&](double n) {
        return std::polar(1.0,
                          (isInverse ? fullTurn : -fullTurn) * n / static_cast<double>(length));
      },
      iota(length, 0));
  double *next = y.data<double>();
  forEachIndex(IntsRef(shape).drop_back(), [&](IntsRef index) {
    Ints start(index);
    int64_t k = std::exchange(start[axis], 0);
    start.push_back(0);
    int64_t first = offsetIn(x.shape(), start);
    Complex total = 0;
    for (int64_t n = 0; n < length; ++n) {
      bool isMirrored = takesHalf && 2 * n > length;
      int64_t place = isMirrored ? length - n : n;
      if (place >= size)
        continue;
      const double *parts = x.data<double>() + first + place * stride;
      Complex term(parts[0], x.size(-1) == 2 ? parts[1] : 0);
      total += (isMirrored ? std::conj(term) : term) * roots.data<Complex>()[k * n % length];
    }
    total /= isInverse ? static_cast<double>(length) : 1;
    *next++ = total.real();
    if (!takesHalf)
      *next++ = total.imag();
  });
  return y;
}

void defineSignals(Definitions &ops) {
  ops.add(evaluateCosineWindow);
  ops.add(evaluateMelWeights);
  ops.add(evaluateDft);
}

} // namespace gk::interpreter
