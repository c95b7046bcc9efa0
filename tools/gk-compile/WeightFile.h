// Keeps a model's constants in a file of their own, which the compiled code maps into memory.

#ifndef GK_TOOLS_GKCOMPILE_WEIGHTFILE_H
#define GK_TOOLS_GKCOMPILE_WEIGHTFILE_H

#include "Constants.h"
#include "Nest/Machine.h"
#include "Runtime/OutputFile.h"

namespace gk::tool {

/// Whether the constants would put a library's code out of 32-bit reach of its other data.
bool needsWeightFile(Constants constants);

/// Whether a file that begins so is one that `WeightFile` wrote.
bool isWeightFile(llvm::StringRef opening);

/// A heading, and then each constant at a multiple of 64 bytes. The heading has a hash of the
/// rest, so that code refuses the weights of another compilation.
class WeightFile {
public:
  explicit WeightFile(Constants constants);

  void write(OutputFile &file) const;

  /// Adds the exported function NAME_load_weights. If `beside` is not empty, the code also loads
  /// the file of that name in its own folder, when it is itself loaded.
  ConstantTable addLoader(llvm::Module &module, llvm::StringRef name, llvm::StringRef beside,
                          const Machine &machine) const;

private:
  Constants constants;
  std::string heading;
  std::vector<uint64_t> offsets;
  uint64_t length;
};

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_WEIGHTFILE_H
