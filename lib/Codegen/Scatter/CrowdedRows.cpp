// One thread finds the crowded rows: first roughly, with a byte for each, and then, if there may be
// any, exactly. Threads then share out the rows.

#include "CrowdedRows.h"

using namespace mlir;
using namespace gk;

namespace {

constexpr int64_t noEntry = -1;

/// A buffer of integers.
struct Integers {
  Integers(BufferId buffer, const KernelPlan &plan)
      : buffer(buffer), type(cast<IntegerType>(plan.buffers[buffer].element)) {}

  Int load(Code &code, const Int &place) const {
    Value entry = code.load(type, code.advance(code.getBuffer(buffer), type, place));
    return {code, type == code.i64 ? entry : code.emit<LLVM::SExtOp>(code.i64, entry)};
  }
  void store(Code &code, const Int &place, const Int &number) const {
    Value entry = code.get(number);
    if (type != code.i64)
      entry = code.emit<LLVM::TruncOp>(type, entry);
    code.store(entry, code.advance(code.getBuffer(buffer), type, place));
  }
  /// Writes whole blocks of `fillStep` entries.
  void fill(Code &code, const Int &count, int64_t number) const {
    code.loop(count, Census::fillStep, [&](const Int &place) {
      code.store(getTable(code, type.getWidth(), Census::fillStep, [&](int64_t) { return number; }),
                 code.advance(code.getBuffer(buffer), type, place));
    });
  }

  BufferId buffer;
  IntegerType type;
};

template <typename Op>
Int applyToBits(Code &code, const Int &a, const Int &b) {
  Value lhs = code.get(a), rhs = code.get(b);
  return {code, code.emit<Op>(lhs, rhs)};
}

/// The places of a hash table of rows: more than `least` and up to twice that, or 2.
class Places {
public:
  Places(Code &code, const Int &least)
      : code(code),
        shift(code,
              code.emit<LLVM::CountLeadingZerosOp>(code.i64, code.get(larger(least, 1)), false)),
        count(applyToBits<LLVM::ShlOp>(code, 1, 64 - shift)) {}

  Int getCount() const { return count; }
  /// Close rows get close places, for the cache's sake.
  Int getFirst(const Int &row) const {
    return wrap(row + hash(applyToBits<LLVM::LShrOp>(code, row, 64 - shift)));
  }
  /// Each row takes its own odd steps, which reach every place.
  Int getNext(const Int &row, const Int &place) const {
    return wrap(place + applyToBits<LLVM::OrOp>(code, hash(row), 1));
  }

private:
  Int wrap(const Int &place) const { return applyToBits<LLVM::AndOp>(code, place, count - 1); }
  Int hash(const Int &key) const {
    constexpr auto goldenRatio = static_cast<int64_t>(0x9e3779b97f4a7c15);
    return applyToBits<LLVM::LShrOp>(code, key * goldenRatio, shift);
  }

  Code &code;
  Int shift, count;
};

/// The census, with access to its buffers.
struct Tables {
  Tables(const Census &census, const KernelPlan &plan)
      : fewUpdates(census.fewUpdates), counts(census.counts, plan), keys(census.keys, plan),
        states(census.states, plan), places(census.places, plan), slotCount(census.slotCount, plan),
        rows(census.rows, plan) {}

  int64_t fewUpdates;
  Integers counts, keys, states, places, slotCount, rows;
};

Value isEntry(Code &code, const Int &entry) { return code.compare(Code::Predicate::sge, entry, 0); }

Int numberUpdate(const Nest &nest, Point &update) {
  return update.evaluate(nest.getRowMajorIndex(nest.getReducedAxes()));
}

class FindCrowdedRows : public ScatterEmitter {
public:
  FindCrowdedRows(const ScatterStep &step, const KernelPlan &plan)
      : ScatterEmitter(step, plan), census(step.census, plan) {}

  Tiling divide(Code &) const override { return Tiling({Interval(0, 1)}); }

  void emitUnits(Code &code, const Int &, const Int &) const override {
    Places rough(code,
                 smaller(code.evaluate(step.census.leastCounts), code.evaluate(scatter.rowCount)));
    Int suspects = countRoughly(code, rough);
    census.slotCount.store(code, 0, 0);
    code.unlessZero(suspects,
                    [&] { census.slotCount.store(code, 0, assignSlots(code, rough, suspects)); });
  }

private:
  /// Adds up what `visit` gives for each update that is in range. It is told the sum so far.
  Int sum(Code &code, function_ref<Int(Point &, const Int &row, const Int &before)> visit) const {
    HeldNodes none;
    Box whole = getWholeBox(code, nest);
    code.carried = {code.get(0)};
    Point(code, nest, plan, whole, none).forEach(nest.getReducedAxes(), [&](Point &update) {
      Int row = update.getInteger(scatter.row);
      code.when(code.compare(Code::Predicate::ult, row, code.evaluate(scatter.rowCount)), [&] {
        Int before(code, code.carried.pop_back_val());
        Int after = before + visit(update, row, before);
        code.carried.push_back(code.get(after));
      });
    });
    return {code, code.carried.pop_back_val()};
  }

  /// Gives the number of updates that find their place full.
  Int countRoughly(Code &code, const Places &rough) const {
    census.counts.fill(code, rough.getCount(), 0);
    return sum(code, [&](Point &, const Int &row, const Int &) {
      Int place = rough.getFirst(row);
      // LLVM would make a branch of a minimum, and crowded rows come at random.
      Int count = census.counts.load(code, place);
      Value isPast = code.compare(Code::Predicate::sgt, count, census.fewUpdates);
      count = count - Int(code, code.emit<LLVM::ZExtOp>(code.i64, isPast));
      census.counts.store(code, place, count + 1);
      return count / census.fewUpdates;
    });
  }

  /// The place that holds the row, or is free for it.
  Int findPlace(Code &code, const Places &table, const Int &row) const {
    code.carried.assign(2, code.get(table.getFirst(row)));
    code.repeat([&] {
      Int place(code, code.carried.back()), key = census.keys.load(code, place + 1);
      code.carried = {code.get(place), code.get(table.getNext(row, place))};
      Value isOther = code.compare(Code::Predicate::ne, key, row);
      return code.emit<LLVM::AndOp>(isEntry(code, key), isOther);
    });
    return Int(code, std::exchange(code.carried, {}).front()) + 1;
  }

  /// Gives the number of slots.
  Int assignSlots(Code &code, const Places &rough, const Int &suspects) const {
    Int updates = code.evaluate(nest.countPoints(nest.getReducedAxes()));
    Int mostRows = smaller(suspects * (census.fewUpdates + 1), updates);
    Places table(code, mostRows + mostRows / 4);
    census.keys.fill(code, table.getCount() + 1, noEntry);
    census.states.store(code, 0, noEntry);
    return sum(code, [&](Point &update, const Int &row, const Int &slot) {
      Int number = numberUpdate(nest, update);
      census.places.store(code, number, 0);
      Int count = census.counts.load(code, rough.getFirst(row));
      auto countExactly = [&] {
        Int place = findPlace(code, table, row);
        Value isKnown = isEntry(code, census.keys.load(code, place));
        Int state = code.select(isKnown, census.states.load(code, place), noEntry);
        Value isCrowded = code.compare(Code::Predicate::eq, state, -census.fewUpdates - 1);
        state = code.select(isEntry(code, state), state, code.select(isCrowded, slot, state - 1));
        census.keys.store(code, place, row);
        census.states.store(code, place, state);
        census.places.store(code, number, place);
        census.rows.store(code, slot, row);
        return code.get(code.select(isCrowded, 1, 0));
      };
      return Int(code, code.choose(code.compare(Code::Predicate::sgt, count, census.fewUpdates),
                                   countExactly, [&] { return code.get(0); }));
    });
  }

  Tables census;
};

class CrowdedRowsWide : public WideScatter {
public:
  CrowdedRowsWide(const ScatterStep &step, const KernelPlan &plan)
      : WideScatter(step, plan), census(step.census, plan) {}

private:
  void apply(Code &code, Point &update, const Int &row) const override {
    auto findSlot = [&] {
      Int place = census.places.load(code, numberUpdate(nest, update));
      return code.get(census.states.load(code, place));
    };
    Value hasSlots = code.compare(Code::Predicate::ne, census.slotCount.load(code, 0), 0);
    Int slot(code, code.choose(hasSlots, findSlot, [&] { return code.get(noEntry); }));
    code.when(
        isEntry(code, slot), [&] { applyToSlot(code, update, slot); },
        [&] { WideScatter::apply(code, update, row); });
  }

  void emitUnit(Code &code, const Box &unit) const override {
    auto forEachSlot = [&](function_ref<void(const Int &, const Int &)> body) {
      code.loop(census.slotCount.load(code, 0), 1, [&](const Int &slot) {
        Int row = census.rows.load(code, slot);
        code.when(code.compare(Code::Predicate::ult, row - unit[0].begin, unit[0].count),
                  [&] { body(row, slot); });
      });
    };
    forEachSlot([&](const Int &row, const Int &slot) { widen(code, row, slot, 1); });
    WideScatter::emitUnit(code, unit);
    forEachSlot([&](const Int &row, const Int &slot) { narrow(code, row, slot, 1); });
  }

  Tables census;
};

} // namespace

std::unique_ptr<StepEmitter> gk::createCrowdedRowsEmitter(const ScatterStep &step,
                                                          const KernelPlan &plan) {
  if (step.job == ScatterStep::Job::FindCrowdedRows)
    return std::make_unique<FindCrowdedRows>(step, plan);
  return std::make_unique<CrowdedRowsWide>(step, plan);
}
