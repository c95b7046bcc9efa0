// Whole vectors clear the indices at once. Only what they leave is searched one by one.

#include "IndexSearch.h"

#include "Codegen/Emit/Lanes.h"

using namespace mlir;
using namespace gk;

namespace {

class IndexSearch {
public:
  IndexSearch(Code &code, CheckIndexOp op, SizeAnalysis &known, Value data)
      : code(code), data(data), element(getElementTypeOrSelf(op.getIndices())),
        count(code.evaluate(known.getElementCount(op.getIndices()))),
        fromEnd(op.getFromEnd() && !isUnsigned(element)), nonzero(op.getNonzero()),
        ignore(op.getIgnore()) {
    for (Value size : op.getSizes())
      sizes.push_back(code.evaluate(known.getSize(size)));
    if (nonzero)
      sizes.emplace_back(0);
  }

  /// How many indices, from the first on, are surely in range.
  Int clear();
  BadIndex search(const Int &begin);

private:
  using Predicate = Code::Predicate;

  /// `used` indices from `position` on, as i64. Unsigned ones too large for that saturate.
  Value load(const Int &position, int64_t lanes, int64_t used);
  Value repeat(const Int &number, int64_t lanes) { return splat(code, code.get(number), lanes); }
  /// Negative in each lane whose index is out of range. A range takes no comparison, which is slow
  /// or missing for 64-bit lanes.
  Value findMargin(Value indices, Value limits);

  Code &code;
  Value data;
  Type element;
  Int count;
  bool fromEnd, nonzero;
  std::optional<int64_t> ignore;
  SmallVector<Int> sizes;
};

} // namespace

Value IndexSearch::load(const Int &position, int64_t lanes, int64_t used) {
  Value indices =
      loadRun(code, code.advance(data, element, position), getMemoryType(element), lanes, used);
  if (element.isUnsignedInteger(64))
    return code.emit<LLVM::UMinOp>(indices, repeat(INT64_MAX, lanes));
  return code.math.convert(indices, element, code.i64);
}

Value IndexSearch::findMargin(Value indices, Value limits) {
  int64_t lanes = countLanes(indices);
  if (nonzero)
    return code.emit<LLVM::SExtOp>(
        indices.getType(), code.emit<LLVM::ICmpOp>(Predicate::eq, indices, repeat(0, lanes)));
  Value last = code.emit<LLVM::SubOp>(limits, repeat(1, lanes));
  Value above = code.emit<LLVM::SubOp>(last, indices);
  Value below = fromEnd ? code.emit<LLVM::AddOp>(indices, limits) : indices;
  Value margin = code.emit<LLVM::OrOp>(above, below);
  if (!ignore)
    return margin;
  Value isIgnored = code.emit<LLVM::ICmpOp>(Predicate::eq, indices, repeat(*ignore, lanes));
  return code.emit<LLVM::SelectOp>(isIgnored, repeat(0, lanes), margin);
}

Int IndexSearch::clear() {
  constexpr int64_t vectorsPerStep = 4;
  int64_t columns = std::ssize(sizes);
  int64_t lanes = std::max<int64_t>(vectorsPerStep * code.machine.vectorBits / 64,
                                    roundUpToPowerOfTwo(columns));
  int64_t step = lanes / columns * columns;
  // Lanes past the step hold index 0 and a size of the row, so they fail only if the row does.
  Value limits = repeat(larger(sizes.front(), 0), lanes);
  for (int64_t column = 1; column < columns; ++column) {
    Value isHere = getTable(code, 1, lanes, [&](int64_t lane) { return lane % columns == column; });
    limits = code.emit<LLVM::SelectOp>(isHere, repeat(larger(sizes[column], 0), lanes), limits);
  }
  code.carried.push_back(repeat(0, lanes));
  Int reached = code.loop(0, count - (step - 1), step, [&](const Int &position) {
    Value margin = findMargin(load(position, lanes, step), limits);
    code.carried.back() = code.emit<LLVM::OrOp>(code.carried.back(), margin);
  });
  Int margin(code, code.emit<LLVM::vector_reduce_or>(code.i64, code.carried.pop_back_val()));
  return code.select(code.compare(Predicate::slt, margin, 0), 0, reached);
}

BadIndex IndexSearch::search(const Int &begin) {
  code.carried.append(3, code.get(0));
  code.loop(begin, count, std::ssize(sizes), [&](const Int &row) {
    for (auto [column, size] : llvm::enumerate(sizes)) {
      Value index = load(row + static_cast<int64_t>(column), 1, 1);
      Int margin(code, getFirstLane(code, findMargin(index, repeat(larger(size, 0), 1))));
      std::array found{code.get(1), getFirstLane(code, index), code.get(size)};
      auto first = MutableArrayRef(code.carried).take_back(found.size());
      Value isBad = code.compare(Predicate::slt, margin, 0);
      Value isFirst =
          code.emit<LLVM::AndOp>(isBad, code.compare(Predicate::eq, {code, first.front()}, 0));
      for (auto [kept, value] : llvm::zip_equal(first, found))
        kept = code.emit<LLVM::SelectOp>(isFirst, value, kept);
    }
  });
  Int size(code, code.carried.pop_back_val()), index(code, code.carried.pop_back_val());
  return {{code, code.carried.pop_back_val()}, index, size};
}

BadIndex gk::searchIndices(Code &code, CheckIndexOp op, SizeAnalysis &sizes, Value data) {
  IndexSearch indices(code, op, sizes, data);
  return indices.search(indices.clear());
}
