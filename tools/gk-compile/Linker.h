// Makes a shared library of an object file, with the system's C compiler.

#ifndef GK_TOOLS_GKCOMPILE_LINKER_H
#define GK_TOOLS_GKCOMPILE_LINKER_H

#include "Runtime/OutputFile.h"

#include <string>

namespace gk::tool {

class Linker {
public:
  /// Fails if there is no such program.
  explicit Linker(std::string name);

  /// A signal that ends this program ends the linker too, and leaves none of its files.
  void link(const std::string &object, OutputFile &library) const;

private:
  std::string name, program;
};

} // namespace gk::tool

#endif // GK_TOOLS_GKCOMPILE_LINKER_H
