// Turns a verifier's diagnostic into text.

#ifndef GK_LIB_DIALECT_ERRORTRAP_H
#define GK_LIB_DIALECT_ERRORTRAP_H

#include "mlir/IR/Diagnostics.h"

#include <thread>

namespace gk {

/// While it lives, keeps this thread's errors from the user, and remembers the first.
class ErrorTrap {
public:
  explicit ErrorTrap(mlir::MLIRContext *context)
      : handler(context, [this](mlir::Diagnostic &diagnostic) {
          // Handlers belong to the context, which other functions' threads share.
          if (std::this_thread::get_id() != thread ||
              diagnostic.getSeverity() != mlir::DiagnosticSeverity::Error)
            return mlir::failure();
          if (message.empty())
            remember(diagnostic);
          return mlir::success();
        }) {}

  const std::string &getMessage() const { return message; }
  /// Whether the error is about that type.
  bool names(mlir::Type type) const { return llvm::is_contained(types, type); }

private:
  void remember(mlir::Diagnostic &diagnostic) {
    message = diagnostic.str();
    for (const mlir::DiagnosticArgument &argument : diagnostic.getArguments())
      if (argument.getKind() == mlir::DiagnosticArgument::DiagnosticArgumentKind::Type)
        types.push_back(argument.getAsType());
  }

  std::thread::id thread = std::this_thread::get_id();
  std::string message;
  llvm::SmallVector<mlir::Type, 2> types;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace gk

#endif // GK_LIB_DIALECT_ERRORTRAP_H
