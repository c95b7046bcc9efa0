// Each result first gets a slot of its own, and then tries the slots of those just before it, which
// it is the likeliest to overwrite too soon.

#include "PlaceEdits.h"

#include "Codegen/Memory/PlanBuffers.h"
#include "Dialect/ErrorTrap.h"
#include "gk/Dialect/Attributes.h"
#include "gk/Dialect/Ops.h"

#include <random>

using namespace mlir;
using namespace gk;

static BuffersAttr getBuffers(OpResult result) {
  return result.getOwner()->getAttrOfType<BuffersAttr>(BuffersAttr::key);
}

static Place getPlace(OpResult result) {
  return getBuffers(result).getResults()[result.getResultNumber()];
}

static void setPlace(OpResult result, Place place) {
  BuffersAttr old = getBuffers(result);
  SmallVector<Place> places(old.getResults());
  places[result.getResultNumber()] = place;
  result.getOwner()->setAttr(BuffersAttr::key,
                             BuffersAttr::get(old.getContext(), places, old.getTemporaries()));
}

void test::editPlaces(func::FuncOp function, const Machine &machine, uint64_t seed) {
  constexpr size_t maxMoved = 32, reach = 3;
  constexpr unsigned firstUnusedSlot = 1'000'000;
  SmallVector<OpResult> movable;
  function.walk([&](KernelOp kernel) {
    for (OpResult result : kernel->getResults())
      if (getPlace(result).kind == Place::Kind::Slot && movable.size() < maxMoved) {
        setPlace(result, {Place::Kind::Slot, firstUnusedSlot + unsigned(movable.size())});
        movable.push_back(result);
      }
  });

  std::mt19937_64 random(seed);
  ErrorTrap refusals(function.getContext());
  for (size_t index = 1; index < movable.size(); ++index) {
    Place own = getPlace(movable[index]);
    setPlace(movable[index], getPlace(movable[index - 1 - random() % std::min(index, reach)]));
    if (failed(planBuffers(function, machine)))
      setPlace(movable[index], own);
  }
}
