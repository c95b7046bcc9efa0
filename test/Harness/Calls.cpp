// Reads a CALL line.

#include "Case.h"
#include "Elements.h"

using namespace mlir;
using namespace gk;
using namespace gk::interpreter;
using namespace gk::test;

template <typename Number>
static Number parseInteger(StringRef text) {
  Number number = 0;
  if (text.trim().getAsInteger(10, number))
    throw Refusal("'{0}' is no integer", text);
  return number;
}

static void parseNumber(StringRef text, Integer &number) {
  number =
      text.starts_with("-") ? Integer(parseInteger<int64_t>(text)) : parseInteger<uint64_t>(text);
}

static void parseNumber(StringRef text, double &number) {
  if (!llvm::to_float(text, number))
    throw Refusal("'{0}' is no number", text);
}

/// The numbers in the order written, whatever the brackets. "3*x" is three of x.
template <typename T>
static Dense parseElements(StringRef text, IntsRef shape) {
  SmallVector<StringRef> words, numbers;
  llvm::SplitString(text, words, "[], ");
  for (StringRef word : words) {
    auto [count, number] =
        word.contains('*') ? word.split('*') : std::pair<StringRef, StringRef>("1", word);
    numbers.append(parseInteger<size_t>(count), number);
  }
  Dense x(kindOf<T>, std::ssize(numbers));
  for (auto [index, number] : llvm::enumerate(numbers))
    parseNumber(number, x.data<T>()[index]);
  return x.count() == 1 ? broadcastTo(x.reshape({}), shape) : x.reshape(shape);
}

static Array parseValue(StringRef text, RankedTensorType type, int64_t seed) {
  auto [elements, sizes] = text.trim().split(" in ");
  Ints shape(type.getShape());
  if (!sizes.empty())
    shape = llvm::map_to_vector<6>(llvm::split(sizes.trim("() "), ','), parseInteger<int64_t>);
  if (ShapedType::isDynamicShape(shape))
    throw Refusal("'{0}' needs its sizes, as in '1 in (2, 3)'", elements);

  Type element = type.getElementType();
  if (elements == "small" || elements == "random")
    return Data{elements == "small" ? Data::Kind::Small : Data::Kind::Dense, seed}.makeArray(
        shape, element);
  if (element.isInteger())
    return store(convert(parseElements<Integer>(elements, shape), element), element);
  if (element.isFloat())
    return store(convert(parseElements<double>(elements, shape), element), element);
  shape.push_back(2);
  Dense parts = parseElements<double>(elements, shape);
  Dense x = map([](double a, double b) { return Complex(a, b); }, gather(parts, 0, -1),
                gather(parts, 1, -1));
  return store(convert(x, element), element);
}

static SmallVector<Array> parseValues(StringRef text, ArrayRef<Type> types) {
  SmallVector<StringRef> parts;
  text.trim().split(parts, ';', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  if (parts.size() != types.size())
    throw Refusal("'{0}' has {1} values, but needs {2}", text.trim(), parts.size(), types.size());
  SmallVector<Array> values;
  for (auto [part, type] : llvm::zip_equal(parts, types))
    values.push_back(parseValue(part, cast<RankedTensorType>(type), std::ssize(values)));
  return values;
}

FailureOr<Call> test::parseCall(StringRef text, func::FuncOp function, Location location) {
  bool isApproximate = text.contains("~>");
  auto [inputs, results] = text.split(isApproximate ? "~>" : "->");
  try {
    Call call{location, parseValues(inputs, function.getArgumentTypes())};
    if (results.consume_front(" error: ")) {
      call.outcome = Call::Outcome::Error;
      call.error = results;
    } else if (!results.empty()) {
      call.outcome = isApproximate ? Call::Outcome::Approximate : Call::Outcome::Exact;
      call.results = parseValues(results, function.getResultTypes());
    }
    return call;
  } catch (const RuntimeError &error) {
    return emitError(location, error.what());
  }
}
