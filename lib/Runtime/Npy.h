// NumPy's .npy files. bf16 travels as NumPy saves it, as two untyped bytes ('<V2').

#ifndef GK_LIB_RUNTIME_NPY_H
#define GK_LIB_RUNTIME_NPY_H

#include "Runtime/OutputFile.h"
#include "gk/Runtime/Array.h"

#include <iosfwd>

namespace gk {

/// Reads format versions 1 to 3, in either byte order and either axis order. Throws a
/// `RuntimeError`, which for a path begins with it.
Array readNpy(std::istream &stream);
Array readNpy(const std::filesystem::path &path);

void writeNpy(const Array &array, OutputFile &file);

} // namespace gk

#endif // GK_LIB_RUNTIME_NPY_H
