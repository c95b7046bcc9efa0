// Sizes, strides and offsets as polynomials, so that dynamic shapes fuse like static ones.

#ifndef GK_LIB_ANALYSIS_EXTENT_H
#define GK_LIB_ANALYSIS_EXTENT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <vector>

namespace gk {

/// A number known only at run time, and never negative. `SizeAnalysis` says what each one is.
using SymbolId = unsigned;

/// A polynomial in symbols, with integer coefficients. A static one allocates nothing.
class Extent {
public:
  struct Term {
    int64_t coefficient;
    llvm::SmallVector<SymbolId, 3> symbols; // Ascending, with repeats.
    bool operator==(const Term &) const = default;
  };

  // Out of line, so that files built without optimisation do not bring slow copies of them.
  Extent(int64_t constant = 0);
  Extent(const Extent &);
  Extent(Extent &&) noexcept;
  Extent &operator=(const Extent &);
  Extent &operator=(Extent &&) noexcept;
  ~Extent();
  bool operator==(const Extent &) const;
  static Extent symbol(SymbolId id);

  bool isStatic() const;
  /// The part without symbols: the value of a static extent.
  int64_t getConstant() const { return constant; }
  llvm::ArrayRef<Term> getTerms() const;
  std::optional<SymbolId> asSymbol() const;
  bool mentions(SymbolId id) const;
  bool isKnownNonNegative() const;

  /// The quotient, if there is no remainder.
  std::optional<Extent> divideExactly(const Extent &divisor) const;
  Extent substitute(llvm::function_ref<Extent(SymbolId)> replacement) const;

  friend Extent operator+(const Extent &lhs, const Extent &rhs);
  friend Extent operator*(const Extent &lhs, const Extent &rhs);
  friend Extent operator-(const Extent &lhs, const Extent &rhs) { return lhs + rhs * -1; }
  Extent &operator+=(const Extent &other) { return *this = *this + other; }
  Extent &operator*=(const Extent &other) { return *this = *this * other; }

private:
  static Extent fromTerms(std::vector<Term> terms);
  std::vector<Term> allTerms() const;

  int64_t constant;
  std::vector<Term> terms; // Highest degree first.
};

using Extents = llvm::SmallVector<Extent, 4>;

Extent product(llvm::ArrayRef<Extent> extents);

} // namespace gk

#endif // GK_LIB_ANALYSIS_EXTENT_H
