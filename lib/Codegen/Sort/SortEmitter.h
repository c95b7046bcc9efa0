// Emits `#gk.sort`.

#ifndef GK_LIB_CODEGEN_SORT_SORTEMITTER_H
#define GK_LIB_CODEGEN_SORT_SORTEMITTER_H

#include "Codegen/Emit/StepEmitter.h"
#include "EntryList.h"
#include "Schedule/Sort.h"

namespace gk {

class SortEmitter : public StepEmitter {
public:
  SortEmitter(const SortStep &step, const KernelPlan &plan);

  Tiling divide(Code &code) const override;
  void emitUnits(Code &code, const Int &begin, const Int &end) const override;

private:
  /// The unit is a range of parts.
  void emitUnit(Code &code, const Box &unit) const override;
  void sortRow(Code &code, const Box &row, EntryList &list) const;
  void selectFromRow(Code &code, const Box &row, EntryList &list) const;
  void forEachVector(Code &code, Box row, const Interval &span, Point::Body body) const;
  mlir::Value getKeys(Code &code, Point &point) const;
  Entries getEntries(Code &code, Point &point, mlir::Value keys) const;

  const SortStep &step;
  const Store &store;
  AxisId axis;
  /// Counts the elements of a row.
  Index along;
  /// Whether a key is the upper half of a word, whose lower half is the index.
  bool sharesWord;
};

} // namespace gk

#endif // GK_LIB_CODEGEN_SORT_SORTEMITTER_H
