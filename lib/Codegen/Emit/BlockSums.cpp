// A sum of few blocks pays only for counting them.

#include "BlockSums.h"

#include "Schedule/Tuning.h"

using namespace mlir;
using namespace gk;

void gk::sumBlocks(Code &code, const Tiling &blocks, ArrayRef<BlockSums> arrays,
                   function_ref<void(const Box &)> body) {
  Int count = blocks.countBlocks();
  if (arrays.empty() || (count.isStatic() && count.getConstant() <= runsInTotal))
    return blocks.forEachBlock(code, body);

  auto seconds = llvm::map_to_vector(arrays, [&](const BlockSums &sums) {
    return code.allocate(sums.type, sums.rows.most * sums.stride);
  });
  auto forEachVector = [&](function_ref<void(const BlockSums &, Value, Value)> visit) {
    for (auto [sums, second] : llvm::zip_equal(arrays, seconds))
      code.loop(sums.rows.count, 1, [&](const Int &row) {
        code.loop(sums.used, sums.lanes, [&](const Int &column) {
          Int at = row * sums.stride + column;
          Value near = code.advance(sums.start, sums.type, at);
          visit(sums, near, code.advance(second, sums.type, at));
        });
      });
  };
  auto move = [&](const BlockSums &sums, Value near, Value far) {
    auto type = VectorType::get(sums.lanes, sums.type);
    Value recent = code.load(type, near), earlier = code.load(type, far);
    auto [sum, lost] = code.math.addExactly(earlier, recent);
    code.store(sum, far);
    code.store(lost, near);
  };
  auto ifLong = [&](function_ref<void(const BlockSums &, Value, Value)> visit) {
    code.unlessZero(larger(count - runsInTotal, 0), [&] { forEachVector(visit); });
  };

  ifLong([&](const BlockSums &sums, Value, Value far) {
    code.store(getZeros(code, sums.type, sums.lanes), far);
  });
  // In memory, since the body needs every register.
  Value left = code.allocate(code.i64, 1);
  code.store(code.get(runsInTotal), left);
  blocks.forEachBlock(code, [&](const Box &block) {
    Int before(code, code.load(code.i64, left));
    code.store(code.get(before - 1), left);
    code.when(code.expect(code.compare(Code::Predicate::ne, before, 0)), nullptr, [&] {
      forEachVector(move);
      code.store(code.get(runsInTotal - 1), left);
    });
    body(block);
  });
  ifLong([&](const BlockSums &sums, Value near, Value far) {
    auto type = VectorType::get(sums.lanes, sums.type);
    Value recent = code.load(type, near), earlier = code.load(type, far);
    code.store(code.math.combine(Combiner::Sum, sums.type, earlier, recent), near);
  });
}
