// The rules for branches and loops, which become those of `scf`.

#include "Lists.h"
#include "MicrosoftOperands.h"
#include "NodeNames.h"
#include "Rules.h"

#include "gk/Dialect/Loops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace gk::onnx_import {

/// Whether a condition holds, as 0 or 1. One that follows from sizes needs no kernel.
static Size readTruth(Node &op, Tensor condition) {
  if (!isTensor(condition) || !condition.getElementType().isInteger(1)) {
    op.refuse("the condition {0} must hold a bool", quote(getSourceName(condition.getValue())));
    return 0;
  }
  return op.toSize(condition);
}

static Tensor toTensor(Node &op, Size size) {
  return op.emit.fromSize(size, op.getIntegerType(64));
}

/// `value`, which passes into or out of an op of `scf`.
static Tensor requirePlain(Node &op, Tensor value) {
  if (!value)
    op.refuse("lacks an operand");
  else if (!isTensor(value))
    op.refuse("{0} must be a tensor", quote(getSourceName(value.getValue())));
  else if (const NarrowType *type = op.getNarrowType(value))
    op.refuse("{0} has the element type {1}, which no branch or loop can pass on",
              quote(getSourceName(value.getValue())), type->name);
  return op.hasFailed() ? toTensor(op, 0) : value;
}

//===----------------------------------------------------------------------===//
// If
//===----------------------------------------------------------------------===//

namespace {

/// Builds an `scf.if` from what both of its branches give.
class Choice {
public:
  explicit Choice(Node &op) : op(op) {
    for (auto [branch, name] :
         llvm::zip_equal(branches, std::array{"then_branch", "else_branch"})) {
      OpBuilder::InsertionGuard outside = enter(branch);
      branch.outputs = op.readGraph(name, {});
    }
  }

  Results build(Value condition) {
    auto &[first, second] = branches;
    if (first.outputs.size() != second.outputs.size())
      op.refuse("its branches have {0} and {1} outputs", first.outputs.size(),
                second.outputs.size());
    SmallVector<List> outputs;
    for (auto [a, b] : llvm::zip(first.outputs, second.outputs))
      if (isList(a) && isList(b))
        outputs.push_back(chooseList(readList(op, a), readList(op, b)));
      else
        outputs.push_back(isNothing(a) && isNothing(b) ? List() : List{choose({a}, {b})});
    if (op.hasFailed())
      return {};

    auto chosen = create(condition).getResults().begin();
    Results results;
    for (auto [list, like] : llvm::zip_equal(outputs, first.outputs)) {
      for (Part &part : list)
        part.tensor = part.tensor ? part.tensor : op.emit.tensor(*chosen++);
      results.push_back(isList(like)      ? makeList(op.emit, list)
                        : isNothing(like) ? makeNothing(op.emit)
                                          : list.front().tensor);
    }
    return results;
  }

private:
  struct Branch {
    std::unique_ptr<Block> block = std::make_unique<Block>();
    Results outputs;
    SmallVector<Value> yielded;
  };

  OpBuilder::InsertionGuard enter(Branch &branch) {
    OpBuilder::InsertionGuard outside(op.emit.getOpBuilder());
    op.emit.getOpBuilder().setInsertionPointToEnd(branch.block.get());
    return outside;
  }

  /// Yields one from each branch. The part that it gives awaits the result.
  Part choose(Part first, Part second) {
    std::array tensors{requirePlain(op, first.tensor), requirePlain(op, second.tensor)};
    auto [a, b] = tensors;
    if (a.getRank() != b.getRank() || a.getElementType() != b.getElementType())
      op.refuse("one branch gives {0} and the other {1}, so the condition must be static; if it "
                "follows from the inputs' sizes, fix those with --dim",
                a.getType(), b.getType());
    if (op.hasFailed())
      return {};
    Shape shape(a.getShape());
    for (auto [size, other] : llvm::zip_equal(shape, b.getShape()))
      size = size == other ? size : ShapedType::kDynamic;
    for (auto [branch, x] : llvm::zip_equal(branches, tensors)) {
      OpBuilder::InsertionGuard outside = enter(branch);
      branch.yielded.push_back(loosen(x, shape).getValue());
    }
    return {{}, first.kind};
  }

  List chooseList(ArrayRef<Part> first, ArrayRef<Part> second) {
    List list;
    for (; !first.empty() && !second.empty() && first.front() == second.front();
         second.consume_front())
      list.push_back(first.consume_front());
    if (llvm::equal(first, second,
                    [](Part a, Part b) { return a.kind == b.kind && a.kind != Part::Unseen; })) {
      for (auto [a, b] : llvm::zip_equal(first, second))
        list.push_back(choose(a, b));
      return list;
    }
    // The lengths differ, so the rest becomes a dynamic number of rows.
    auto stackIn = [&](Branch &branch, ArrayRef<Part> parts, Tensor like) {
      OpBuilder::InsertionGuard outside = enter(branch);
      if (!parts.empty())
        return stack(op, parts);
      Sizes sizes(llvm::map_range(like.getShape(),
                                  [](int64_t size) { return std::max<int64_t>(size, 0); }));
      sizes.front() = 0;
      return op.emit.fill(0, like.getElementType(), sizes);
    };
    Tensor a = first.empty() ? Tensor() : stackIn(branches[0], first, {});
    Tensor b = stackIn(branches[1], second, a);
    list.push_back(choose({a ? a : stackIn(branches[0], first, b), Part::Stack}, {b}));
    return list;
  }

  scf::IfOp create(Value condition) {
    OpBuilder &ir = op.emit.getOpBuilder();
    auto choice =
        scf::IfOp::create(ir, op.emit.getLoc(), ValueRange(branches[0].yielded).getTypes(),
                          condition, /*addThenBlock=*/false, /*addElseBlock=*/false);
    for (auto [branch, region] : llvm::zip_equal(branches, choice->getRegions())) {
      OpBuilder::InsertionGuard outside = enter(branch);
      scf::YieldOp::create(ir, op.emit.getLoc(), branch.yielded);
      region.push_back(branch.block.release());
    }
    return choice;
  }

  Node &op;
  std::array<Branch, 2> branches;
};

} // namespace

/// The name of the data, if the branch is one node of that type, beside constants.
static StringRef findOnlyInput(Node &op, StringRef branch, StringRef type) {
  const onnx::GraphProto *graph = op.getGraph(branch);
  if (!graph)
    return {};
  auto work = llvm::make_filter_range(
      graph->node(), [](const onnx::NodeProto &node) { return node.op_type() != "Constant"; });
  if (!llvm::hasSingleElement(work) || work.begin()->op_type() != type ||
      work.begin()->input_size() == 0)
    return {};
  return work.begin()->input(0);
}

/// PyTorch's `squeeze` keeps an axis whose size is not 1. A rank cannot wait for the call, and
/// whoever squeezes an axis expects it to go.
static Results importSqueezeOrKeep(Node &op, Size isOne) {
  constexpr StringLiteral rule = "needs the axis that it squeezes to have size 1, unless the size "
                                 "is static, as --dim makes it";
  emitWarning(op.emit.getLoc()) << "If node " << rule;
  // A check that no result depends on would be dropped.
  Size zero = op.require(1, isOne, rule) - 1;
  Results results = op.readGraph("then_branch", {});
  for (Tensor &y : results)
    y = getRow(insertAxis(requirePlain(op, y), 0), zero);
  return results;
}

static Results importIf(Node &op) {
  Size truth = readTruth(op, op[0]);
  op.ignore({"then_branch", "else_branch"});
  // The other branch need not even be valid.
  if (truth.isStatic())
    return op.readGraph(truth.getStatic() != 0 ? "then_branch" : "else_branch", {});
  if (StringRef squeezed = findOnlyInput(op, "then_branch", "Squeeze");
      !squeezed.empty() && squeezed == findOnlyInput(op, "else_branch", "Identity"))
    return importSqueezeOrKeep(op, truth);
  Value condition = readCondition(toTensor(op, truth));
  return Choice(op).build(condition);
}

//===----------------------------------------------------------------------===//
// Loop
//===----------------------------------------------------------------------===//

namespace {

/// How a value passes from one trip to the next.
struct Variable {
  enum class Form : uint8_t {
    Plain,
    /// A sequence, as the rows of a tensor.
    Rows,
    /// A sequence whose elements have no known type yet. The body can only append to it, so it is
    /// not carried: each trip gives a piece.
    Pieces
  };
  Form form = Form::Plain;
  List earlier;
  /// Pieces of different sizes are no stack. If they will only be joined, the loop does that.
  std::optional<int64_t> joinAxis;
  bool grows = false;
};

} // namespace

/// The axis along which the only reader of an output joins its elements, if it does.
static std::optional<int64_t> findJoinAxis(Node &op, size_t output) {
  const onnx::NodeProto *reader = op.findOnlyReader(output);
  if (!reader || reader->op_type() != "ConcatFromSequence" || !isStandard(*reader))
    return std::nullopt;
  std::optional<int64_t> axis;
  for (const onnx::AttributeProto &attribute : reader->attribute()) {
    if (!attribute.ref_attr_name().empty() ||
        (attribute.name() == "new_axis" && attribute.i() != 0))
      return std::nullopt;
    axis = attribute.name() == "axis" ? attribute.i() : axis;
  }
  return axis;
}

/// A scalar, in the rank that the body declares for that input.
static Tensor shapeAsDeclared(Node &op, int position, Tensor scalar) {
  const onnx::GraphProto *body = op.getGraph("body");
  bool isVector = body && position < body->input_size() &&
                  body->input(position).type().tensor_type().shape().dim_size() == 1;
  return isVector ? insertAxis(scalar, 0) : scalar;
}

/// One trip, in the terms of `repeatWhile`.
static Tensors makeTrip(Node &op, MutableArrayRef<Variable> variables, Size trip,
                        ArrayRef<Tensor> carried) {
  using enum Variable::Form;
  Tensors inputs{shapeAsDeclared(op, 0, toTensor(op, trip)),
                 shapeAsDeclared(op, 1, op.emit.scalar(1, op.getIntegerType(1)))};
  for (const Variable &variable : variables)
    if (variable.form == Pieces)
      inputs.push_back(makeList(op.emit, Part{toTensor(op, 0), Part::Unseen}));
    else
      inputs.push_back(variable.form == Rows
                           ? makeList(op.emit, Part{carried.consume_front(), Part::Stack})
                           : carried.consume_front());
  Results outputs = op.readGraph("body", inputs, toTensor(op, trip));
  if (outputs.size() <= variables.size())
    op.refuse("its body has {0} outputs, but needs the condition and {1} more", outputs.size(),
              variables.size());
  if (op.hasFailed())
    return {};

  Tensors next{toTensor(op, readTruth(op, outputs.front()))}, pieces;
  for (auto [variable, input, output] :
       llvm::zip(variables, llvm::drop_begin(inputs, 2), llvm::drop_begin(outputs))) {
    if (variable.form != Pieces) {
      next.push_back(variable.form == Rows ? stack(op, readList(op, output))
                                           : requirePlain(op, output));
      continue;
    }
    List list = readList(op, output);
    if (list.empty() || list.front() != readList(op, input).front()) {
      op.refuse("a sequence that starts empty can only be appended to");
      break;
    }
    ArrayRef<Part> added = ArrayRef(list).drop_front();
    variable.grows = !added.empty();
    if (std::optional<int64_t> axis = variable.joinAxis; variable.grows)
      pieces.push_back(axis ? swapAxes(join(op, added, *axis), 0, *axis) : stack(op, added));
  }
  next.append(pieces);
  for (Tensor row : llvm::drop_begin(outputs, variables.size() + 1))
    next.push_back(insertAxis(requirePlain(op, row), 0));
  op.forgetBody();
  return next;
}

static Results importLoop(Node &op) {
  Size limit = op[0] ? max(op.getSize("M"), Size(0)) : INT64_MAX;
  Tensor condition = toTensor(op, op[1] ? readTruth(op, op[1]) : 1);
  SmallVector<Variable> variables;
  Tensors initial;
  for (size_t position = 2; position < op.operands.size(); ++position) {
    Variable &variable = variables.emplace_back();
    List list = isList(op[position]) ? readList(op, op[position]) : List();
    if (!isList(op[position])) {
      initial.push_back(requirePlain(op, op[position]));
    } else if (list.empty() || list.front().kind == Part::Unseen) {
      variable = {Variable::Form::Pieces, list,
                  list.empty() ? findJoinAxis(op, position - 2) : std::nullopt};
    } else {
      variable.form = Variable::Form::Rows;
      initial.push_back(stack(op, list));
    }
  }
  if (op.hasFailed())
    return {};
  Tensors last = repeatWhile(condition, limit, initial, [&](Size trip, ArrayRef<Tensor> carried) {
    return makeTrip(op, variables, trip, carried);
  });
  if (op.hasFailed())
    return {};

  ArrayRef<Tensor> carried(last), pieces = carried.drop_front(initial.size());
  Results results;
  for (auto &[form, list, joinAxis, grows] : variables) {
    if (form == Variable::Form::Rows)
      list.push_back({carried.consume_front(), Part::Stack});
    else if (grows && joinAxis)
      list.push_back({swapAxes(pieces.consume_front(), 0, *joinAxis)});
    else if (grows)
      list.push_back({pieces.consume_front(), Part::Stack});
    results.push_back(form == Variable::Form::Plain ? carried.consume_front()
                                                    : makeList(op.emit, list));
  }
  llvm::append_range(results, pieces);
  return results;
}

//===----------------------------------------------------------------------===//
// Scan
//===----------------------------------------------------------------------===//

/// A list with an entry for each scanned input or output, by default 0.
static Shape getScanList(Node &op, StringRef name, size_t count) {
  Shape list = op.getInts(name, Shape(count, 0));
  if (list.size() != count)
    op.refuse("'{0}' has length {1}, but should have {2}", name, list.size(), count);
  if (name.ends_with("directions") &&
      llvm::any_of(list, [](int64_t way) { return way != 0 && way != 1; }))
    op.refuse("'{0}' must hold only 0 and 1", name);
  list.resize(count);
  return list;
}

/// The last states, and the outputs along axis 0. Trips are numbered from `firstTrip` on.
static Tensors scanInputs(Node &op, ArrayRef<Tensor> states, ArrayRef<Tensor> inputs, ShapeRef axes,
                          ShapeRef areReversed, Size length, Size firstTrip) {
  return repeat(op.emit, length, states, [&](Size trip, ArrayRef<Tensor> carried) {
    Tensors arguments(carried), next;
    for (auto [x, axis, isReversed] : llvm::zip_equal(inputs, axes, areReversed))
      arguments.push_back(getRow(x, isReversed ? length - 1 - trip : trip, axis));
    for (Tensor x : op.readGraph("body", arguments, toTensor(op, firstTrip + trip)))
      next.push_back(next.size() < states.size() ? requirePlain(op, x)
                                                 : insertAxis(requirePlain(op, x), 0));
    return next;
  });
}

/// The size that each tensor has along its axis. They are replaced by views that check it.
static Size shareSize(Node &op, MutableArrayRef<Tensor> tensors, ShapeRef axes) {
  Size common = tensors.front().getSize(axes.front());
  for (auto [x, axis] : llvm::zip_equal(tensors, axes))
    common = op.emit.sameSize(common, x.getSize(axis));
  for (auto [x, axis] : llvm::zip_equal(tensors, axes)) {
    Sizes sizes = x.getSizes();
    if (!op.hasFailed())
      sizes[axis] = common;
    x = reshape(x, sizes);
  }
  return common;
}

/// In opset 8, all have a batch axis first, and each sequence of the batch is scanned by itself.
static Results scanBatch(Node &op, MutableArrayRef<Tensor> all, size_t count) {
  Shape areReversed = getScanList(op, "directions", count);
  Size batch = shareSize(op, all, Shape(all.size(), 0));
  Size longest = shareSize(op, all.take_back(count), Shape(count, 1));
  Tensor lengths = op[0] ? op.getOperandLike(0, op.getIntegerType(64), batch) : Tensor();
  if (op.hasFailed())
    return {};
  lengths = lengths ? requireWithin(op, lengths, longest + 1) : lengths;
  return repeat(op.emit, batch, {}, [&](Size index, ArrayRef<Tensor>) {
    auto rows = llvm::map_to_vector(all, [&](Tensor x) { return getRow(x, index); });
    Size length = lengths ? readSize(getRow(lengths, index), 0) : longest;
    Tensors own = scanInputs(op, ArrayRef(rows).drop_back(count), ArrayRef(rows).take_back(count),
                             Shape(count, 0), areReversed, length, index * longest);
    for (auto [position, x] : llvm::enumerate(own)) {
      if (lengths && position >= all.size() - count) {
        Sizes rest = x.getSizes(), whole = rest;
        rest.front() = longest - length;
        whole.front() = longest;
        x = reshape(concat({x, op.emit.fill(0, x.getElementType(), rest)}, 0), whole);
      }
      x = insertAxis(x, 0);
    }
    return own;
  });
}

static Results importScan(Node &op) {
  Tensors all;
  for (size_t position = op.opset < 9 ? 1 : 0; position < op.operands.size(); ++position)
    all.push_back(requirePlain(op, op[position]));
  int64_t count = op.getInt("num_scan_inputs");
  if (count < 1 || count > std::ssize(all))
    op.refuse("'num_scan_inputs' is {0}, but must lie in [1, {1}]", count, all.size());
  if (op.hasFailed())
    return {};
  if (op.opset < 9)
    return scanBatch(op, all, count);

  MutableArrayRef<Tensor> states = MutableArrayRef(all).drop_back(count),
                          inputs = MutableArrayRef(all).take_back(count);
  Shape axes = getScanList(op, "scan_input_axes", count);
  for (auto [axis, x] : llvm::zip_equal(axes, inputs))
    axis = op.emit.check(normalizeAxis(axis, x.getRank())).value_or(0);
  Size length = shareSize(op, inputs, axes);
  Results results = scanInputs(op, states, inputs, axes,
                               getScanList(op, "scan_input_directions", count), length, 0);
  if (op.hasFailed())
    return {};
  MutableArrayRef<Tensor> outputs = MutableArrayRef<Tensor>(results).drop_front(states.size());
  axes = getScanList(op, "scan_output_axes", outputs.size());
  Shape areReversed = getScanList(op, "scan_output_directions", outputs.size());
  for (auto [y, axis, isReversed] : llvm::zip_equal(outputs, axes, areReversed)) {
    y = isReversed ? sliceAxis(y, 0, length - 1, length, -1) : y;
    y = moveAxis(y, 0, op.emit.check(normalizeAxis(axis, y.getRank())).value_or(0));
  }
  return results;
}

// clang-format off
static const Rule controlRules[] = {
  {"If", "cond", importIf, "Unless `cond` is static, both branches give results of the same ranks, but for [PyTorch's `squeeze`](onnx.md#branches-and-loops)"},
  {"Loop", "M? cond? v_initial?...", importLoop, "The body's condition counts also without `cond`, as in ONNX Runtime"},
  {"Scan", "inputs?...", importScan},
};
// clang-format on

ArrayRef<Rule> getControlRules() { return controlRules; }

} // namespace gk::onnx_import
