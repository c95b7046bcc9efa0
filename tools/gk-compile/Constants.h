// Puts a model's constants into its object file. LLVM would copy them three times, so it only
// reserves their room.

#ifndef GK_TOOLS_GKCOMPILE_CONSTANTS_H
#define GK_TOOLS_GKCOMPILE_CONSTANTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class GlobalVariable;
class Module;
class raw_ostream;
} // namespace llvm

namespace gk::tool {

using Constants = llvm::ArrayRef<llvm::ArrayRef<char>>;

/// Where compiled code finds the constants.
struct ConstantTable {
  llvm::GlobalVariable *addresses;
  /// If they may be missing: a message that says why, or null once they are there.
  llvm::GlobalVariable *lack = nullptr;
};

/// Adds zeros for each constant.
ConstantTable reserveConstants(llvm::Module &module, Constants constants);

/// Writes the object that such a module became, with the constants in place of the zeros.
void writeWithConstants(llvm::MemoryBufferRef object, Constants constants,
                        llvm::raw_ostream &stream);

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_CONSTANTS_H
