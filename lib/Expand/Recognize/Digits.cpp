// Splits and regroups digits.

#include "Digits.h"

#include "llvm/ADT/SmallVectorExtras.h"

namespace gk::recognition {

Digits flatten(const Index &index) {
  Digits all;
  for (DigitsRef axis : index)
    llvm::append_range(all, axis);
  return all;
}

Digits DigitTable::add(const Extent &size, std::optional<int64_t> value) {
  if (size == 1)
    return {};
  entries.push_back({size, value});
  return {static_cast<Digit>(entries.size() - 1)};
}

Digits DigitTable::resolve(DigitsRef digits) const {
  Digits resolved;
  for (Digit digit : digits) {
    if (entries[digit].parts.empty())
      resolved.push_back(digit);
    else
      resolved.append(resolve(entries[digit].parts));
  }
  return resolved;
}

Index DigitTable::resolve(const Index &index) const {
  return llvm::map_to_vector<4>(index, [&](DigitsRef axis) { return resolve(axis); });
}

std::optional<Index> DigitTable::regroup(DigitsRef digits, llvm::ArrayRef<Extent> sizes) {
  if (getSize(digits) != product(sizes) || llvm::is_contained(sizes, 0))
    return std::nullopt;
  Digits left = resolve(digits);
  Index index(sizes.size());
  for (auto [axis, size] : llvm::reverse(llvm::zip_equal(index, sizes))) {
    for (Extent missing = size; missing != 1;) {
      if (left.empty())
        return std::nullopt;
      Entry &last = entries[left.back()];
      if (std::optional<Extent> rest = missing.divideExactly(last.size)) {
        axis.insert(axis.begin(), left.pop_back_val());
        missing = *rest;
        continue;
      }
      std::optional<Extent> upper = last.size.divideExactly(missing);
      if (!upper)
        return std::nullopt;
      // Only a digit of a static size is ever fixed.
      std::optional<int64_t> high, low;
      if (last.value) {
        high = *last.value / missing.getConstant();
        low = *last.value % missing.getConstant();
      }
      last.parts = add(*upper, high);
      last.parts.append(add(missing, low));
      left.pop_back();
      left.append(last.parts);
    }
  }
  return index;
}

bool DigitTable::isSame(const Index &lhs, const Index &rhs) const {
  auto isSameDigit = [&](Digit first, Digit second) {
    const Entry &one = entries[first], &other = entries[second];
    return first == second || (one.value && one.value == other.value && one.size == other.size);
  };
  return llvm::equal(lhs, rhs, [&](DigitsRef first, DigitsRef second) {
    return llvm::equal(resolve(first), resolve(second), isSameDigit);
  });
}

Extent DigitTable::getSize(DigitsRef digits) const {
  Extent size = 1;
  for (Digit digit : digits)
    size *= entries[digit].size;
  return size;
}

Extent DigitTable::getPosition(DigitsRef digits, DigitsRef zeroed) const {
  // Sizes have the symbols below this.
  constexpr SymbolId firstDigit = 1U << 30;
  Extent position;
  for (Digit digit : resolve(digits)) {
    const Entry &entry = entries[digit];
    position *= entry.size;
    if (!llvm::is_contained(zeroed, digit))
      position += entry.value ? Extent(*entry.value) : Extent::symbol(firstDigit + digit);
  }
  return position;
}

} // namespace gk::recognition
