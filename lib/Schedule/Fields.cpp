// One wording for each way in which a field can be wrong.

#include "Fields.h"

using namespace mlir;
using namespace gk;

std::string gk::listChoices(ArrayRef<StringRef> choices) {
  std::string others = llvm::join(choices.drop_back(), ", ");
  return (others.empty() ? "" : others + " or ") + choices.back().str();
}

std::string gk::describeAxes(const Nest &nest) {
  auto describe = [](const Axis &axis) {
    return (axis.extent.isStatic() ? std::to_string(axis.extent.getConstant()) : "?") +
           (axis.isReduced ? " reduced" : "");
  };
  return "[" + llvm::join(llvm::map_to_vector(nest.axes, describe), ", ") + "]";
}

static std::string describeAccepted(StringRef what, SizeRange accepted, const Twine &why) {
  std::string least = std::to_string(accepted.least), text = least, reason = why.str();
  if (accepted.most == SizeRange::infinity)
    text += " or more";
  else if (accepted.least != accepted.most)
    text = what.str() + " from " + least + " to " + std::to_string(accepted.most);
  return reason.empty() ? text : text + ": " + reason;
}

void Fields::refuse(StringRef name, const Twine &value, const Twine &needs) {
  scheduler.refuse(describeKind(schedule) + " has " + name + " = " + value + ", but needs " +
                   needs);
}

int64_t Fields::number(StringRef name, Number given, int64_t chosen, SizeRange accepted,
                       const Twine &why) {
  if (!given || (accepted.least <= *given && *given <= accepted.most))
    return given.value_or(chosen);
  refuse(name, Twine(*given), describeAccepted("a number", accepted, why));
  return chosen;
}

int64_t Fields::powerOfTwo(StringRef name, Number given, int64_t chosen, SizeRange accepted,
                           const Twine &why) {
  if (!given ||
      (accepted.least <= *given && *given <= accepted.most && llvm::isPowerOf2_64(*given)))
    return given.value_or(chosen);
  refuse(name, Twine(*given), describeAccepted("a power of two", accepted, why));
  return chosen;
}

StringRef Fields::keyword(StringRef name, StringAttr given, StringRef chosen,
                          ArrayRef<StringRef> accepted, const Twine &why) {
  if (!given || llvm::is_contained(accepted, given.getValue()))
    return given ? given.getValue() : chosen;
  std::string reason = why.str();
  refuse(name, given.getValue(), listChoices(accepted) + (reason.empty() ? "" : ": ") + reason);
  return chosen;
}

SmallVector<int64_t> Fields::order(Nest &nest, ArrayRef<int64_t> given, ArrayRef<int64_t> chosen,
                                   function_ref<bool(ArrayRef<int64_t>)> suits, const Twine &rule) {
  const auto all = llvm::to_vector(llvm::seq<int64_t>(std::ssize(nest.axes)));
  SmallVector<int64_t> order(chosen.empty() ? ArrayRef(all) : chosen);
  auto refuseOrder = [&](const Twine &needs) {
    auto numbers = llvm::map_to_vector(given, [](int64_t axis) { return std::to_string(axis); });
    refuse("order", "[" + llvm::join(numbers, ", ") + "]",
           needs + ": the axes are " + describeAxes(nest));
  };
  if (!given.empty()) {
    if (!std::is_permutation(all.begin(), all.end(), given.begin(), given.end()))
      refuseOrder("each number from 0 to " + Twine(all.back()) + " once");
    else if (suits && !suits(given))
      refuseOrder(rule);
    else
      order.assign(given.begin(), given.end());
  }
  if (order == all)
    return order;
  auto permute = [&](auto &list) {
    list = llvm::map_to_vector<4>(order, [&](int64_t axis) { return list[axis]; });
  };
  permute(nest.axes);
  nest.forEachIndex([&](Index &index) { permute(index.strides); });
  nest.update();
  return order;
}

int64_t Fields::lanes(KernelStep &step, Number given, int64_t chosen) {
  Widths &widths = step.widths;
  widths.wide = given ? powerOfTwo("lanes", given, chosen, {1, findMostLanes(step.nest)}) : chosen;
  widths.native = std::min(widths.native, widths.wide);
  return widths.wide;
}

VectorLoop Fields::vectorAxes(Number given, int64_t chosen, ArrayRef<VectorLoop> loops) {
  return loops[number("vector_axes", given, chosen, {1, std::ssize(loops)},
                      "a vector spans several axes only if it holds two whole rows, of a static "
                      "length, that lie close together") -
               1];
}
