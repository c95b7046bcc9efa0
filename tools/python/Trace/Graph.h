// A function that Python builds, an op at a time.

#ifndef GK_TOOLS_PYTHON_TRACE_GRAPH_H
#define GK_TOOLS_PYTHON_TRACE_GRAPH_H

#include "capi/Source.h"
#include "gk/Dialect/Builder.h"

namespace gk::python {

/// A line of the user's program, or else the name of an op in another framework.
struct Place {
  llvm::StringRef name;
  unsigned line = 0, column = 0;
};

/// `elide` leaves large constants out.
mlir::OpPrintingFlags getPrintingFlags(bool elide);

/// Types and attributes come as MLIR's text. A mistake throws, and leaves the graph as it was.
class Graph {
public:
  /// A value's position among those that the graph has handed out.
  using Id = size_t;

  Graph(llvm::StringRef name, const Place &place);

  Id addInput(llvm::StringRef type, llvm::StringRef name, const Place &place);
  /// It copies the bytes.
  Id addConstant(llvm::StringRef type, llvm::ArrayRef<char> bytes, const Place &place);
  /// See `Request`.
  std::vector<Id> addOp(llvm::StringRef name, llvm::ArrayRef<std::vector<Id>> operands,
                        llvm::StringRef attributes, llvm::ArrayRef<const char *> elements,
                        const Place &place);
  void addOutput(Id value, llvm::StringRef attributes);

  mlir::Value getValue(Id id) const { return values.at(id); }

  std::string print(bool elide);
  capi::Source read(const char *const *options);

private:
  /// Keeps the ops that `build` creates, if they are valid, and gives ids to its results.
  std::vector<Id> add(llvm::StringRef origin, const Place &place,
                      llvm::function_ref<llvm::SmallVector<mlir::Value>(Builder &)> build);
  /// A verified copy, without the ops that no result needs.
  mlir::OwningOpRef<mlir::ModuleOp> finish();

  std::shared_ptr<capi::Context> context;
  mlir::OwningOpRef<mlir::ModuleOp> module;
  mlir::func::FuncOp function;
  std::vector<mlir::Value> values;
};

} // namespace gk::python

#endif // GK_TOOLS_PYTHON_TRACE_GRAPH_H
