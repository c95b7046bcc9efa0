// Builds the examples, and runs the expanders on them.

#include "Pattern.h"

#include "Dialect/ErrorTrap.h"
#include "gk/Dialect/Composite.h"
#include "gk/Dialect/ShapeOps.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-recognize"

using namespace mlir;

namespace gk::recognition {

int findPower(double number, double unknown) {
  auto isOne = [](double ratio) { return std::abs(std::abs(ratio) - 1) < 1e-6; };
  if (isOne(number / unknown))
    return 1;
  return isOne(number * unknown) ? -1 : 0;
}

bool Pattern::isUnknown(double number) const {
  return llvm::any_of(llvm::make_second_range(unknowns),
                      [&](double unknown) { return findPower(number, unknown) != 0; });
}

static double getPlaceholder(size_t unknown) {
  return 0.3719 / std::sqrt(static_cast<double>(unknown) + 1.1);
}

DictionaryAttr getSettings(Operation *op) {
  auto opaque = dyn_cast<OpaqueOp>(op);
  return opaque ? opaque.getOpAttrsAttr() : op->getAttrDictionary();
}

Operation *createLike(Builder &builder, Operation *example, ValueRange operands,
                      DictionaryAttr attributes, TypeRange results) {
  OpBuilder &ir = builder.getOpBuilder();
  if (auto opaque = dyn_cast<OpaqueOp>(example))
    return OpaqueOp::create(ir, builder.getLoc(), results, opaque.getOpNameAttr(), operands,
                            attributes.empty() ? nullptr : attributes);
  Operation *op = ir.create(builder.getLoc(), example->getName().getIdentifier(), operands, results,
                            attributes.getValue());
  if (isa<InfersShapes>(op)) {
    for (Value result : op->getResults())
      result.setType(getElementTypeOrSelf(result));
    gk::detail::assignInferredShapes(builder, op);
  }
  ErrorTrap trap(op->getContext());
  return builder.getError().empty() && succeeded(verify(op)) ? op : nullptr;
}

/// Null if the example is well written, but no valid op.
FailureOr<Operation *> PatternSet::createExample(Location location, StringRef opName,
                                                 const Example &example, bool isOpaque) {
  MLIRContext *context = location.getContext();
  auto parseTensor = [&](const std::string &text) {
    return dyn_cast_if_present<RankedTensorType>(parseType("tensor<" + text + ">", context));
  };
  auto operands = llvm::map_to_vector(example.operands, parseTensor);
  auto results = llvm::map_to_vector(example.results, parseTensor);
  auto parsed =
      dyn_cast_if_present<DictionaryAttr>(parseAttribute("{" + example.attributes + "}", context));
  if (!parsed || operands.empty() || results.empty() ||
      llvm::is_contained(llvm::concat<RankedTensorType>(operands, results), nullptr))
    return failure();

  OpBuilder ir(context);
  Block &block = blocks.emplace_back();
  ir.setInsertionPointToEnd(&block);
  for (Type type : operands)
    block.addArgument(type, location);
  NamedAttrList attributes(parsed);
  for (auto [number, name] : llvm::enumerate(example.unknowns))
    attributes.set(name, ir.getF64FloatAttr(getPlaceholder(number)));
  auto types = llvm::to_vector_of<Type>(results);
  if (isOpaque)
    return OpaqueOp::create(ir, location, types, ir.getStringAttr(opName), block.getArguments(),
                            attributes.getDictionary(context))
        .getOperation();
  OperationState state(location, opName, block.getArguments(), types, attributes);
  Operation *op = ir.create(state);
  return succeeded(verify(op)) ? op : nullptr;
}

/// Whether the matcher knows every op of the formula, and finds every operand in it.
static bool isUsable(Pattern &pattern) {
  constexpr int maxPaths = 1'500;
  llvm::SmallBitVector isRead(pattern.example->getNumOperands());
  SmallVector<const Edge *> pending{&pattern.root};
  int paths = 0;
  for (; !pending.empty() && paths < maxPaths; ++paths) {
    const Edge &edge = *pending.pop_back_val();
    const Term &term = pattern.reader.open(edge);
    if (isa_and_present<BlockArgument>(term.access.value))
      isRead.set(Pattern::getOperandNumber(edge));
    else if (term.kind == Term::Kind::Opaque || term.kind == Term::Kind::Lookup)
      return false;
    llvm::append_range(pending, llvm::make_pointer_range(term.operands));
  }
  return pending.empty() && paths > 1 && isRead.all();
}

/// Only its expander knows the shape of a `gk.opaque`.
static void assignResultTypes(Operation *op, const Expander::Function &function) {
  Block scratch;
  OpBuilder ir(op->getContext());
  ir.setInsertionPointToEnd(&scratch);
  Emitter emit(ir, op);
  Expansion expansion = function(op, emit);
  for (auto [result, tensor] : llvm::zip(op->getResults(), expansion.getResults()))
    if (tensor && emit.getError().empty())
      result.setType(tensor.getType());
}

/// Returns whether any expander read the example's last operand.
bool PatternSet::addPatterns(StringRef opName, const Example &example, Operation *op,
                             const Idiom *idiom) {
  SmallVector<const Expander *> expanders(idiom ? 1 : 0);
  if (!idiom)
    for (ArrayRef<Expander> list : {registry.lookup(opName), registry.getSpellings(opName)})
      llvm::append_range(expanders, llvm::make_pointer_range(list));
  bool readsAll = false;
  for (const Expander *expander : expanders) {
    Pattern &pattern = patterns.emplace_back(knowledge);
    pattern.opName = opName;
    pattern.expander = expander;
    pattern.idiom = idiom;
    pattern.example = op;
    pattern.firstBroadcast = example.firstBroadcast;
    for (auto [number, name] : llvm::enumerate(example.unknowns))
      pattern.unknowns.emplace_back(StringAttr::get(op->getContext(), name),
                                    getPlaceholder(number));
    if (isa<OpaqueOp>(op))
      assignResultTypes(op, pattern.getFunction(knowledge));
    Draft *draft = knowledge.unfolder.apply(op, pattern.getFunction(knowledge));
    readsAll |= draft && !op->getOperands().back().hasOneUse();
    // Such a form is for targets that have no other, and need not have the op's infinities.
    if (draft && draft->isLastResort() && expander->precedence == Precedence::Alternative)
      draft = nullptr;
    if (draft)
      pattern.root = pattern.reader.readAny(draft->getResultHolder()->getOperand(0));
    if (!draft || !isUsable(pattern)) {
      LDBG() << opName << ": '" << (idiom ? "idiom" : expander->name) << "' gives no pattern";
      patterns.pop_back();
    }
  }
  return readsAll;
}

/// Tries an op without examples, with no attributes. More operands than its expanders read do them
/// no harm, so the most come first.
void PatternSet::probe(Location location, StringRef opName) {
  auto registered = RegisteredOperationName::lookup(opName, location.getContext());
  bool isOurs = registered && isa<GkDialect>(registered->getDialect());
  if (isOurs && !registered->hasTrait<Composite>())
    return;
  for (int count = isOurs ? 1 : 4; count > 0; --count) {
    Example example{.operands = std::vector<std::string>(count, "6x6xf32"), .results = {"6x6xf32"}};
    Operation *op = *createExample(location, opName, example, !registered);
    if (op && addPatterns(opName, example, op))
      return;
  }
}

LogicalResult PatternSet::build(Location location, ArrayRef<Idiom> idioms,
                                function_ref<bool(StringRef)> isWanted) {
  auto add = [&](StringRef opName, const Example &example, const Idiom *idiom) -> LogicalResult {
    std::string mistake;
    {
      ErrorTrap trap(location.getContext());
      bool isOpaque = idiom || !RegisteredOperationName::lookup(opName, location.getContext());
      Operation *op =
          createExample(location, idiom ? "idiom" : opName, example, isOpaque).value_or(nullptr);
      if (op)
        addPatterns(opName, example, op, idiom);
      if (op || example.isTentative)
        return success();
      mistake = trap.getMessage();
    }
    return emitError(location) << "an example of '" << opName << "' is not valid: "
                               << (mistake.empty() ? "it needs an operand and a result" : mistake);
  };
  for (const Idiom &idiom : idioms)
    if (failed(add(idiom.opName, idiom.example, &idiom)))
      return failure();
  for (StringRef opName : registry.getOpNames()) {
    if (!opName.starts_with("gk.") && !isWanted(opName))
      continue;
    if (ErrorTrap trap(location.getContext()); registry.getExamples(opName).empty())
      probe(location, opName);
    for (const Example &example : registry.getExamples(opName))
      if (failed(add(opName, example, nullptr)))
        return failure();
  }
  return success();
}

} // namespace gk::recognition

#undef DEBUG_TYPE
