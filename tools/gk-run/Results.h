// What the command line asks to be done with the results.

#ifndef GK_TOOLS_GKRUN_RESULTS_H
#define GK_TOOLS_GKRUN_RESULTS_H

#include "Check.h"
#include "Common/Outputs.h"

namespace gk::tool {

class ResultHandler {
public:
  /// Checks the names in --output and --expect, and reads the expected arrays.
  explicit ResultHandler(const Model &model);

  /// Compares the results with those expected. Then it writes them under temporary names, or with
  /// no --output prints their first values.
  void handle(llvm::ArrayRef<Array> inputs, Results results);
  /// Writes the file of --save, if that is given.
  void save(const CompiledModel &compiled);
  /// Gives the files their names.
  void commit() { files.commit(); }

private:
  struct Selection {
    size_t result;
    std::string name, path;
  };
  std::vector<Selection> select(const llvm::cl::list<std::string> &flag) const;
  void compare(llvm::ArrayRef<Array> inputs, Results results) const;

  const Model &model;
  std::vector<Selection> outputs, expectations;
  std::vector<Array> expected;
  Outputs files;
};

} // namespace gk::tool

#endif // GK_TOOLS_GKRUN_RESULTS_H
