// One walk through the function, in the order in which it runs.

#include "BufferPlan.h"

#include "Nest/NestBuilder.h"
#include "gk/Dialect/Attributes.h"

using namespace mlir;
using namespace gk;

void BufferPlan::addLaunch(KernelOp kernel, ScheduledKernel scheduled) {
  size_t number = launches.size();
  Launch &launch = launches.emplace_back(Launch{
      kernel, std::move(scheduled.plan), std::move(scheduled.steps), scheduled.operandsToPack});
  for (const Buffer &buffer : launch.plan.buffers) {
    StorageId id = storage.size();
    if (buffer.value) {
      id = values.at(kernel.getOperand(cast<BlockArgument>(buffer.value).getArgNumber()));
      storage[id].lastReader = kernel;
    } else {
      storage.push_back({.bytes = buffer.size * getElementBytes(buffer.element), .writer = number});
    }
    if (buffer.kind == Buffer::Kind::Output)
      values[kernel.getResult(buffer.result)] = id;
    storage[id].lastLaunch = number;
    launch.storage.push_back(id);
  }
}

static LogicalResult readPlaces(const Launch &launch, BufferPlan &plan) {
  auto places = launch.op->getAttrOfType<BuffersAttr>(BuffersAttr::key);
  if (!places)
    return success();
  if (failed(BuffersAttr::verifyOn(launch.op, places)))
    return failure();
  SmallVector<StorageId> temporaries;
  for (auto [buffer, id] : llvm::zip_equal(launch.plan.buffers, launch.storage))
    if (buffer.kind == Buffer::Kind::Output)
      plan.storage[id].place = places.getResults()[buffer.result];
    else if (buffer.kind == Buffer::Kind::Temporary)
      temporaries.push_back(id);
  if (temporaries.size() != places.getTemporaries().size()) {
    InFlightDiagnostic error = launch.op->emitOpError("has a schedule that needs ")
                               << temporaries.size() << " temporaries, but '" << BuffersAttr::key
                               << "' places " << places.getTemporaries().size();
    error.attachNote() << "without that attribute, --gk-plan-buffers plans the kernel again";
    return error;
  }
  for (auto [id, place] : llvm::zip_equal(temporaries, places.getTemporaries()))
    plan.storage[id].place = place;
  return success();
}

static LogicalResult readKernel(KernelOp kernel, const Machine &machine, SizeAnalysis &sizes,
                                BufferPlan &plan) {
  FailureOr<ScheduledKernel> scheduled = applySchedule(kernel, machine, sizes);
  if (failed(scheduled))
    return failure();
  if (scheduled->schedule != kernel->getAttr(GkDialect::scheduleAttr))
    return kernel.emitOpError("has a schedule that leaves choices open: run --gk-schedule first");
  plan.addLaunch(kernel, std::move(*scheduled));
  return readPlaces(plan.launches.back(), plan);
}

FailureOr<BufferPlan> BufferPlan::read(func::FuncOp function, const Machine &machine,
                                       SizeAnalysis &sizes) {
  BufferPlan plan;
  auto add = [&](Value tensor, const Storage &storage) {
    plan.values[tensor] = plan.storage.size();
    plan.storage.push_back(storage);
  };
  for (BlockArgument argument : function.getArguments())
    add(argument,
        {.bytes = sizes.getElementCount(argument) * getElementBytes(getStorageType(argument)),
         .place = Place{Place::Kind::Argument, argument.getArgNumber()}});
  for (Operation &op : function.front()) {
    if (auto kernel = dyn_cast<KernelOp>(op);
        kernel && failed(readKernel(kernel, machine, sizes, plan)))
      return failure();
    if (auto constant = dyn_cast<ConstantOp>(op))
      add(constant, {.data = constant.getValue()});
    if (sharesOperandMemory(&op))
      plan.values.try_emplace(op.getResult(0), plan.values.lookup(op.getOperand(0)));
    if (auto check = dyn_cast<CheckIndexOp>(op)) {
      plan.checks.push_back({check, plan.launches.size()});
      Storage &indices = plan.storage[plan.values.at(check.getIndices())];
      indices.lastReader = check;
      indices.lastLaunch = std::max<size_t>(plan.launches.size(), 1) - 1;
    }
  }
  return plan;
}

Place gk::getPromisedPlace(OpOperand &returned) {
  auto function = cast<func::FuncOp>(returned.getOwner()->getParentOp());
  unsigned number = returned.getOperandNumber();
  if (auto target = function.getResultAttrOfType<IntegerAttr>(number, GkDialect::overwritesAttr))
    return {Place::Kind::Argument, static_cast<unsigned>(target.getInt())};
  return {Place::Kind::Result, number};
}
