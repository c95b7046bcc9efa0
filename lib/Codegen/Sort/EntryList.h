// A list of entries in memory, and its merge sort.

#ifndef GK_LIB_CODEGEN_SORT_ENTRYLIST_H
#define GK_LIB_CODEGEN_SORT_ENTRYLIST_H

#include "Codegen/Emit/Code.h"
#include "Network.h"

namespace gk {

/// A number that loops and branches may change. LLVM keeps it in a register.
class Variable {
public:
  Variable(Code &code, const Int &first) : code(code), place(code.allocate(code.i64, 1)) {
    set(first);
  }
  Int get() const { return {code, code.load(code.i64, place)}; }
  void set(const Int &number) { code.store(code.get(number), place); }

private:
  Code &code;
  mlir::Value place;
};

class EntryList {
public:
  /// An empty list. Each of `words` points to twice `room` of them.
  EntryList(Code &code, llvm::ArrayRef<mlir::Value> words, const Int &room, int64_t block)
      : code(code), words(words), room(room), block(block), start(code, 0), size(code, 0) {}

  Int count() const { return size.get(); }
  /// The address of each word of an entry.
  Entries locate(const Int &number) const { return locateInMemory(start.get() + number); }

  void appendFirst(const Entries &entries, const Int &count);
  /// Fast if `mask` is mostly all false, when the entries are not even computed.
  void appendWhere(mlir::Value mask, llvm::function_ref<Entries()> getEntries);
  /// Leaves only the `wanted` lowest entries, in rising order. It has at least so many, and at most
  /// `most`.
  void sort(const Int &wanted, int64_t most);

private:
  Entries locateInMemory(const Int &place) const;
  /// A scalar, or with `lanes` a vector.
  Entries load(const Int &place, std::optional<int64_t> lanes = {}) const;
  void store(const Entries &entries, const Int &place) const;
  void merge(const Int &first, const Int &firstCount, const Int &second, const Int &secondCount,
             const Int &target, const Int &wanted);

  Code &code;
  Entries words;
  Int room;
  int64_t block;
  /// The list starts at 0 or at `room`.
  Variable start, size;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SORT_ENTRYLIST_H
