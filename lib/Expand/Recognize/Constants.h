// The tensors that hold one number, however it is spelt, and those that repeat their data.

#ifndef GK_LIB_EXPAND_RECOGNIZE_CONSTANTS_H
#define GK_LIB_EXPAND_RECOGNIZE_CONSTANTS_H

#include "SizeTable.h"

namespace gk::recognition {

/// A number that has been rounded on its way into the graph.
struct Number {
  double value = 1;
  /// How far it may be from the number that was meant, relative to that.
  double error = 0;

  Number operator*(Number other) const { return {value * other.value, error + other.error}; }
  Number toPower(double power) const { return {std::pow(value, power), error * std::abs(power)}; }
  /// Whether it may move from one factor of a product to another.
  bool isScale() const { return std::isfinite(value) && value != 0; }
  bool isCloseTo(Number other) const;
};

/// `value` as the nearest number of a float type.
double roundTo(mlir::Type element, double value);
bool holds(Comparison predicate, double lhs, double rhs);

/// The elements of a `gk.constant` of real numbers.
class StoredData {
public:
  explicit StoredData(mlir::Value value);

  explicit operator bool() const { return dense || !bytes.empty(); }
  int64_t getCount() const { return type.getNumElements(); }
  double operator[](int64_t offset) const;
  /// Whether each group of `count` runs of `run` elements is one run, repeated.
  bool repeats(int64_t run, int64_t count) const;

private:
  mlir::ShapedType type;
  mlir::DenseElementsAttr dense;
  llvm::ArrayRef<char> bytes;
};

class Constants {
public:
  Constants(Unfolder &unfolder, SizeTable &sizes) : unfolder(unfolder), sizes(sizes) {}

  /// The number that every element is. Ask in program order, which keeps the recursion shallow.
  std::optional<Number> findNumber(mlir::Value tensor);
  /// `StoredData::repeats`, remembered.
  bool repeats(mlir::Value tensor, int64_t run, int64_t count);

private:
  std::optional<Number> evaluate(mlir::Value tensor);
  std::optional<Number> findElement(mlir::Value vector, int64_t place);

  Unfolder &unfolder;
  SizeTable &sizes;
  llvm::DenseMap<mlir::Value, std::optional<Number>> numbers;
  llvm::DenseMap<std::tuple<mlir::Value, int64_t, int64_t>, bool> repeating;
};

} // namespace gk::recognition

#endif // GK_LIB_EXPAND_RECOGNIZE_CONSTANTS_H
