// Which points the lanes of a vector stand for, and how to move them to and from memory.

#ifndef GK_LIB_CODEGEN_EMIT_LANES_H
#define GK_LIB_CODEGEN_EMIT_LANES_H

#include "Code.h"

#include "Schedule/VectorLoop.h"

namespace gk {

/// Lanes run along one axis, and may take in whole short axes within it. So 15 of 16 lanes can be
/// five rows of three. The lanes in use always come first.
struct Lanes {
  /// Innermost first. With none, there is one lane.
  LaneSpans spans;
  /// How many positions of the last span are in use.
  Int steps = 1;
  /// How many of those positions, the first ones, the loop has already been at.
  Int repeats = 0;

  AxisSet getAxes() const { return getSpannedAxes(spans); }
  int64_t countPoints() const { return countSpannedPoints(spans); }
  /// The length of the vector.
  int64_t count() const { return roundUpToPowerOfTwo(countPoints()); }
  Int countUsed() const;
  /// Whether they end a row whose length is known only at run time.
  bool isOpenTail() const { return !steps.isStatic() || !repeats.is(0); }
  /// Null if all lanes are in use.
  mlir::Value getMask(Code &code) const;
  /// The same without the lanes that repeat.
  mlir::Value getMaskOfNew(Code &code) const;

  /// How far each point lies from the first, as a vector of integers.
  mlir::Value emitOffsets(Code &code, const Index &index, unsigned width) const;
};

/// Whether the machine can mask loads and stores of this element.
bool hasMaskedMoves(const Machine &machine, mlir::Type element);

/// The first `used` of `lanes` consecutive elements. The other lanes load 0, and store nothing.
mlir::Value loadRun(Code &code, mlir::Value pointer, mlir::Type element, int64_t lanes,
                    const Int &used);
void storeRun(Code &code, mlir::Value vector, mlir::Value pointer, mlir::Type element,
              const Int &used);

/// `pointer` is the address of the first lane's element, and values have the memory type.
mlir::Value loadLanes(Code &code, mlir::Value pointer, mlir::Type element, const Index &index,
                      const Lanes &lanes);
void storeLanes(Code &code, mlir::Value vector, mlir::Value pointer, mlir::Type element,
                const Index &index, const Lanes &lanes);

/// Loads only the lanes of `mask`, and takes the others from `otherwise`.
mlir::Value loadLanesWhere(Code &code, mlir::Value pointer, const Index &index, const Lanes &lanes,
                           mlir::Value mask, mlir::Value otherwise);
mlir::Value gatherWhere(Code &code, mlir::Value pointer, mlir::Value offsets, mlir::Value mask,
                        mlir::Value otherwise);

} // namespace gk

#endif // GK_LIB_CODEGEN_EMIT_LANES_H
