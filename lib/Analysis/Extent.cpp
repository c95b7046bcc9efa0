// Polynomial arithmetic. Coefficients wrap, as the generated code's do.

#include "Extent.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"

namespace gk {

Extent::Extent(int64_t constant) : constant(constant) {}
Extent::Extent(const Extent &) = default;
Extent::Extent(Extent &&) noexcept = default;
Extent &Extent::operator=(const Extent &) = default;
Extent &Extent::operator=(Extent &&) noexcept = default;
Extent::~Extent() = default;
bool Extent::operator==(const Extent &) const = default;

bool Extent::isStatic() const { return terms.empty(); }
llvm::ArrayRef<Extent::Term> Extent::getTerms() const { return terms; }

static int64_t wrappingAdd(uint64_t lhs, uint64_t rhs) { return static_cast<int64_t>(lhs + rhs); }
static int64_t wrappingMultiply(uint64_t lhs, uint64_t rhs) {
  return static_cast<int64_t>(lhs * rhs);
}

Extent Extent::fromTerms(std::vector<Term> terms) {
  llvm::sort(terms, [](const Term &lhs, const Term &rhs) {
    if (lhs.symbols.size() != rhs.symbols.size())
      return lhs.symbols.size() > rhs.symbols.size();
    return lhs.symbols < rhs.symbols;
  });
  Extent sum;
  for (Term &term : terms) {
    if (term.symbols.empty())
      sum.constant = wrappingAdd(sum.constant, term.coefficient);
    else if (!sum.terms.empty() && sum.terms.back().symbols == term.symbols)
      sum.terms.back().coefficient = wrappingAdd(sum.terms.back().coefficient, term.coefficient);
    else
      sum.terms.push_back(std::move(term));
  }
  std::erase_if(sum.terms, [](const Term &term) { return term.coefficient == 0; });
  return sum;
}

std::vector<Extent::Term> Extent::allTerms() const {
  std::vector<Term> all = terms;
  if (constant != 0)
    all.push_back({constant, {}});
  return all;
}

Extent Extent::symbol(SymbolId id) {
  Extent result;
  result.terms.push_back({1, {id}});
  return result;
}

std::optional<SymbolId> Extent::asSymbol() const {
  if (constant != 0 || terms.size() != 1 || terms.front().coefficient != 1 ||
      terms.front().symbols.size() != 1)
    return std::nullopt;
  return terms.front().symbols.front();
}

bool Extent::mentions(SymbolId id) const {
  return llvm::any_of(terms,
                      [&](const Term &term) { return llvm::is_contained(term.symbols, id); });
}

bool Extent::isKnownNonNegative() const {
  return constant >= 0 &&
         llvm::all_of(terms, [](const Term &term) { return term.coefficient > 0; });
}

Extent operator+(const Extent &lhs, const Extent &rhs) {
  if (lhs.isStatic() || rhs.isStatic()) {
    Extent sum = lhs.isStatic() ? rhs : lhs;
    sum.constant = wrappingAdd(lhs.constant, rhs.constant);
    return sum;
  }
  std::vector<Extent::Term> terms = lhs.allTerms();
  llvm::append_range(terms, rhs.allTerms());
  return Extent::fromTerms(std::move(terms));
}

Extent operator*(const Extent &lhs, const Extent &rhs) {
  // Most products are of this kind, and keep the order of the terms.
  if (lhs.isStatic() || rhs.isStatic()) {
    Extent scaled = lhs.isStatic() ? rhs : lhs;
    int64_t factor = lhs.isStatic() ? lhs.constant : rhs.constant;
    scaled.constant = wrappingMultiply(scaled.constant, factor);
    for (Extent::Term &term : scaled.terms)
      term.coefficient = wrappingMultiply(term.coefficient, factor);
    std::erase_if(scaled.terms, [](const Extent::Term &term) { return term.coefficient == 0; });
    return scaled;
  }
  std::vector<Extent::Term> terms;
  for (const Extent::Term &left : lhs.allTerms())
    for (const Extent::Term &right : rhs.allTerms()) {
      terms.push_back({wrappingMultiply(left.coefficient, right.coefficient), {}});
      std::ranges::merge(left.symbols, right.symbols, std::back_inserter(terms.back().symbols));
    }
  return Extent::fromTerms(std::move(terms));
}

std::optional<Extent> Extent::divideExactly(const Extent &divisor) const {
  if (divisor == 0)
    return std::nullopt;
  if (divisor == -1)
    return *this * -1;
  if (isStatic() && divisor.isStatic())
    return constant % divisor.constant == 0 ? std::optional<Extent>(constant / divisor.constant)
                                            : std::nullopt;
  // Long division, by the leading term.
  Term leading = divisor.allTerms().front();
  Extent quotient, remainder = *this;
  while (remainder != 0) {
    Term top = remainder.allTerms().front();
    if (top.coefficient == INT64_MIN || top.coefficient % leading.coefficient != 0 ||
        !std::ranges::includes(top.symbols, leading.symbols))
      return std::nullopt;
    Term factor{top.coefficient / leading.coefficient, {}};
    std::ranges::set_difference(top.symbols, leading.symbols, std::back_inserter(factor.symbols));
    quotient += fromTerms({factor});
    remainder = remainder - fromTerms({factor}) * divisor;
  }
  return quotient;
}

Extent Extent::substitute(llvm::function_ref<Extent(SymbolId)> replacement) const {
  if (std::optional<SymbolId> id = asSymbol())
    return replacement(*id);
  Extent sum = constant;
  for (const Term &term : terms)
    sum += term.coefficient * product(llvm::map_to_vector(term.symbols, replacement));
  return sum;
}

Extent product(llvm::ArrayRef<Extent> extents) {
  return llvm::accumulate(extents, Extent(1), std::multiplies<>());
}

} // namespace gk
