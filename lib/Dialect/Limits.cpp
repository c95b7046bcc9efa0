// Refuses input that is past the limits, without recursing past them.

#include "Dialect/Limits.h"

#include "gk/Dialect/Dialect.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace mlir;
using namespace gk;
using namespace gk::limits;

static LogicalResult refuseNesting(Location location) {
  return emitError(location) << "the input nests too deeply: the limit is " << maxDepth
                             << " levels";
}

static LogicalResult refuseRank(Location location, int64_t rank) {
  return emitError(location) << "a tensor has rank " << rank << ": the limit is " << maxRank;
}

/// The offset of the quote or the line break that ends the string that opens at `at`.
static size_t skipString(StringRef text, size_t at) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at)
    at += text[at] == '\\';
  return at;
}

/// How many sizes, as in `4x?x8xf32`, the text begins with.
static int64_t countAxes(StringRef text) {
  int64_t axes = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("//"))
      at = std::min(text.find_first_of("\r\n", at), text.size());
    else if (text[at] == 'x')
      ++axes;
    else if (!llvm::isDigit(text[at]) && !llvm::isSpace(text[at]) && text[at] != '?')
      break;
  }
  return axes;
}

/// Checks the nesting, and each rank: MLIR takes quadratic time to parse a shape.
static LogicalResult checkBrackets(StringRef text, function_ref<Location(size_t)> locate) {
  SmallVector<char> open;
  // Each operator of an affine expression is a level too, although it has no brackets.
  std::optional<size_t> affineStart;
  size_t operators = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    StringRef rest = text.substr(at);
    if (c == '"') {
      at = skipString(text, at);
    } else if (rest.starts_with("//")) {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (rest.starts_with("->") || rest.starts_with(">=")) {
      ++at;
    } else if (c == '(' || c == '[' || c == '{' || c == '<') {
      if (StringRef before = text.take_front(at).rtrim();
          !affineStart && (before.ends_with("affine_map") || before.ends_with("affine_set")))
        affineStart = open.size();
      open.push_back(c);
      if (int64_t rank = c == '<' ? countAxes(rest.drop_front()) : 0; rank > maxRank)
        return refuseRank(locate(at), rank);
    } else if ((c == ')' || c == ']' || c == '}' || c == '>') && !open.empty()) {
      open.pop_back();
      if (affineStart == open.size()) {
        affineStart.reset();
        operators = 0;
      }
    } else if (affineStart && (c == '+' || c == '-' || c == '*' || rest.starts_with("mod") ||
                               rest.starts_with("div"))) {
      ++operators;
    }
    if (open.size() + operators > maxDepth)
      return refuseNesting(locate(at));
  }
  return success();
}

FailureOr<llvm::MemoryBufferRef> limits::checkText(llvm::MemoryBufferRef file,
                                                   MLIRContext &context) {
  if (isBytecode(file))
    return file;
  StringRef text = file.getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  auto locate = [&](size_t offset) -> Location {
    StringRef before = text.take_front(offset);
    return FileLineColLoc::get(&context, file.getBufferIdentifier(), before.count('\n') + 1,
                               offset - before.rfind('\n'));
  };
  if (llvm::hasUTF16ByteOrderMark({text.data(), text.size()}))
    return emitError(locate(0), "the file is in UTF-16: save it as UTF-8");
  if (failed(checkBrackets(text, locate)))
    return failure();
  return llvm::MemoryBufferRef(text, file.getBufferIdentifier());
}

namespace {

class Checker {
public:
  explicit Checker(Location root) : place(root) {}

  LogicalResult check(Operation *op, int depth) {
    if (depth > maxDepth)
      return refuseNesting(place);
    if (failed(check(Attribute(op->getLoc()))))
      return failure();
    place = op->getLoc();
    if (failed(check(Attribute(op->getAttrDictionary()))) || failed(check(op->getResultTypes())))
      return failure();
    for (Region &region : op->getRegions())
      for (Block &block : region) {
        if (failed(check(block.getArgumentTypes())))
          return failure();
        for (Operation &nested : block)
          if (failed(check(&nested, depth + 1)))
            return failure();
      }
    return success();
  }

private:
  LogicalResult check(Attribute attribute) { return measure(attribute, maxDepth); }
  LogicalResult check(TypeRange types) {
    return success(llvm::all_of(types, [&](Type t) { return succeeded(measure(t, maxDepth)); }));
  }

  /// The levels of an attribute or a type, which may have `room` of them.
  template <typename Element>
  FailureOr<int> measure(Element element, int room) {
    int height = heights.lookup(element.getAsOpaquePointer());
    if (std::max(height, 1) > room)
      return refuseNesting(place);
    if (height > 0)
      return height;
    bool isValid = true;
    auto measurePart = [&](auto part) {
      if (!isValid)
        return;
      FailureOr<int> levels = measure(part, room - 1);
      isValid = succeeded(levels);
      height = std::max(height, levels.value_or(0));
    };
    element.walkImmediateSubElements(measurePart, measurePart);
    if (!isValid || failed(checkTensor(element)))
      return failure();
    return heights[element.getAsOpaquePointer()] = height + 1;
  }

  static LogicalResult checkTensor(Attribute) { return success(); }
  LogicalResult checkTensor(Type type) {
    auto tensor = dyn_cast<RankedTensorType>(type);
    if (!tensor)
      return success();
    if (tensor.getEncoding())
      return emitError(place) << type
                              << " has an encoding, but tensors must be dense and row-major";
    if (tensor.getRank() > maxRank)
      return refuseRank(place, tensor.getRank());
    Type element = tensor.getElementType();
    int64_t bytes =
        element.isIntOrFloat() || isa<ComplexType>(element) ? getElementBytes(element) : 1;
    for (int64_t size : tensor.getShape())
      if (llvm::MulOverflow(bytes, std::max<int64_t>(size, 1), bytes))
        return emitError(place) << type << " is too large: its size in bytes overflows 63 bits";
    return success();
  }

  /// The last location that is known to be within the limits.
  Location place;
  DenseMap<const void *, int> heights;
};

} // namespace

LogicalResult limits::checkIR(Operation *root) {
  return Checker(UnknownLoc::get(root->getContext())).check(root, 0);
}
