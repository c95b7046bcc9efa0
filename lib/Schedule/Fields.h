// Settles the fields of a schedule: each is what the attribute says, or else what was chosen.

#ifndef GK_LIB_SCHEDULE_FIELDS_H
#define GK_LIB_SCHEDULE_FIELDS_H

#include "Scheduler.h"

namespace gk {

/// A given value that is not accepted is refused, and the chosen one stands in for it. So a caller
/// can go on without testing for failure.
class Fields {
public:
  using Number = std::optional<int64_t>;

  Fields(Scheduler &scheduler, mlir::Attribute schedule)
      : scheduler(scheduler), schedule(schedule) {}

  /// `why` explains a range that depends on the nest or on another field.
  int64_t number(llvm::StringRef name, Number given, int64_t chosen, SizeRange accepted,
                 const llvm::Twine &why = "");
  int64_t powerOfTwo(llvm::StringRef name, Number given, int64_t chosen, SizeRange accepted,
                     const llvm::Twine &why = "");
  llvm::StringRef keyword(llvm::StringRef name, mlir::StringAttr given, llvm::StringRef chosen,
                          llvm::ArrayRef<llvm::StringRef> accepted, const llvm::Twine &why = "");

  /// Puts the nest's axes in their `order`, which it returns. `suits` may accept fewer orders than
  /// all, and `rule` says which. An empty `chosen` is the order that they have.
  llvm::SmallVector<int64_t> order(Nest &nest, llvm::ArrayRef<int64_t> given,
                                   llvm::ArrayRef<int64_t> chosen = {},
                                   llvm::function_ref<bool(llvm::ArrayRef<int64_t>)> suits = {},
                                   const llvm::Twine &rule = "");
  /// Sets the step's widths to its `lanes`, which it returns.
  int64_t lanes(KernelStep &step, Number given, int64_t chosen);
  /// The loop that spans `vector_axes` axes. The first of `loops` spans one, and each next one
  /// more.
  VectorLoop vectorAxes(Number given, int64_t chosen, llvm::ArrayRef<VectorLoop> loops);
  /// A size from which something is done: 0 for `always`, and infinity for `never`.
  int64_t threshold(llvm::StringRef name, Number given, int64_t chosen) {
    return number(name, given, chosen, {});
  }
  int64_t unit(Number given, int64_t chosen) { return number("unit", given, chosen, {1, 1 << 30}); }

  /// Says "#gk.KIND has NAME = VALUE, but needs NEEDS".
  void refuse(llvm::StringRef name, const llvm::Twine &value, const llvm::Twine &needs);

private:
  Scheduler &scheduler;
  mlir::Attribute schedule;
};

/// A field of a completed schedule. One that has no effect on the nest is left out, unless given.
template <typename T>
std::optional<T> keepIf(bool matters, const std::optional<T> &given,
                        std::type_identity_t<T> value) {
  return matters || given ? std::optional(value) : std::nullopt;
}

/// A schedule with every field left out.
template <typename Attr>
Attr getBlank(mlir::MLIRContext *context) {
  auto call = [&]<typename... Field>(Attr (*get)(mlir::MLIRContext *, Field...)) {
    return get(context, Field()...);
  };
  return call(&Attr::get);
}

/// As in "a, b or c".
std::string listChoices(llvm::ArrayRef<llvm::StringRef> choices);
/// As in "[?, 768 reduced]".
std::string describeAxes(const Nest &nest);

} // namespace gk

#endif // GK_LIB_SCHEDULE_FIELDS_H
