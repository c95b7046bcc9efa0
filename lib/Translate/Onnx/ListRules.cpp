// The rules for sequences and optionals, which fold away.

#include "Lists.h"
#include "Rules.h"

#include "gk/Dialect/Loops.h"

using mlir::ArrayRef;

namespace gk::onnx_import {

/// The most elements that are kept one by one.
constexpr int64_t maxListLength = 1 << 16;

static Size countElements(Node &op, ArrayRef<Part> list) {
  Size count = 0;
  for (auto [tensor, kind] : list) {
    if (kind == Part::Unseen)
      op.refuse("reads a sequence that a loop fills, within that loop");
    count = count + (kind == Part::Stack ? tensor.getSize(0) : 1);
  }
  return count;
}

/// The operand `position`, counted from the start.
static Size getPosition(Node &op, Size count) {
  Size given = op.has("position") ? op.getSize("position") : -1;
  return selectSize(Comparison::Lt, given, 0, given + count, given);
}

/// The rows before `position`, the `width` rows from there, and the rest.
static List cutRows(Tensor rows, Size position, Size width) {
  Size end = position + width;
  return {{sliceAxis(rows, 0, 0, position), Part::Stack},
          {sliceAxis(rows, 0, position, width), Part::Stack},
          {sliceAxis(rows, 0, end, rows.getSize(0) - end), Part::Stack}};
}

/// Makes a part start at `position`, and gives its index. Unless `position` may be the end, that
/// part is one element.
static size_t cutAt(Node &op, List &list, Size position, bool mayBeEnd) {
  Size count = countElements(op, list);
  if (!count.isStatic() || !position.isStatic()) {
    Tensor rows = stack(op, list);
    list =
        cutRows(rows, requirePosition(op, position, count + (mayBeEnd ? 1 : 0)), mayBeEnd ? 0 : 1);
    return 1;
  }
  int64_t rest = position.getStatic();
  if (rest < 0 || rest >= count.getStatic() + mayBeEnd)
    op.refuse("the position is outside a sequence of length {0}", count.getStatic());
  size_t index = 0;
  for (; !op.hasFailed() && index < list.size(); ++index) {
    int64_t length = countElements(op, list[index]).getStatic();
    if (rest < length)
      break;
    rest -= length;
  }
  if (op.hasFailed() || index == list.size() || list[index].kind == Part::One)
    return index;
  List parts = cutRows(list[index].tensor, rest, 1);
  parts[1] = {getRow(parts[1].tensor, 0)};
  list.insert(list.erase(list.begin() + index), parts.begin(), parts.end());
  return index + 1;
}

static Results importSequenceAt(Node &op) {
  List list = readList(op, op[0]);
  Size count = countElements(op, list), position = getPosition(op, count);
  if (!count.isStatic() || !position.isStatic())
    return pick(op, list, position);
  size_t index = cutAt(op, list, position, /*mayBeEnd=*/false);
  return op.hasFailed() ? Results() : list[index].tensor;
}

static Results importSequenceInsert(Node &op) {
  List list = readList(op, op[0]);
  size_t index = list.size();
  if (op.has("position"))
    index = cutAt(op, list, getPosition(op, countElements(op, list)), /*mayBeEnd=*/true);
  list.insert(list.begin() + index, {op[1]});
  return makeList(op.emit, list);
}

static Results importSequenceErase(Node &op) {
  List list = readList(op, op[0]);
  size_t index = cutAt(op, list, getPosition(op, countElements(op, list)), /*mayBeEnd=*/false);
  if (!op.hasFailed())
    list.erase(list.begin() + index);
  return makeList(op.emit, list);
}

static Results importSequenceConstruct(Node &op) {
  return makeList(op.emit, llvm::map_to_vector(op.operands, [](Tensor x) { return Part{x}; }));
}

static Results importSequenceEmpty(Node &op) {
  op.ignore({"dtype"});
  return makeList(op.emit, {});
}

/// `count` pieces of `length` from the start of an axis.
static Part cutEvenly(Tensor x, int64_t axis, Size count, Size length) {
  Sizes sizes = x.getSizes();
  sizes[axis] = length;
  sizes.insert(sizes.begin() + axis, count);
  return {moveAxis(reshape(sliceAxis(x, axis, 0, count * length), sizes), axis, 0), Part::Stack};
}

/// The number that a ConstantOfShape has filled the list with.
static std::optional<int64_t> findRepeatedLength(Node &op, Tensor lengths) {
  if (!lengths || lengths.getRank() != 1)
    return std::nullopt;
  auto fill = lengths.getValue().getDefiningOp<BroadcastToOp>();
  auto known = llvm::dyn_cast_if_present<mlir::DenseIntElementsAttr>(
      fill ? op.getConstant(op.emit.tensor(fill.getInput())) : nullptr);
  if (!known || !known.isSplat() || !known.getSplatValue<llvm::APInt>().isStrictlyPositive())
    return std::nullopt;
  return known.getSplatValue<llvm::APInt>().getSExtValue();
}

static Results importSplitToSequence(Node &op) {
  Tensor x = op[0];
  std::optional<int64_t> axis = op.getAxis("axis", x.getRank(), 0);
  bool keepsAxis = op.getFlag("keepdims", true), isEven = !op[1] || op[1].getRank() == 0;
  Sizes sizes = x.getSizes();
  // PyTorch's `repeat_interleave` gives a 1 for each row.
  if (std::optional<int64_t> length = findRepeatedLength(op, op[1]); length && axis) {
    op.ignore({"split"});
    Size count = op[1].getSize(0);
    sizes[*axis] = op.emit.sameSize(sizes[*axis], count * *length);
    return makeList(op.emit, cutEvenly(reshape(x, sizes), *axis, count, *length));
  }
  Sizes lengths = op[1] ? op.getSizes("split") : Sizes(1, 1);
  if (op.hasFailed())
    return {};
  if (isEven) {
    Size length = lengths.pop_back_val(), whole = sizes[*axis];
    if (length.getStatic() == 1)
      return makeList(
          op.emit, Part{moveAxis(keepsAxis ? insertAxis(x, *axis + 1) : x, *axis, 0), Part::Stack});
    length =
        op.require(length, selectSize(Comparison::Gt, length, 0, 1, 0), "'split' must be positive");
    Size count = whole / length, rest = whole - count * length;
    // The shorter piece at the end is a stack of one element or none.
    if (!count.isStatic() || count.getStatic() > maxListLength)
      return makeList(
          op.emit, {cutEvenly(x, *axis, count, length),
                    cutEvenly(sliceAxis(x, *axis, whole - rest, rest), *axis, min(rest, 1), rest)});
    lengths.assign(op.hasFailed() ? 0 : count.getStatic(), length);
    if (rest.getStatic() != 0)
      lengths.push_back(rest);
  }
  sizes[*axis] = op.emit.sameSize(sizes[*axis], llvm::accumulate(lengths, Size(0), std::plus<>()));
  x = reshape(x, sizes);
  List list;
  Size start = 0;
  for (Size length : lengths)
    list.push_back({sliceAxis(x, *axis, std::exchange(start, start + length), length)});
  return makeList(op.emit, list);
}

static Results importConcatFromSequence(Node &op) {
  List list = readList(op, op[0]);
  if (!op.getFlag("new_axis"))
    return join(op, list, op.getInt("axis"));
  Tensor rows = stack(op, list);
  return moveAxis(rows, 0, op.getAxis("axis", rows.getRank()).value_or(0));
}

static Results importOptional(Node &op) {
  op.ignore({"type"});
  return op[0] ? op[0] : makeNothing(op.emit);
}

// clang-format off
static const Rule listAndOptionalRules[] = {
  {"ConcatFromSequence", "input_sequence", importConcatFromSequence},
  {"Optional", "input?", importOptional},
  {"OptionalGetElement", "input", RULE(isNothing(op[0]) ? op.refuse("the optional has no value") : op[0])},
  {"OptionalHasElement", "input?", RULE(op.emit.scalar(op[0] && !isNothing(op[0]), op.getIntegerType(1)))},
  {"SequenceAt", "input_sequence position", importSequenceAt, "With a dynamic position or length, the elements have one rank"},
  {"SequenceConstruct", "inputs...", importSequenceConstruct},
  {"SequenceEmpty", "", importSequenceEmpty},
  {"SequenceErase", "input_sequence position?", importSequenceErase, "With a dynamic position or length, the elements have one shape"},
  {"SequenceInsert", "input_sequence tensor position?", importSequenceInsert, "With a position, if it or the length is dynamic, the elements have one shape"},
  {"SequenceLength", "input_sequence",
   RULE(op.emit.fromSize(countElements(op, readList(op, op[0])), op.getIntegerType(64)))},
  {"SplitToSequence", "input split?", importSplitToSequence, "A `split` of dynamic length comes from ConstantOfShape. As in ONNX Runtime, `keepdims` also counts if `split` is the scalar 1"},
};
// clang-format on

ArrayRef<Rule> getListRules() { return listAndOptionalRules; }

bool takesOnlyTensors(const Rule &rule, size_t position) {
  if (rule.name == "Loop")
    return position < 2;
  return position > 0 || !(rule.signature.starts_with("input_sequence") ||
                           rule.name.starts_with("Optional") || rule.name == "Identity");
}

} // namespace gk::onnx_import
