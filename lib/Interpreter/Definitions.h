// The table that gives each op its meaning, and the values that a definition reads.

#ifndef GK_LIB_INTERPRETER_DEFINITIONS_H
#define GK_LIB_INTERPRETER_DEFINITIONS_H

#include "Dense.h"

#include <functional>

namespace gk::interpreter {

/// The values that are live within a block. A size is an integer of rank 0.
class Frame {
public:
  /// `outer` is the frame of the enclosing block.
  explicit Frame(const Frame *outer = nullptr) : outer(outer) {}

  /// A null value, such as an absent operand, gives a null `Dense`.
  Dense operator[](mlir::Value value) const;
  llvm::SmallVector<Dense> all(mlir::ValueRange range) const;
  /// The same, for tensors that must have one shape.
  llvm::SmallVector<Dense> sameShaped(mlir::ValueRange operands) const;
  int64_t size(mlir::Value value) const { return toInts((*this)[value]).front(); }
  /// `mixed`, with each dynamic entry replaced by the next of `sizes`.
  Ints fillIn(IntsRef mixed, mlir::ValueRange sizes) const;

  void set(mlir::Value value, Dense dense) { values[value] = std::move(dense); }
  void release(mlir::Value value) { values.erase(value); }

private:
  const Frame *outer;
  llvm::DenseMap<mlir::Value, Dense> values;
};

/// An op's results before they are rounded to their declared types.
using Results = llvm::SmallVector<Dense, 1>;

class Definitions {
public:
  using Function = std::function<Results(mlir::Operation *, const Frame &)>;

  /// Adds `function(SomeOp, const Frame &)`, which returns a `Dense` or `Results`.
  template <typename Definition>
  void add(Definition function) {
    using Op = typename llvm::function_traits<Definition>::template arg_t<0>;
    add<Op>([function](mlir::Operation *op, const Frame &in) {
      return Results{function(llvm::cast<Op>(op), in)};
    });
  }

  template <typename Op>
  void add(Function function) {
    table[mlir::TypeID::get<Op>()] = std::move(function);
  }

  /// Adds an op that applies `formula` to corresponding real elements of all its operands.
  template <typename Op, typename... Reals>
  void addFormula(double (*formula)(Reals...)) {
    add<Op>(fromFormula(formula, std::index_sequence_for<Reals...>()));
  }

  const Function *find(mlir::Operation *op) const;

private:
  template <typename Formula, size_t... Operand>
  static Function fromFormula(Formula formula, std::index_sequence<Operand...>) {
    return [formula](mlir::Operation *op, const Frame &in) {
      return Results{map(formula, in[op->getOperand(Operand)]...)};
    };
  }

  llvm::DenseMap<mlir::TypeID, Function> table;
};

// The primitives.
void defineElementwise(Definitions &ops);
void defineSizes(Definitions &ops);
void defineStructural(Definitions &ops);

// The composites.
void defineActivations(Definitions &ops);
void defineArithmetic(Definitions &ops);
void defineCodes(Definitions &ops);
void defineGradients(Definitions &ops);
void defineLayers(Definitions &ops);
void defineLayouts(Definitions &ops);
void defineLookups(Definitions &ops);
void defineLosses(Definitions &ops);
void defineNorms(Definitions &ops);
void defineOptimizers(Definitions &ops);
void definePatches(Definitions &ops);
void definePools(Definitions &ops);
void defineQuantization(Definitions &ops);
void defineRandom(Definitions &ops);
void defineRecurrences(Definitions &ops);
void defineReductions(Definitions &ops);
void defineResampling(Definitions &ops);
void defineSelections(Definitions &ops);
void defineSequences(Definitions &ops);
void defineShapes(Definitions &ops);
void defineSignals(Definitions &ops);
void defineStatistics(Definitions &ops);
void defineTraining(Definitions &ops);

} // namespace gk::interpreter

#endif // GK_LIB_INTERPRETER_DEFINITIONS_H
