// Fills in the patterns of a case.

#include "Instance.h"

#include "Dialect/Resources.h"
#include "Elements.h"
#include "gk/Dialect/Ops.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/xxhash.h"

#include <map>
#include <random>

using namespace mlir;
using namespace gk;
using namespace gk::interpreter;
using namespace gk::test;

/// Replaces each match of `pattern`, given its groups.
static std::string replaceAll(StringRef text, const llvm::Regex &pattern,
                              function_ref<std::string(ArrayRef<StringRef>)> replace) {
  std::string result;
  for (SmallVector<StringRef> groups; pattern.match(text, &groups);) {
    result += StringRef(text.begin(), groups[0].begin() - text.begin());
    result += replace(groups);
    text = text.drop_front(groups[0].end() - text.begin());
  }
  return result + text.str();
}

/// The element types that a name stands for.
static SmallVector<StringRef> listElements(StringRef name) {
  constexpr StringRef floats = "f32 f16 f64 f32 bf16", integers = "i32 ui8 i64 i8 ui32 i16 ui64";
  constexpr StringRef numbers = "f32 i32 f16 ui8 f64 i64 bf16 i8";
  constexpr StringRef fields = "f32 complex<f32> i32 f16 complex<f64> ui8 f64 complex<f32> bf16";
  StringRef list =
      llvm::StringSwitch<StringRef>(name.rtrim('2'))
          .Case("float", floats)
          .Case("integer", integers)
          .Case("number", numbers)
          .Case("field", fields)
          .Case("bits", "i32 i1 ui8 i64 ui16")
          .Case("real", "f32 i32 i1 f16 ui8 f64 i64 bf16 i8")
          .Case("any", "f32 complex<f32> i1 f16 i64 complex<f64> ui8 complex<f32> bf16")
          .Case("complex", "complex<f32> complex<f32> complex<f64>")
          .Case("part", "f32 f32 f64")
          .Default(name);
  return llvm::to_vector(llvm::split(list, ' '));
}

namespace {

class Filler {
public:
  Filler(StringRef line, int trial, MLIRContext &context)
      : random(llvm::xxh3_64bits(line) + trial), trial(trial), context(context) {
    for (int rank = 3 - trial % 4; rank > 0; --rank)
      anyShape.push_back(drawSize());
  }

  Instance fill(StringRef line) {
    static const llvm::Regex tensor(R"(([a-z][a-z0-9]*)\[([^]]*)\](\{([^}]*)\})?)");
    static const llvm::Regex reference(R"(\$([0-9]+|\*|[a-r]))");
    static const llvm::Regex size("#([0-9]+)");
    auto [head, tail] = line.rsplit(" : ");
    std::string text = replaceAll(head, tensor, [&](ArrayRef<StringRef> groups) {
      return addArgument(groups[1], groups[2], groups[4]);
    });
    text += " : " + replaceAll(tail, tensor, [&](ArrayRef<StringRef> groups) {
              return print(getType(groups[1], groups[2]));
            });
    text = replaceAll(text, reference, [&](ArrayRef<StringRef> groups) {
      if (llvm::isAlpha(groups[1].front()))
        return std::to_string(evaluate(groups[1]));
      size_t index = 0;
      return groups[1].getAsInteger(10, index) ? llvm::join(types, ", ") : types.at(index);
    });
    std::string constants;
    text = replaceAll(text, size, [&](ArrayRef<StringRef> groups) {
      std::string name = "%size" + std::to_string(constants.size());
      constants += name + " = arith.constant " + groups[1].str() + " : index\n";
      return name;
    });
    parse(constants + text);
    instance.isAwkward = isAwkward();
    return std::move(instance);
  }

private:
  static std::string print(Type type) { return llvm::formatv("{0}", type); }

  /// One trial in eight has empty axes. 17 fills no vector; a second one would cost too much time.
  int64_t drawSize() {
    if (trial % 8 == 5 && random() % 2 == 0)
      return 0;
    if (random() % 4 == 0 && !std::exchange(hasLongAxis, true))
      return 17;
    return std::array{1, 2, 3, 2}[random() % 4];
  }

  int64_t getSize(char letter) {
    if (!letters.contains(letter))
      letters[letter] = drawSize();
    return letters[letter];
  }

  /// A sum of products of numbers and letters.
  int64_t evaluate(StringRef formula) {
    int64_t sum = 0;
    for (StringRef term : llvm::split(formula, '+')) {
      int64_t product = 1;
      for (StringRef factor : llvm::split(term, '*')) {
        int64_t number = 0;
        product *= factor.getAsInteger(10, number) ? getSize(llvm::toLower(factor[0])) : number;
      }
      sum += product;
    }
    return sum;
  }

  /// The shape in the call or, if `isDeclared`, in the type.
  Ints getShape(StringRef formulas, bool isDeclared) {
    Ints shape;
    for (StringRef formula : llvm::split(formulas, ',')) {
      size_t first = shape.size();
      if (formula.equals_insensitive("s"))
        shape.append(anyShape);
      else if (formula == "?")
        shape.push_back(ShapedType::kDynamic);
      else if (!formula.empty())
        shape.push_back(evaluate(formula));
      if (isDeclared && trial % 5 == 4 && llvm::any_of(formula, llvm::isUpper)) {
        std::fill(shape.begin() + first, shape.end(), ShapedType::kDynamic);
        instance.isDynamic = true;
      }
    }
    return shape;
  }

  RankedTensorType getType(StringRef element, StringRef formulas) {
    SmallVector<StringRef> choices = listElements(element);
    // The counts of ranks, types and kinds of data would otherwise march in step.
    size_t turn = trial + trial / 8 + (element.ends_with("2") ? trial / 3 : 0);
    return RankedTensorType::get(getShape(formulas, /*isDeclared=*/true),
                                 parseType(choices[turn % choices.size()], &context));
  }

  double uniform(double lowest, double highest) {
    return lowest + (highest - lowest) * static_cast<double>(random() >> 11) * 0x1p-53;
  }
  double among(ArrayRef<double> values) { return values[random() % values.size()]; }
  bool isAwkward() const { return trial % 3 == 1; }

  double drawReal(StringRef kind) {
    if (kind == "positive")
      return uniform(0.25, 4);
    if (kind == "fraction")
      return uniform(0.05, 0.95);
    if (isAwkward() && random() % 8 == 0)
      return among({NAN, INFINITY, -INFINITY});
    if (isAwkward())
      return among({0.0, -0.0, 1, -1, 2, -3, 0.5});
    double x = uniform(-4, 4);
    if (kind == "extreme")
      return x * among({1, 1, 0.25, 3, 10, 30, 1e4, 1e-4, 1e-9, 1e-30, 1e20, 8e37});
    if (kind == "large" || kind == "small")
      return x * (kind == "large" ? 16000 : 1e-3);
    if (kind == "logits")
      return x * among({1, 1, 10, 250});
    return kind == "offset" ? x + 1000 : x;
  }

  Integer drawInteger(IntegerRange range) {
    if (isAwkward() && random() % 4 == 0)
      return random() % 2 == 0 ? range.lowest : range.highest;
    return Integer(random() % (range.width == 1 ? 2 : 7)) - (range.lowest < 0 ? 2 : 0);
  }

  Dense drawElements(IntsRef shape, Type element, StringRef kind) {
    bool isComplex = isa<ComplexType>(element);
    Dense x(isComplex ? Kind::Complex : element.isFloat() ? Kind::Real : Kind::Integer, shape);
    if (double number = 0; kind.starts_with("=") && llvm::to_float(kind.drop_front(), number))
      return x + Dense(number);
    if (kind.contains(',')) {
      instance.isDynamic |= !kind.consume_front("=");
      auto listed = getShape(kind, /*isDeclared=*/false);
      x = Dense(Kind::Integer, shape);
      for (int64_t i = 0; i < x.count(); ++i)
        x.data<Integer>()[i] = listed[i % listed.size()];
    } else if (x.kind() == Kind::Integer) {
      std::generate_n(x.data<Integer>(), x.count(),
                      [&] { return drawInteger(IntegerRange(element)); });
    } else {
      std::generate_n(x.data<double>(), x.count() * (isComplex ? 2 : 1),
                      [&] { return drawReal(kind); });
    }
    return x;
  }

  std::string addArgument(StringRef elementName, StringRef formulas, StringRef kind) {
    RankedTensorType type = getType(elementName, formulas);
    Type element = type.getElementType();
    Dense x = drawElements(getShape(formulas, /*isDeclared=*/false), element, kind);
    instance.inputs.push_back(store(convert(x, element), element));
    if (kind.starts_with("="))
      constantArguments.push_back(types.size());
    instance.isExtreme |= kind == "extreme";
    types.push_back(print(type));
    return "%arg" + std::to_string(types.size() - 1);
  }

  void parse(StringRef opText) {
    std::vector<std::string> arguments;
    for (auto [index, type] : llvm::enumerate(types))
      arguments.push_back(llvm::formatv("%arg{0}: {1}", index, type));
    std::string text = llvm::formatv("func.func @case({0}) {{\n{1}\nreturn\n}",
                                     llvm::join(arguments, ", "), opText);
    auto module =
        parseSourceString<ModuleOp>(text, ParserConfig(&context, /*verifyAfterParse=*/false));
    if (!module)
      return;
    instance.function = (*module->getOps<func::FuncOp>().begin()).clone();
    Block &body = instance.function->front();
    Operation *op = body.back().getPrevNode();
    body.back().setOperands(op->getResults());
    instance.function->setType(
        FunctionType::get(&context, body.getArgumentTypes(), op->getResultTypes()));
    for (size_t index : constantArguments) {
      const Array &input = instance.inputs[index];
      Value argument = body.getArgument(index);
      auto ir = OpBuilder::atBlockBegin(&body);
      auto value = getDense(tensorType(argument),
                            ArrayRef(static_cast<const char *>(input.data()), input.bytes()));
      argument.replaceAllUsesWith(ConstantOp::create(ir, op->getLoc(), value.getType(), value));
    }
    if (failed(verify(*instance.function)))
      instance.function = nullptr;
  }

  std::mt19937_64 random;
  int trial;
  MLIRContext &context;
  bool hasLongAxis = false;
  Ints anyShape;
  std::map<char, int64_t> letters;
  std::vector<std::string> types;
  SmallVector<size_t> constantArguments;
  Instance instance;
};

} // namespace

Instance test::instantiate(StringRef line, int trial, MLIRContext &context) {
  return Filler(line, trial, context).fill(line);
}

SmallVector<std::string> test::readCases(StringRef file, StringRef word) {
  std::unique_ptr<llvm::MemoryBuffer> text =
      std::move(*llvm::MemoryBuffer::getFile(GK_PROOF_DIR "/Inputs/" + file));
  SmallVector<std::string> lines;
  for (StringRef line : llvm::split(text->getBuffer(), '\n'))
    if (line.split(' ').first == word)
      lines.push_back(line.str());
  return lines;
}

double test::epsilonOf(Type tensor) {
  Type element = getElementTypeOrSelf(tensor);
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();
  auto real = dyn_cast<FloatType>(element);
  return real ? std::ldexp(2.0, -static_cast<int>(real.getFPMantissaWidth())) : 0;
}

double test::largestFinite(const Array &array) {
  auto magnitude = [](Complex z) { return std::isfinite(std::abs(z)) ? std::abs(z) : 0.0; };
  Dense x = map<Complex>(magnitude, load(array));
  return *reduce(Combiner::Max, x.reshape(x.count()), 0).data<double>();
}
