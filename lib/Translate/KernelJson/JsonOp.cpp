// Reads the operands and the results that an op declares.

#include "JsonOp.h"

#include "Dialect/ExactNumbers.h"

using mlir::ArrayRef;
using mlir::ComplexType;
using mlir::FloatType;
using mlir::isa;
using mlir::ShapedType;
using mlir::SmallVector;
using mlir::Type;

namespace gk::kernel_json {

SmallVector<Type> JsonOp::getElements(size_t count) const {
  SmallVector<Type> elements(count, getResultType().getElementType());
  for (auto [element, result] : llvm::zip(elements, desc.results))
    element = result.type.getElementType();
  return elements;
}

Sizes JsonOp::getDeclaredSizes() {
  Sizes sizes;
  for (auto [size, symbol] : llvm::zip(getResultType().getShape(), desc.results.front().symbols))
    if (mlir::Value known = symbols.lookup(symbol))
      sizes.emplace_back(emit, known);
    else
      sizes.emplace_back(ShapedType::isStatic(size) ? size : -1);
  return sizes;
}

void JsonOp::placeNones() {
  // Where several operands share a list, the lists say nothing of positions.
  bool hasOwnLists =
      std::ranges::adjacent_find(desc.operands, {}, &TensorDesc::group) == desc.operands.end();
  SmallVector<Tensor> given = std::exchange(operands, {});
  for (auto [index, tensor, operand] : llvm::enumerate(desc.operands, given)) {
    if (tensor.value && tensor.value.empty())
      continue;
    size_t position = hasOwnLists ? tensor.group : index;
    operands.resize(position);
    operands.push_back(operand);
    places[position] = index;
  }
  matchSignature(signature);
}

SmallVector<Tensor> unify(JsonOp &op, ArrayRef<Tensor> operands) {
  const Tensor *variable = llvm::find_if(operands, [&](Tensor x) { return !op.getConstant(x); });
  Type element = (variable == operands.end() ? operands.front() : *variable).getElementType();
  if (isa<ComplexType>(op.getResultType().getElementType()))
    element = op.getResultType().getElementType();
  return llvm::to_vector(llvm::map_range(operands, [&](Tensor x) {
    bool isReal = isa<FloatType>(x.getElementType());
    bool adopts = (isReal && isa<ComplexType>(element)) ||
                  (op.getConstant(x) && !(isReal && element.isInteger()));
    if (adopts && element.isInteger() && element != x.getElementType())
      for (mlir::Attribute number : op.getConstant(x).getValues<mlir::Attribute>())
        if (!holdsExactly(element, number))
          op.refuse("the constant {0} does not fit {1}", number, element);
    return adopts ? cast(x, element) : x;
  }));
}

int64_t getChannelAxis(JsonOp &op, size_t position) {
  const TensorDesc &desc = op.getDesc(position);
  // As an operand, the format is a member of an enumeration that starts with the same two.
  constexpr std::array<llvm::StringRef, 5> known{"NCHW", "NHWC", "NCDHW", "NDHWC", "DefaultFormat"};
  auto endsInChannels = [](llvm::StringRef format) {
    return format == "NHWC" || format == "NDHWC";
  };
  bool isLast = endsInChannels(desc.format) || desc.isFractal() || op[position].getRank() == 1;
  for (const char *name : {"data_format", "format"}) {
    int64_t number = op.getOperand(name) ? op.getInt(name) : 0;
    llvm::StringRef format = op.getOperand(name) ? known[number == 1] : op.getString(name, "NCHW");
    if (number < 0 || number > 1 || !llvm::is_contained(known, format))
      op.refuse("'{0}' must be NCHW or NHWC", name);
    isLast |= endsInChannels(format);
  }
  return isLast ? -1 : 1;
}

} // namespace gk::kernel_json
