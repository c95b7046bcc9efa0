// Walks a function, evaluating each op by its definition and rounding the results.

#include "Interpreter/Interpreter.h"

#include "../Dialect/Origin.h"
#include "Definitions.h"
#include "Elements.h"
#include "gk/Dialect/Ops.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

#include <random>
#include <set>

using namespace mlir;
using namespace gk;
using namespace gk::interpreter;

Dense Frame::operator[](Value value) const {
  Dense own = values.lookup(value);
  return own || !outer ? own : (*outer)[value];
}

SmallVector<Dense> Frame::all(ValueRange range) const {
  return llvm::map_to_vector(range, [&](Value value) { return (*this)[value]; });
}

SmallVector<Dense> Frame::sameShaped(ValueRange operands) const {
  SmallVector<Dense> tensors = all(operands);
  for (const Dense &tensor : tensors)
    for (auto [size, other] : llvm::zip_equal(tensors.front().shape(), tensor.shape()))
      sameSize(size, other);
  return tensors;
}

Ints Frame::fillIn(IntsRef mixed, ValueRange sizes) const {
  auto next = sizes.begin();
  return llvm::map_to_vector<6>(
      mixed, [&](int64_t entry) { return ShapedType::isDynamic(entry) ? size(*next++) : entry; });
}

const Definitions::Function *Definitions::find(Operation *op) const {
  auto found = table.find(op->getName().getTypeID());
  return found == table.end() ? nullptr : &found->second;
}

static const Definitions &getDefinitions() {
  static const Definitions definitions = [] {
    Definitions ops;
    for (auto define : {defineElementwise, defineSizes,       defineStructural, defineActivations,
                        defineArithmetic,  defineCodes,       defineGradients,  defineLayers,
                        defineLayouts,     defineLookups,     defineLosses,     defineNorms,
                        defineOptimizers,  definePatches,     definePools,      defineQuantization,
                        defineRandom,      defineRecurrences, defineReductions, defineResampling,
                        defineSequences,   defineShapes,      defineSignals,    defineStatistics,
                        defineTraining,    defineSelections})
      define(ops);
    return ops;
  }();
  return definitions;
}

/// Rounds `x` to the elements of `type`, and checks it against the sizes that `type` states.
static Dense declare(const Dense &x, Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    for (auto [size, declared] : llvm::zip_equal(x.shape(), tensor.getShape()))
      if (ShapedType::isStatic(declared))
        sameSize(size, declared);
  return convert(x, getElementTypeOrSelf(type));
}

static Results evaluate(Operation *op, const Frame &frame) {
  const Definitions::Function *definition = getDefinitions().find(op);
  if (!definition && isa<OpaqueOp>(op))
    throw Refusal("'{0}' has no definition to interpret; expand it first",
                  cast<OpaqueOp>(op).getOpName());
  if (!definition)
    throw Refusal("has no definition to interpret; expand it first");
  if (op->hasTrait<Elementwise>())
    frame.sameShaped(op->getOperands());
  Results results = (*definition)(op, frame);
  for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
    result = declare(result, type);
  return results;
}

static InFlightDiagnostic report(Operation *op, const RuntimeError &refusal) {
  return emitError(op->getLoc()) << "'" << getOrigin(op) << "' op " << refusal.what();
}

/// What becomes of each value before ops read it.
using Filter = function_ref<Dense(Dense)>;

namespace {

/// Runs blocks, and the ops that hold them.
class Walker {
public:
  Walker(Observer observe, Filter filter) : observe(observe), filter(filter) {}

  /// Gives the operands of the block's terminator.
  FailureOr<Results> run(Block &block, Results arguments, const Frame *outer = nullptr) {
    Frame frame(outer);
    for (auto [argument, value] : llvm::zip_equal(block.getArguments(), arguments))
      frame.set(argument, filter(std::move(value)));
    DenseMap<Operation *, SmallVector<Value>> lastReads = listLastReads(block);
    auto valueOf = [&](Value value) { return store(frame[value], getElementTypeOrSelf(value)); };

    for (Operation &op : block.without_terminator()) {
      try {
        FailureOr<Results> results = run(&op, frame);
        if (failed(results))
          return failure();
        for (auto [result, value] : llvm::zip_equal(op.getResults(), *results))
          frame.set(result, filter(std::move(value)));
        if (observe && failed(observe(&op, valueOf)))
          return failure();
      } catch (const RuntimeError &refusal) {
        return report(&op, refusal);
      }
      for (Value value : lastReads.lookup(&op))
        frame.release(value);
    }
    return Results(frame.all(block.getTerminator()->getOperands()));
  }

private:
  /// For each op of `block`, the block's values that nothing reads after it.
  static DenseMap<Operation *, SmallVector<Value>> listLastReads(Block &block) {
    DenseMap<Operation *, SmallVector<Value>> lastReads;
    DenseSet<Value> read;
    for (Operation &op : llvm::reverse(block)) {
      auto note = [&](ValueRange values) {
        for (Value value : values)
          if (value.getParentBlock() == &block && read.insert(value).second)
            lastReads[&op].push_back(value);
      };
      op.walk([&](Operation *nested) { note(nested->getOperands()); });
      note(op.getResults());
    }
    return lastReads;
  }

  FailureOr<Results> run(Operation *op, const Frame &in) {
    return TypeSwitch<Operation *, FailureOr<Results>>(op)
        .Case([&](KernelOp kernel) { return run(*kernel.getBody(), in.all(op->getOperands())); })
        .Case([&](scf::IfOp branch) { return runIf(branch, in); })
        .Case([&](scf::ForOp loop) { return runFor(loop, in); })
        .Case([&](scf::WhileOp loop) { return runWhile(loop, in); })
        .Default([&](Operation *) { return evaluate(op, in); });
  }

  FailureOr<Results> runIf(scf::IfOp op, const Frame &in) {
    Block *taken = in.size(op.getCondition()) != 0 ? op.thenBlock() : op.elseBlock();
    return taken ? run(*taken, {}, &in) : Results();
  }

  FailureOr<Results> runFor(scf::ForOp op, const Frame &in) {
    if (!op.getInductionVar().getType().isIndex() || op.getUnsignedCmp())
      throw Refusal("can be interpreted only with signed bounds of type index");
    int64_t end = in.size(op.getUpperBound()), step = in.size(op.getStep());
    if (step <= 0)
      throw Refusal("has the step {0}, which must be positive", step);
    FailureOr<Results> carried = Results(in.all(op.getInitArgs()));
    for (Integer i = in.size(op.getLowerBound()); i < end && succeeded(carried); i += step) {
      carried->insert(carried->begin(), static_cast<int64_t>(i));
      carried = run(*op.getBody(), std::move(*carried), &in);
    }
    return carried;
  }

  FailureOr<Results> runWhile(scf::WhileOp op, const Frame &in) {
    FailureOr<Results> carried = Results(in.all(op.getInits()));
    while (succeeded(carried)) {
      FailureOr<Results> tested = run(*op.getBeforeBody(), std::move(*carried), &in);
      if (failed(tested))
        return failure();
      Results passed(llvm::drop_begin(*tested));
      if (toInts(tested->front()).front() == 0)
        return passed;
      carried = run(*op.getAfterBody(), std::move(passed), &in);
    }
    return failure();
  }

  Observer observe;
  Filter filter;
};

} // namespace

static bool isSupportedTensor(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return false;
  Type element = tensor.getElementType();
  if (auto complex = dyn_cast<ComplexType>(element))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  if (auto integer = dyn_cast<IntegerType>(element))
    return element.isSignlessInteger(1) ||
           (!integer.isSigned() && llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth()));
  return isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element);
}

static LogicalResult checkCall(func::FuncOp function, ArrayRef<Array> inputs) {
  auto error = [&] { return emitError(function.getLoc()) << "'" << function.getName() << "' "; };
  if (!function.getBody().hasOneBlock())
    return error() << "needs a body of one block to be interpreted";
  for (ArrayRef<Type> types : {function.getArgumentTypes(), function.getResultTypes()})
    for (Type type : types)
      if (!isSupportedTensor(type))
        return error() << "takes or returns " << type << ", which is no tensor of the dialect";
  if (inputs.size() != function.getNumArguments())
    return error() << "takes " << function.getNumArguments() << " inputs, but got "
                   << inputs.size();
  for (auto [index, input, argument] : llvm::enumerate(inputs, function.getArguments())) {
    RankedTensorType type = tensorType(argument);
    if (input.dtype() != toDType(type.getElementType()) ||
        failed(verifyCompatibleShape(IntsRef(input.shape()), type.getShape())))
      return error() << "takes " << type << " as input " << index << ", but got '"
                     << spell(input.dtype(), input.shape()) << "'";
  }
  return success();
}

/// A result can overwrite only an argument of its own sizes.
static void checkOverwrites(func::FuncOp function, ArrayRef<Array> inputs, const Results &results) {
  for (auto [index, result] : llvm::enumerate(results))
    if (auto argument = function.getResultAttrOfType<IntegerAttr>(index, GkDialect::overwritesAttr))
      for (auto [size, old] : llvm::zip_equal(result.shape(), inputs[argument.getInt()].shape()))
        sameSize(size, old);
}

static FailureOr<SmallVector<Array>> interpretCall(func::FuncOp function, ArrayRef<Array> inputs,
                                                   Observer observe, Filter filter) {
  if (failed(checkCall(function, inputs)))
    return failure();
  try {
    Results arguments;
    for (const Array &input : inputs)
      arguments.push_back(load(input));
    FailureOr<Results> results =
        Walker(observe, filter).run(function.front(), std::move(arguments));
    if (failed(results))
      return failure();
    checkOverwrites(function, inputs, *results);
    SmallVector<Array> outputs;
    for (auto [result, type] : llvm::zip_equal(*results, function.getResultTypes()))
      outputs.push_back(store(result, getElementTypeOrSelf(type)));
    return outputs;
  } catch (const RuntimeError &refusal) {
    return report(function, refusal);
  }
}

FailureOr<SmallVector<Array>> gk::interpret(func::FuncOp function, ArrayRef<Array> inputs,
                                            Observer observe) {
  return interpretCall(function, inputs, observe, [](Dense x) { return x; });
}

FailureOr<SmallVector<Array>> gk::interpretWithNoise(func::FuncOp function, ArrayRef<Array> inputs,
                                                     double noise, uint64_t seed) {
  // Small whole numbers and the graph's own scalars are exact. In `keep * 1e9 - 1e9` they cancel
  // with no error.
  std::set<double> scalars;
  function.walk([&](ConstantOp op) {
    if (auto dense = dyn_cast<DenseFPElementsAttr>(op.getValue()); dense && dense.isSplat())
      if (double scalar = dense.getSplatValue<APFloat>().convertToDouble(); std::isfinite(scalar))
        scalars.insert(std::abs(scalar));
  });
  std::mt19937_64 bits(seed);
  auto move = [&](double x) {
    if ((std::abs(x) <= 256 && x == std::trunc(x)) || scalars.contains(std::abs(x)))
      return x;
    return x * (1 + noise * (static_cast<double>(bits() >> 11) * 0x1p-52 - 1));
  };
  return interpretCall(function, inputs, nullptr, [&](Dense x) {
    if (x.kind() == Kind::Complex)
      return map<Complex>([&](Complex z) { return Complex{move(z.real()), move(z.imag())}; }, x);
    return x.kind() == Kind::Real ? map(move, x) : std::move(x);
  });
}
