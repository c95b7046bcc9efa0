// Keeps generated code clear of a fault in LLVM 22's back end for AVX-512.

#ifndef GK_LIB_ENGINE_SPARELANES_H
#define GK_LIB_ENGINE_SPARELANES_H

namespace llvm {
class Function;
} // namespace llvm

namespace gk {

/// Makes each lane of a shuffle poison if nothing reads it.
///
/// LLVM may learn only after it has chosen `vpermpd` that just the first two lanes are read. It
/// then narrows that to `vpermilpd`, but keeps the indices, of which that instruction reads another
/// bit. A shuffle that says so from the start never becomes a `vpermpd`.
void markSpareLanes(llvm::Function &function);

} // namespace gk

#endif // GK_LIB_ENGINE_SPARELANES_H
