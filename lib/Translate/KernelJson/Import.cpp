// Builds a function from a KernelDesc: names, declared types, layouts and in-place writes.

#include "Translate/KernelJson.h"

#include "Attributes.h"
#include "Rules.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;
using namespace gk::kernel_json;

static bool mayBeEqual(ShapeRef lhs, ShapeRef rhs) {
  return succeeded(verifyCompatibleShape(lhs, rhs));
}

static Shape dropOnes(ShapeRef shape) {
  return llvm::filter_to_vector(shape, [](int64_t size) { return size != 1; });
}

static bool differOnlyByOnes(ShapeRef lhs, ShapeRef rhs) {
  return mayBeEqual(lhs, rhs) || mayBeEqual(dropOnes(lhs), dropOnes(rhs));
}

/// `x` in a shape that differs from its own only by axes of size 1 and by what is known.
static Tensor fitShape(Tensor x, ShapeRef declared) {
  if (x.getShape() == declared)
    return x;
  Sizes own = x.getSizes();
  bool isAligned = mayBeEqual(x.getShape(), declared);
  if (!isAligned)
    llvm::erase_if(own, [](Size size) { return size.getStatic() == 1; });
  Sizes checked, known;
  const Size *next = own.begin();
  for (int64_t size : declared) {
    Size actual = size == 1 && !isAligned ? Size(1) : *next++;
    bool isLearnt = ShapedType::isStatic(size) && !actual.isStatic();
    checked.push_back(isLearnt ? x.getBuilder().sameSize(actual, size) : actual);
    known.push_back(isLearnt ? size : actual);
  }
  return reshape(reshape(x, checked), known);
}

/// Moves the last four axes of `x`.
static Tensor permuteBlocks(Tensor x, ShapeRef order) {
  int64_t batchRank = x.getRank() - 4;
  auto permutation = llvm::to_vector(llvm::seq(batchRank));
  for (int64_t axis : order)
    permutation.push_back(batchRank + axis);
  return transpose(x, permutation);
}

/// The (M, N) matrices that `x` stores as (N / n, M / m, m, n).
static Tensor unpackFractal(Tensor x) {
  x = permuteBlocks(x, {1, 2, 0, 3});
  Sizes blocks = x.getSizes(), sizes(ArrayRef<Size>(blocks).drop_back(4));
  sizes.append({blocks.end()[-4] * blocks.end()[-3], blocks.end()[-2] * blocks.end()[-1]});
  return reshape(x, sizes);
}

/// The matrices of `x` in the blocks of `fractal`. One row or column stays one, to broadcast.
static Tensor packFractal(Tensor x, ShapeRef fractal) {
  Sizes matrix = raiseRank(x, 2).getSizes(), sizes(ArrayRef<Size>(matrix).drop_back(2));
  for (auto [size, block] : llvm::zip(ArrayRef(matrix).take_back(2), fractal.take_back(2))) {
    int64_t inner = size.getStatic() == 1 ? 1 : block;
    if (inner <= 0 || (size.isStatic() && size.getStatic() % inner != 0)) {
      x.getBuilder().fail("shape " + formatShape(x.getShape()) +
                          " does not fill the blocks of FRACTAL_NZ " + formatShape(fractal));
      return x;
    }
    sizes.append({size / inner, inner});
  }
  x = reshape(x, sizes);
  return x.getBuilder().getError().empty() ? permuteBlocks(x, {2, 0, 1, 3}) : x;
}

static void arrangeFractals(JsonOp &op, Fractals fractals) {
  const auto &descs = op.desc.operands;
  auto packed = llvm::find_if(descs, [](const TensorDesc &desc) { return desc.isFractal(); });
  if (packed == descs.end() || fractals == Fractals::Stored)
    return;
  ShapeRef fractal = packed->type.getShape();
  for (auto [operand, desc] : llvm::zip_equal(op.operands, descs)) {
    if (desc.isFractal()) {
      if (fractals == Fractals::Unpacked)
        operand = unpackFractal(raiseRank(operand, 4));
      continue;
    }
    // A reduction of a fractal tensor that kept its axes is laid out already.
    bool isPacked = operand.getRank() == std::ssize(fractal) &&
                    !llvm::errorToBool(checkBroadcastTo(operand.getShape(), fractal));
    if (fractals == Fractals::Aligned && !isPacked && !dropOnes(operand.getShape()).empty())
      operand = packFractal(operand, fractal);
  }
}

static Tensor fitResult(JsonOp &op, Tensor result, const TensorDesc &desc) {
  if (result.getElementType() != desc.type.getElementType() ||
      !differOnlyByOnes(result.getShape(), desc.type.getShape()))
    op.refuse("gives {0}, but {1} is declared as {2}", result.getType(), quote(desc.name),
              desc.type);
  return op.hasFailed() ? result : fitShape(result, desc.type.getShape());
}

/// `value` in the very type and sizes of `target`.
static Tensor fitWrite(JsonOp &op, Tensor value, Tensor target) {
  value = gk::cast(value, target.getElementType());
  Sizes sizes = target.getSizes();
  if (value.getType() != target.getType() && dropOnes(value.getShape()).empty())
    return broadcastTo(reshape(value, {}), sizes);
  if (!differOnlyByOnes(value.getShape(), target.getShape())) {
    op.refuse("cannot write shape {0} into {1}", formatShape(value.getShape()),
              formatShape(target.getShape()));
    return value;
  }
  value = fitShape(value, target.getShape());
  for (auto [size, own] : llvm::zip(sizes, value.getSizes()))
    size = op.emit.sameSize(size, own);
  return reshape(value, sizes);
}

namespace {

class Importer {
public:
  Importer(func::FuncOp function, const KernelDesc &kernel)
      : function(function), body(*function.addEntryBlock()), ir(function.getContext()),
        kernel(kernel) {}

  LogicalResult run() {
    if (failed(addInputs()))
      return failure();
    for (const OpDesc &op : kernel.ops)
      if (failed(addOp(op)))
        return failure();
    return addOutputs();
  }

private:
  struct Definition {
    /// The latest, for an input that is written.
    Value value;
    /// Set for an input.
    BlockArgument argument;
    /// The result of an assignment with `fake_output`.
    bool isPlaceholder = false;
  };

  InFlightDiagnostic emitError() { return mlir::emitError(function.getLoc()); }
  NameLoc locate(const Twine &name) {
    return NameLoc::get(ir.getStringAttr(name), function.getLoc());
  }
  NamedAttribute getNameAttr(StringRef name) {
    return {GkDialect::nameAttr, ir.getStringAttr(name)};
  }

  LogicalResult addInputs() {
    SmallVector<StringRef> names;
    SmallVector<std::vector<std::string>> axisNames;
    for (const TensorDesc &input : kernel.inputs) {
      if (input.value)
        continue;
      BlockArgument &argument = definitions[input.name].argument;
      if (argument && argument.getType() != input.type)
        return emitError() << "input " << quote(input.name) << " is declared as both "
                           << argument.getType() << " and " << input.type;
      if (argument)
        continue;
      argument = body.addArgument(input.type, locate(input.name));
      argumentAttrs.push_back(ir.getDictionaryAttr(getNameAttr(input.name)));
      names.push_back(input.name);
      axisNames.push_back(input.symbols);
    }
    SmallVector<Value> values(body.getArguments());
    gk::Builder emit(OpBuilder::atBlockEnd(&body), function.getLoc());
    symbols = tieSizes(emit, values, axisNames);
    for (auto [name, value] : llvm::zip_equal(names, values))
      definitions[name].value = value;
    return success();
  }

  /// What `mention` refers to, or why it refers to nothing.
  llvm::Expected<Definition> lookUp(const TensorDesc &mention) {
    auto found = definitions.find(mention.name);
    if (found == definitions.end())
      return llvm::createStringError("tensor " + quote(mention.name) +
                                     " is neither an input nor the result of an earlier op");
    RankedTensorType type = tensorType(found->second.value);
    if (!found->second.isPlaceholder &&
        (type.getElementType() != mention.type.getElementType() ||
         !differOnlyByOnes(type.getShape(), mention.type.getShape())))
      return llvm::createStringError(llvm::formatv("tensor {0} is {1}, but is named as {2}",
                                                   quote(mention.name), type, mention.type));
    return found->second;
  }

  void addOperands(JsonOp &op, bool isFake) {
    for (auto [position, desc] : llvm::enumerate(op.desc.operands)) {
      if (desc.value) {
        op.operands.push_back(op.emit.constant(desc.value));
        continue;
      }
      std::optional<Definition> definition = op.emit.check(lookUp(desc));
      if (!definition)
        return;
      if (definition->isPlaceholder && !(isFake && position == 2))
        op.refuse("reads {0}, which is a fake output", quote(desc.name));
      op.operands.push_back(op.emit.tensor(definition->value));
    }
  }

  static Results applyRule(JsonOp &op) {
    const Rule *rule = findRule(op.desc.name);
    if (!rule)
      return op.createOpaque(op.desc.name,
                             llvm::map_to_vector(op.desc.results, [](const TensorDesc &result) {
                               return Type(result.type);
                             }));
    op.signature = rule->signature;
    if (op.matchSignature(op.signature))
      arrangeFractals(op, rule->fractals);
    Results results = op.hasFailed() ? Results() : rule->apply(op);
    checkNamedTypes(op);
    op.checkConsumed(results);
    if (results.size() < op.desc.results.size())
      return op.refuse("declares {0} results, but has {1}", op.desc.results.size(), results.size());
    for (auto [result, desc] : llvm::zip(results, op.desc.results))
      if (rule->fractals == Fractals::Unpacked && desc.isFractal())
        result = packFractal(result, desc.type.getShape());
    return results;
  }

  void addWrites(JsonOp &op) {
    for (auto [position, value] : op.writes) {
      const TensorDesc &target = op.getDesc(position);
      if (target.value || !definitions[target.name].argument) {
        op.refuse("writes into {0}, which is no input", quote(target.name));
        return;
      }
      Definition &definition = definitions[target.name];
      definition.value = fitWrite(op, value, op.emit.tensor(definition.value)).getValue();
      written.insert(target.name);
    }
  }

  void addResults(JsonOp &op, const Results &results, bool isFake) {
    for (auto [result, desc] : llvm::zip(results, op.desc.results)) {
      Tensor fitted = isFake ? result : fitResult(op, result, desc);
      if (!definitions.try_emplace(desc.name, Definition{fitted.getValue(), {}, isFake}).second)
        op.refuse("defines {0}, which is defined already", quote(desc.name));
      for (auto [axis, symbol] : llvm::enumerate(desc.symbols))
        if (!symbol.empty() && !isFake && !op.hasFailed() && !symbols.contains(symbol))
          symbols[symbol] = op.emit.materialize(fitted.getSize(int64_t(axis)));
    }
  }

  LogicalResult addOp(const OpDesc &desc) {
    JsonOp op(body, locate(desc.name + ":" + desc.results.front().name), desc, symbols);
    dropHints(op);
    bool isFake = desc.name == "InplaceAssign" && op.getFlag("fake_output");
    addOperands(op, isFake);
    Results results = op.hasFailed() ? Results() : applyRule(op);
    // A verifier's message is nearer the cause than a mismatch with the declared type is.
    if (failed(op.finish()))
      return failure();
    addWrites(op);
    addResults(op, results, isFake);
    return op.finish();
  }

  LogicalResult addOutputs() {
    llvm::SetVector<StringRef> names;
    for (const TensorDesc &output : kernel.outputs) {
      llvm::Expected<Definition> definition = lookUp(output);
      if (!definition)
        return emitError() << "output_desc: " << llvm::toString(definition.takeError());
      if (!definition->isPlaceholder)
        names.insert(output.name);
    }
    names.insert_range(written);
    if (names.empty())
      return emitError() << "the kernel has no output, and writes no input";

    SmallVector<Value> results;
    SmallVector<DictionaryAttr> resultAttrs;
    for (StringRef name : names) {
      const Definition &definition = definitions[name];
      SmallVector<NamedAttribute> attributes{getNameAttr(name)};
      if (written.contains(name))
        attributes.emplace_back(GkDialect::overwritesAttr,
                                ir.getI64IntegerAttr(definition.argument.getArgNumber()));
      results.push_back(definition.value);
      resultAttrs.push_back(ir.getDictionaryAttr(attributes));
    }
    finishFunction(function, results, argumentAttrs, resultAttrs);
    return success();
  }

  func::FuncOp function;
  Block &body;
  OpBuilder ir;
  const KernelDesc &kernel;
  llvm::StringMap<Definition> definitions;
  Symbols symbols;
  llvm::SetVector<StringRef> written;
  SmallVector<DictionaryAttr> argumentAttrs;
};

} // namespace

OwningOpRef<ModuleOp> gk::importKernelJson(llvm::MemoryBufferRef file, MLIRContext &context) {
  context.loadDialect<GkDialect, func::FuncDialect>();
  Location location = FileLineColLoc::get(&context, file.getBufferIdentifier(), 0, 0);
  llvm::Expected<KernelDesc> kernel = parseKernel(file.getBuffer(), context);
  if (!kernel) {
    emitError(location) << llvm::toString(kernel.takeError());
    return nullptr;
  }
  OwningOpRef<ModuleOp> module = ModuleOp::create(location);
  if (!kernel->name.empty())
    module->setName(kernel->name);
  auto function = func::FuncOp::create(location, "main", FunctionType::get(&context, {}, {}));
  module->push_back(function);
  return succeeded(Importer(function, *kernel).run()) ? std::move(module) : nullptr;
}
