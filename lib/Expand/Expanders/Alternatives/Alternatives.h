// The expanders that lead in every direction, for targets that lack an op or limit it.

#ifndef GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_ALTERNATIVES_H
#define GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_ALTERNATIVES_H

#include "gk/Expand/Registry.h"

namespace gk {

/// What an expander asks of every tensor of its op. It declines any other op, and complex numbers.
enum class Demands : uint8_t { Nothing, Floats, StaticSizes };

/// The caveat of a last resort whose error is small only against 1.
constexpr const char *cancels = "loses the digits of a result near 0";

/// Adds expanders with `Precedence::Alternative`.
class Alternatives {
public:
  explicit Alternatives(ExpanderRegistry &registry) : registry(registry) {}

  template <typename Op>
  void add(llvm::StringRef name, Expansion (*function)(Op, Emitter &),
           Demands demands = Demands::Nothing) {
    auto untyped = [=](mlir::Operation *op, Emitter &emit) {
      return function(llvm::cast<Op>(op), emit);
    };
    addFor<Op>(name, untyped, demands);
  }

  template <typename... Ops>
  void addFor(llvm::StringRef name, const Expander::Function &function,
              Demands demands = Demands::Nothing) {
    for (llvm::StringRef opName : {llvm::StringRef(Ops::getOperationName())...})
      add(opName, name, function, demands);
  }

  void add(llvm::StringRef opName, llvm::StringRef name, const Expander::Function &function,
           Demands demands);

  llvm::SmallVector<llvm::StringRef> getOpNames() const { return registry.getOpNames(); }

private:
  ExpanderRegistry &registry;
};

/// Call it last, as it gives every op that has an expander those that change its type.
void addAlternatives(ExpanderRegistry &registry);

// One op as others.
void addActivationAlternatives(Alternatives &forms);
void addFunctionAlternatives(Alternatives &forms);
void addIndexingAlternatives(Alternatives &forms);
void addLogicAlternatives(Alternatives &forms);
void addNormAlternatives(Alternatives &forms);
void addProductAlternatives(Alternatives &forms);
void addReductionAlternatives(Alternatives &forms);

// The same op, within the target's limits.
void addAxisAlternatives(Alternatives &forms);
void addWindowAlternatives(Alternatives &forms);
void addTypeAlternatives(Alternatives &forms);

} // namespace gk

#endif // GK_LIB_EXPAND_EXPANDERS_ALTERNATIVES_ALTERNATIVES_H
