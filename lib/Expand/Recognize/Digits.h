// Positions in a tensor, in a form that no view changes.
//
// A position along an axis is a number in mixed radix, whose digits are variables. A reshape only
// regroups the digits, a transpose reorders them, a broadcast drops some, and a slice fixes some.

#ifndef GK_LIB_EXPAND_RECOGNIZE_DIGITS_H
#define GK_LIB_EXPAND_RECOGNIZE_DIGITS_H

#include "Analysis/Extent.h"

#include <deque>

namespace gk::recognition {

using Digit = unsigned;
/// A position along one axis, the most significant digit first. An axis of size 1 has none.
using Digits = llvm::SmallVector<Digit, 4>;
using DigitsRef = llvm::ArrayRef<Digit>;
/// A position along each axis.
using Index = llvm::SmallVector<Digits, 4>;

Digits flatten(const Index &index);

/// The digits of one match. One that a reshape cuts through is split for good.
class DigitTable {
public:
  /// A position along an axis of this size: any, or the one given.
  Digits add(const Extent &size, std::optional<int64_t> value = std::nullopt);

  /// The same position, with the parts of each digit that has been split.
  Digits resolve(DigitsRef digits) const;
  Index resolve(const Index &index) const;

  /// The same position in axes of these sizes, if the digits can be cut to fit.
  std::optional<Index> regroup(DigitsRef digits, llvm::ArrayRef<Extent> sizes);

  /// Whether they have the same digits, or for a fixed one another with its size and value.
  bool isSame(const Index &lhs, const Index &rhs) const;
  Extent getSize(DigitsRef digits) const;
  std::optional<int64_t> getValue(Digit digit) const { return entries[digit].value; }
  /// The position as a polynomial, in which the digits in `zeroed` are 0.
  Extent getPosition(DigitsRef digits, DigitsRef zeroed = {}) const;

private:
  struct Entry {
    Extent size;
    std::optional<int64_t> value;
    Digits parts;
  };
  std::deque<Entry> entries;
};

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_DIGITS_H
