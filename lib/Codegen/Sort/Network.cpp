// Batcher's bitonic network. Each stage shuffles the two sides of all its comparisons into two
// vectors, so no lane is idle. Entries go back to their places only at the end.

#include "Network.h"

using namespace mlir;
using namespace gk;

Value gk::comesBefore(Flow &code, const Entries &a, const Entries &b) {
  Value isBefore;
  for (auto [x, y] : llvm::zip_equal(llvm::reverse(a), llvm::reverse(b))) {
    Value isLess = code.emit<LLVM::ICmpOp>(Flow::Predicate::slt, x, y);
    if (isBefore) {
      Value isEqual = code.emit<LLVM::ICmpOp>(Flow::Predicate::eq, x, y);
      isLess = code.emit<LLVM::OrOp>(isLess, code.emit<LLVM::AndOp>(isEqual, isBefore));
    }
    isBefore = isLess;
  }
  return isBefore;
}

namespace {

class Network {
public:
  Network(Flow &code, Entries &low, Entries &high)
      : half(countLanes(low.front())), code(code), low(low), high(high),
        laneOf(llvm::to_vector(llvm::seq(2 * half))) {}

  /// Merges each two neighbouring runs of this length.
  void mergeRuns(int64_t run) {
    exchange(run, 2 * run - 1);
    for (int64_t distance = run / 2; distance > 0; distance /= 2)
      exchange(distance, distance);
  }

  void finish() {
    Entries first = pick([](int64_t lane) { return lane; });
    high = pick([&](int64_t lane) { return half + lane; });
    low = first;
  }

  const int64_t half;

private:
  Entries pick(function_ref<int64_t(int64_t)> placeOf) {
    Entries picked;
    for (auto [a, b] : llvm::zip_equal(low, high))
      picked.push_back(
          shuffle(code, a, b, half, [&](int64_t lane) { return laneOf[placeOf(lane)]; }));
    return picked;
  }

  /// Compares each place p that lacks the bit `distance` with p ^ flip. The lesser entry goes to p,
  /// and the greater to p + distance. Where that reverses a run, the run stays bitonic.
  void exchange(int64_t distance, int64_t flip) {
    auto lower = [&](int64_t lane) { return lane + lane / distance * distance; };
    Entries a = pick(lower), b = pick([&](int64_t lane) { return lower(lane) ^ flip; });
    Value isBefore = comesBefore(code, a, b);
    for (auto [x, y, lesser, greater] : llvm::zip_equal(a, b, low, high)) {
      lesser = code.emit<LLVM::SelectOp>(isBefore, x, y);
      greater = code.emit<LLVM::SelectOp>(isBefore, y, x);
    }
    for (int64_t lane = 0; lane < half; ++lane) {
      laneOf[lower(lane)] = lane;
      laneOf[lower(lane) + distance] = half + lane;
    }
  }

  Flow &code;
  Entries &low, &high;
  /// For each place of the sequence, its lane in `low` followed by `high`.
  SmallVector<int64_t> laneOf;
};

} // namespace

void gk::sortHalves(Flow &code, Entries &low, Entries &high) {
  Network network(code, low, high);
  for (int64_t run = 1; run <= network.half; run *= 2)
    network.mergeRuns(run);
  network.finish();
}

void gk::mergeHalves(Flow &code, Entries &low, Entries &high) {
  Network network(code, low, high);
  network.mergeRuns(network.half);
  network.finish();
}
