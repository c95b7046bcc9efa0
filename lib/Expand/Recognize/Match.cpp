// A guess gives operands, attributes and axes. Nothing rests on its being right: the expander runs
// again on the op that it leads to, and must give the graph's formula, element for element.

#include "Match.h"

#include "Arrange.h"
#include "Layout.h"

#include "llvm/Support/DebugLog.h"

#define DEBUG_TYPE "gk-recognize"

using namespace mlir;

namespace gk::recognition {

/// The value that `unknown` has in the graph. Where the pattern has only a multiple of it, that is
/// taken to be its first number that differs.
static double solve(double unknown, ArrayRef<Scales> numbers) {
  for (auto [wanted, found] : numbers)
    if (int power = findPower(wanted.value, unknown))
      return std::pow(wanted.value < 0 ? -found.value : found.value, power);
  for (auto [wanted, found] : numbers)
    if (!wanted.isCloseTo(found))
      return unknown * found.value / wanted.value;
  return unknown;
}

static DictionaryAttr solveAttributes(const Pattern &pattern, const Guess &guess,
                                      const Layout &layout) {
  mlir::Builder builder(pattern.example->getContext());
  NamedAttrList attributes(getSettings(pattern.example));
  for (auto [name, unknown] : pattern.unknowns)
    attributes.set(name, builder.getF64FloatAttr(solve(unknown, guess.numbers)));
  // In an example, -1 stands for the reduced axes.
  for (NamedAttribute attribute :
       layout.axes.empty() ? NamedAttrList() : NamedAttrList(attributes)) {
    if (attribute.getValue() == builder.getI64IntegerAttr(-1))
      attributes.set(attribute.getName(), builder.getI64IntegerAttr(layout.axes.front()));
    else if (attribute.getValue() == builder.getDenseI64ArrayAttr(-1))
      attributes.set(attribute.getName(), builder.getDenseI64ArrayAttr(layout.axes));
  }
  return attributes.getDictionary(builder.getContext());
}

namespace {

/// One layout of one guess.
class Proposal {
public:
  Proposal(Pattern &pattern, TermReader &reader, const Edge &element, const Binding &binding,
           const Layout &layout)
      : pattern(pattern), reader(reader), knowledge(reader.getKnowledge()), element(element),
        root(element.access.value.getDefiningOp()), binding(binding), layout(layout) {}

  std::optional<Match> tryWith(DictionaryAttr attributes) {
    Draft *draft = knowledge.unfolder.apply(
        root, [&](Operation *, Emitter &emit) { return emitOp(emit, attributes); });
    Draft *spelt = draft ? knowledge.unfolder.apply(op, pattern.getFunction(knowledge)) : nullptr;
    if (!spelt)
      return std::nullopt;
    Value result = spelt->getResultHolder()->getOperand(0);
    if (!hasShape(result, layout.result))
      return std::nullopt;
    auto terms = prove(reader, reader.read({result, layout.result}), element);
    if (!terms || !rewriteIdiom())
      return std::nullopt;

    Match match{&pattern, root, {}, draft, pattern.idiom ? nullptr : op};
    match.covered.insert(root);
    for (const Term *term : *terms) {
      if (term->kind != Term::Kind::Number && term->getOp() && isInGraph(term->access.value))
        match.covered.insert(term->getOp());
      match.covered.insert_range(knowledge.spellings.lookup(term->getOp()));
    }
    return match;
  }

private:
  bool hasShape(Value tensor, const Index &index) {
    return llvm::equal(knowledge.sizes.getShape(tensor), index,
                       [&](const Extent &size, DigitsRef axis) {
                         return size == reader.getDigits().getSize(axis);
                       });
  }

  /// The type that the op works in.
  Type getElementType() const {
    Type result = getElementTypeOrSelf(root->getResult(0));
    Value first = binding.operands[0].sources.back().value;
    return result.isInteger(1) ? getElementTypeOrSelf(first) : result;
  }

  Tensor emitOperand(Emitter &emit, const Binding::Operand &operand, const Index &index) {
    if (operand.sources.empty())
      return emit.fill(operand.number, getElementType(), emitSizes(emit, reader, index));
    Type type = getElementTypeOrSelf(operand.sources.back().value);
    const Access *source = llvm::find_if(operand.sources, [&](const Access &each) {
      return each.index == index && getElementTypeOrSelf(each.value) == type;
    });
    if (source == operand.sources.end())
      source = &operand.sources.back();
    Tensor x = emit.tensor(source->value);
    if (!hasShape(source->value, source->index))
      x = broadcastTo(x, emitSizes(emit, reader, source->index));
    x = arrange(x, reader, source->index, index);
    if (!type.isFloat() || !getElementType().isFloat() || type == getElementType())
      return x;
    // The cast at the end belongs to the op only if those at the start do.
    bool isWider = type.getIntOrFloatBitWidth() >= getElementType().getIntOrFloatBitWidth();
    if (isWider && isa<CastOp>(root))
      emit.fail("an operand is wider than the result");
    return isWider ? x : gk::cast(x, getElementType());
  }

  Expansion emitOp(Emitter &emit, DictionaryAttr attributes) {
    SmallVector<Value> operands;
    for (auto [operand, index] : llvm::zip_equal(binding.operands, layout.operands))
      operands.push_back(emitOperand(emit, operand, index).getValue());
    Shape shape = llvm::map_to_vector(layout.result, [&](DigitsRef axis) {
      Extent size = reader.getDigits().getSize(axis);
      return size.isStatic() ? size.getConstant() : ShapedType::kDynamic;
    });
    SmallVector<Type> results(pattern.example->getNumResults(),
                              tensorType(root->getResult(0)).clone(shape));
    op = emit.getError().empty() ? createLike(emit, pattern.example, operands, attributes, results)
                                 : nullptr;
    if (!op || tensorType(op->getResult(0)).getRank() != std::ssize(shape))
      return emit.decline("the op is not valid");
    return arrange(emit.tensor(op->getResult(0)), reader, layout.result, binding.result);
  }

  bool rewriteIdiom() {
    if (!pattern.idiom)
      return true;
    Draft *rewritten = knowledge.unfolder.apply(op, [&](Operation *, Emitter &emit) {
      return pattern.idiom->rewrite(op, emit, knowledge);
    });
    if (rewritten)
      rewritten->replace(op);
    return rewritten;
  }

  Pattern &pattern;
  TermReader &reader;
  Knowledge &knowledge;
  const Edge &element;
  Operation *root, *op = nullptr;
  const Binding &binding;
  const Layout &layout;
};

} // namespace

std::optional<Match> findMatch(Pattern &pattern, TermReader &reader, const Edge &element) {
  std::optional<Match> match;
  int guessesLeft = 12;
  guess(pattern, reader, element, [&](const Guess &guess) {
    std::optional<Binding> graph = bindOperands(reader, guess.graph, element.access);
    std::optional<Binding> example =
        bindOperands(pattern.reader, guess.pattern, pattern.root.access);
    if (graph && example)
      for (const Layout &layout : proposeLayouts(pattern, *example, *graph))
        if (!match)
          match = Proposal(pattern, reader, element, *graph, layout)
                      .tryWith(solveAttributes(pattern, guess, layout));
    LDBG() << element.access.value.getLoc() << " has the ops of " << pattern.opName
           << (match ? ", and is one" : ", but other numbers, axes or types");
    return match || --guessesLeft == 0;
  });
  return match;
}

} // namespace gk::recognition

#undef DEBUG_TYPE
