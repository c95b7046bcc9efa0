// NAME_shapes reports sizes. NAME_run fills a closure for each task, and calls it or hands it out.

#include "EntryPoints.h"

#include "BlockCode.h"
#include "IndexSearch.h"
#include "Lowered.h"

#include "Fusion/Describe.h"
#include "Nest/CostModel.h"
#include "Schedule/Chain/ChainStep.h"
#include "Schedule/Contraction/ContractionStep.h"
#include "gk/Runtime/ABI.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace gk;

static LLVM::LLVMFuncOp declare(func::FuncOp graph, StringRef suffix, unsigned argumentCount) {
  OpBuilder builder(graph);
  SmallVector<Type> arguments(argumentCount, LLVM::LLVMPointerType::get(graph.getContext()));
  auto function =
      LLVM::LLVMFuncOp::create(builder, graph.getLoc(), (graph.getName() + suffix).str(),
                               LLVM::LLVMFunctionType::get(builder.getI32Type(), arguments));
  function.setNoUnwind(true);
  return function;
}

using Tasks = llvm::MapVector<const KernelStep *, Task>;

/// The threads that its arithmetic is worth, and those that its memory traffic is.
static std::pair<Int, Int> countThreads(Code &code, const KernelStep &step) {
  return {code.evaluate(step.points) / step.countPointsPerThread(),
          code.evaluate(step.touchedBytes) / KernelStep::countBytesPerThread()};
}

/// The threads that the step is worth, as far as they get scratch.
static Int countPieces(Code &code, FunctionSizes &sizes, const KernelStep &step, const Task &task) {
  if (sizes.isLate(step.points) || sizes.isLate(step.touchedBytes))
    return Scratch::maxPieces;
  auto [forPoints, forBytes] = countThreads(code, step);
  Int threads = larger(forPoints, forBytes);
  // Counting the units of a dynamic nest takes divisions in every call. Only large pieces need it.
  if (!task.scratchBytes.isStatic() ||
      llvm::all_of(step.nest.axes, [](const Axis &axis) { return axis.extent.isStatic(); }))
    threads = smaller(threads, task.emitter->divide(code).countBlocks());
  return smaller(larger(threads, 1), Scratch::maxPieces);
}

/// The pieces that all tasks share whose needs are static, so that a thread keeps its piece.
static Scratch planScratch(Code &code, FunctionSizes &sizes, const Tasks &tasks) {
  Scratch scratch{.pieceCount = 1};
  for (const auto &[step, task] : tasks)
    if (task.scratchBytes != 0 && task.scratchBytes.isStatic()) {
      scratch.pieceBytes = larger(scratch.pieceBytes, task.scratchBytes.getConstant());
      scratch.pieceCount = larger(scratch.pieceCount, countPieces(code, sizes, *step, task));
    }
  return scratch;
}

/// Any other task divides the same memory in its own way.
static Int countScratchBytes(Code &code, FunctionSizes &sizes, const Tasks &tasks) {
  Scratch shared = planScratch(code, sizes, tasks);
  Int bytes = shared.pieceCount * shared.pieceBytes;
  for (const auto &[step, task] : tasks)
    if (!task.scratchBytes.isStatic())
      bytes =
          larger(bytes, countPieces(code, sizes, *step, task) * code.evaluate(task.scratchBytes));
  return bytes;
}

/// The sizes of what the function returns here, as early as they are known.
static Extents getReturnedShape(OpOperand &returned, const PlannedGraph &graph) {
  Place place = getPromisedPlace(returned);
  Value tensor = place.kind == Place::Kind::Argument
                     ? returned.getOwner()->getBlock()->getArgument(place.number)
                     : returned.get();
  Extents shape = graph.sizes.at(tensor).getShape(tensor);
  shape.truncate(tensorType(tensor).getRank());
  return shape;
}

static MutableArrayRef<OpOperand> getReturned(func::FuncOp graph) {
  return graph.front().getTerminator()->getOpOperands();
}

static void emitShapes(const PlannedGraph &graph, const Tasks &tasks, const Setting &setting,
                       Messages &messages) {
  enum : uint8_t { Inputs, Outputs, WorkspaceBytes, Error, Count };
  EntryCode code(declare(graph.function, "_shapes", Count), setting, graph, messages, Inputs,
                 Error);
  code.checkEarlySizes();
  for (auto [number, returned] : llvm::enumerate(getReturned(graph.function))) {
    Value shape =
        code.loadField(code.function.getArgument(Outputs), number, EntryCode::Field::Shape);
    for (auto [axis, extent] : llvm::enumerate(getReturnedShape(returned, graph))) {
      Value size = code.get(graph.sizes.isLate(extent) ? GK_LATE_SIZE : code.evaluate(extent));
      code.store(size, code.advance(shape, code.i64, static_cast<int64_t>(axis)));
    }
  }
  Int scratchBytes = countScratchBytes(code, graph.sizes, tasks);
  Int bytes = code.layOutWorkspace().end + scratchBytes;
  code.store(code.get(bytes), code.function.getArgument(WorkspaceBytes));
  code.returnStatus(GK_OK);
}

namespace {

class RunCode : public BlockCode {
public:
  RunCode(const PlannedGraph &graph, const Tasks &tasks, const Setting &setting, SharedCode &shared)
      : BlockCode(declare(graph.function, "_run", Count), setting, graph, shared.messages, Inputs,
                  Error),
        places(*this, graph.buffers, function.getArgument(Context)), tasks(tasks), setting(setting),
        shared(shared) {}

  void emitBody();

  llvm::SetVector<Attribute> constants;
  /// What `lowered::kernelsAttr` says of each launch.
  SmallVector<Attribute> descriptions;
  Places places;

private:
  enum : uint8_t { Context, Inputs, Outputs, Workspace, Error, Count };
  enum : uint8_t { ParallelFor, Pool, Constants };

  void emitEvent(const Event &event) override;
  void returnStatus(int32_t status) override;

  Value loadFromContext(int64_t field) {
    return load(pointerType, advance(function.getArgument(Context), i64, field));
  }
  Value getAddress(const Storage &storage);
  void reserveMemory(const Event &event);
  void handOverResults();
  void callHook();
  Int hasResults(const KernelPlan &plan);
  void checkIndices(CheckIndexOp op);
  void fillClosure(const Launch &launch, const Task &task);
  void call(const Launch &launch, const KernelStep &step);
  Attribute describe(const Launch &launch);

  const Tasks &tasks;
  const Setting &setting;
  SharedCode &shared;
  /// One piece of the stack serves all the calls.
  Value closure;
  size_t closureCapacity = 0;
  Scratch scratch;
  Value lenderClosure;
};

} // namespace

Value RunCode::getAddress(const Storage &storage) {
  if (storage.data) {
    constants.insert(storage.data);
    int64_t number = llvm::find(constants, storage.data) - constants.begin();
    return load(pointerType, advance(loadFromContext(Constants), i64, number));
  }
  auto [kind, number] = *storage.place;
  if (kind == Place::Kind::Slot || storage.isAllocated)
    return places.locate(*storage.place);
  return loadField(kind == Place::Kind::Argument ? inputs : function.getArgument(Outputs), number,
                   Field::Data);
}

/// 0 or 1. Empty results may have many rows, which no loop should visit.
Int RunCode::hasResults(const KernelPlan &plan) {
  Int most = 0;
  for (const Buffer &buffer : plan.buffers)
    if (buffer.kind == Buffer::Kind::Output)
      most = larger(most, evaluate(buffer.size));
  return smaller(most, 1);
}

void RunCode::checkIndices(CheckIndexOp op) {
  auto [isFound, index, size] = searchIndices(*this, op, graph.sizes.at(op.getOperation()),
                                              getAddress(graph.buffers.get(op.getIndices())));
  require(compare(Predicate::eq, isFound, 0), op.getNonzero() ? GK_VALUE_ERROR : GK_INDEX_ERROR, op,
          op.getComplaint(), index, size);
}

void RunCode::fillClosure(const Launch &launch, const Task &task) {
  if (!closure || task.closure.size() > closureCapacity) {
    closureCapacity = 2 * task.closure.size() + 1;
    closure = allocate(i64, static_cast<int64_t>(closureCapacity));
  }
  for (auto [slot, capture] : llvm::enumerate(task.closure)) {
    Value value = capture.isBuffer ? getAddress(graph.buffers.storage[launch.storage[capture.id]])
                                   : get(getSymbol(capture.id));
    store(value, advance(closure, i64, static_cast<int64_t>(slot)));
  }
}

void RunCode::call(const Launch &launch, const KernelStep &step) {
  const Task &task = tasks.find(&step)->second;
  fillClosure(launch, task);
  auto callHere = [&](const Int &units) {
    SmallVector<Value> arguments{closure, get(0), get(units)};
    if (task.scratchBytes != 0)
      arguments.push_back(scratch.start);
    emit<LLVM::CallOp>(task.function, arguments);
  };
  auto share = [&](const Int &mostThreads) {
    Int units = task.emitter->divide(*this).countBlocks();
    Int threads = units.is(1) ? 1 : smaller(mostThreads, units);
    if (task.scratchBytes != 0)
      threads = smaller(threads, Scratch::maxPieces);
    if (threads.isStatic() && threads.getConstant() < 2)
      return callHere(units);
    Value parallelFor = loadFromContext(ParallelFor);
    Value hasPool = emit<LLVM::ICmpOp>(Predicate::ne, parallelFor, emit<LLVM::ZeroOp>(pointerType));
    auto handOut = [&] {
      auto type = LLVM::LLVMFunctionType::get(LLVM::LLVMVoidType::get(builder.getContext()),
                                              {pointerType, pointerType, pointerType, i64, i64});
      bool lends = task.scratchBytes != 0;
      Scratch own = scratch;
      if (!task.scratchBytes.isStatic())
        own = {scratch.start, evaluate(task.scratchBytes), threads};
      if (lends)
        Lender::fillClosure(*this, lenderClosure, task.function, closure, own);
      Value entry = emit<LLVM::AddressOfOp>(lends ? shared.lender.get(setting) : task.function);
      emit<LLVM::CallOp>(type,
                         ValueRange{parallelFor, loadFromContext(Pool), entry,
                                    lends ? lenderClosure : closure, get(units), get(threads)});
    };
    when(emit<LLVM::AndOp>(hasPool, compare(Predicate::sge, threads, 2)), handOut,
         [&] { callHere(units); });
  };
  auto [forPoints, forBytes] = countThreads(*this, step);
  auto shareAll = [&] { share(larger(forPoints, forBytes)); };
  if (forPoints.isStatic() && forBytes.isStatic())
    return shareAll();
  // Counting threads and units takes divisions, which a short call does without.
  Value isShort = compare(Predicate::ult, forPoints, 2);
  isShort = emit<LLVM::AndOp>(isShort, compare(Predicate::ult, forBytes, 2));
  when(isShort, [&] { callHere(Interval::unbounded); }, [&] { inBranch(shareAll); });
}

Attribute RunCode::describe(const Launch &launch) {
  llvm::SmallSetVector<StringRef, 2> names;
  int64_t lanes = 0, termsAtOnce = 1;
  if (isa<ChainStep>(launch.steps.front()))
    names.insert(launch.steps.front()->name);
  for (const KernelStep *step : listPlainSteps(launch.steps)) {
    names.insert(step->name);
    if (const auto *product = dyn_cast<ContractionStep>(step))
      termsAtOnce = product->microkernel->countTermsAtOnce();
    if (llvm::none_of(step->path, [](const Branch &branch) { return branch.holds; }))
      lanes = step->widths.native;
  }
  NamedAttrList entry;
  SmallVector<std::string> ops = describeSourceOps(launch.op);
  entry.set("ops", builder.getStringAttr(ops.empty() ? "a copy" : llvm::join(ops, ", ")));
  entry.set("schedule", builder.getStringAttr(llvm::join(names, ", ")));
  entry.set("lanes", builder.getI64IntegerAttr(lanes));
  if (llvm::all_of(launch.plan.buffers,
                   [](const Buffer &buffer) { return buffer.size.isStatic(); })) {
    auto setCount = [&](StringRef name, double count) {
      entry.set(name, builder.getI64IntegerAttr(static_cast<int64_t>(std::min(count, 0x1p62))));
    };
    setCount("bytes", estimateBytes(launch.plan, sizes));
    setCount("constant_bytes", estimateBytes(launch.plan, sizes, /*onlyConstants=*/true));
    setCount("operations", countOperations(launch.plan, sizes) / static_cast<double>(termsAtOnce));
  }
  Attribute boundaries = launch.op->getAttr(boundariesAttr);
  entry.set("boundaries", boundaries ? boundaries : builder.getArrayAttr({}));
  return entry.getDictionary(builder.getContext());
}

void RunCode::reserveMemory(const Event &event) {
  const Launch &launch = graph.buffers.launches[*event.launch];
  for (auto [buffer, id] : llvm::zip_equal(launch.plan.buffers, launch.storage)) {
    const Storage &storage = graph.buffers.storage[id];
    if (!storage.isAllocated || buffer.kind == Buffer::Kind::Input)
      continue;
    Int bytes = evaluate(storage.bytes);
    Value hasRoom = places.reserve(shared.reserver.get(setting), *storage.place, bytes,
                                   {.keepsData = buffer.isInPlace, .doubles = launch.isInLoop});
    // Users know the op that gives the result, and not its kernel.
    Operation *op = KernelOp(launch.op).getBody()->back().getPrevNode();
    require(hasRoom, GK_MEMORY_ERROR, op ? op : launch.op,
            "cannot allocate the bytes that it writes", bytes, 0);
  }
}

void RunCode::callHook() {
  if (shared.kernelHook)
    emit<LLVM::CallOp>(shared.kernelHook, get(std::ssize(descriptions)));
}

void RunCode::emitEvent(const Event &event) {
  if (auto check = dyn_cast<CheckIndexOp>(event.op))
    return checkIndices(check);
  if (auto read = dyn_cast<ReadSizeOp>(event.op))
    return define(read, loadSize(read, getAddress(graph.buffers.get(read.getInput()))));
  if (!event.launch)
    return places.trade(event.moves);
  reserveMemory(event);
  const Launch &launch = graph.buffers.launches[*event.launch];
  if (launch.steps.empty())
    return;
  callHook();
  unlessZero(hasResults(launch.plan), [&] {
    runVersions(*this, launch.steps, [&](const KernelStep &step) { call(launch, step); });
  });
  descriptions.push_back(describe(launch));
}

void RunCode::handOverResults() {
  Value outputs = function.getArgument(Outputs);
  for (unsigned number : graph.buffers.allocatedResults) {
    store(places.giveAway({Place::Kind::Result, number}), loadField(outputs, number, Field::Data));
    Value shape = loadField(outputs, number, Field::Shape);
    for (auto [axis, extent] :
         llvm::enumerate(getReturnedShape(getReturned(graph.function)[number], graph))) {
      Value size = get(evaluate(extent));
      store(size, advance(shape, i64, static_cast<int64_t>(axis)));
    }
  }
}

void RunCode::returnStatus(int32_t status) {
  places.releaseAll();
  EntryCode::returnStatus(status);
}

void RunCode::emitBody() {
  checkEarlySizes();
  WorkspaceOffsets offsets = layOutWorkspace();
  places.start(function.getArgument(Workspace), offsets.slots);
  scratch = planScratch(*this, graph.sizes, tasks);
  if (llvm::any_of(tasks, [](const auto &entry) { return entry.second.scratchBytes != 0; })) {
    scratch.start = advance(function.getArgument(Workspace), builder.getI8Type(), offsets.end);
    lenderClosure = allocate(i64, Lender::closureSize);
  }
  emitBlock(func::FuncOp(graph.function).front());
  callHook();
  handOverResults();
  returnStatus(GK_OK);
}

void gk::emitEntryPoints(const PlannedGraph &planned, const Setting &setting, SharedCode &shared) {
  Tasks tasks;
  for (const Launch &launch : planned.buffers.launches) {
    Setting own{setting.machine, planned.sizes.at(launch.op), setting.fastMath};
    for (const std::unique_ptr<KernelStep> &step : launch.steps)
      tasks.insert({step.get(), shared.tasks.emit(*step, launch.plan, own)});
  }
  emitShapes(planned, tasks, setting, shared.messages);
  RunCode code(planned, tasks, setting, shared);
  code.emitBody();

  func::FuncOp graph = planned.function;
  LLVM::LLVMFuncOp run = code.function;
  run->setAttr(lowered::functionAttr, graph.getNameAttr());
  run->setAttr(lowered::typeAttr, graph.getFunctionTypeAttr());
  if (ArrayAttr attributes = graph.getArgAttrsAttr())
    run->setAttr(lowered::argumentsAttr, attributes);
  if (ArrayAttr attributes = graph.getResAttrsAttr())
    run->setAttr(lowered::resultsAttr, attributes);
  run->setAttr(lowered::constantsAttr, code.builder.getArrayAttr(code.constants.getArrayRef()));
  run->setAttr(lowered::kernelsAttr, code.builder.getArrayAttr(code.descriptions));
  if (!code.sizeArguments.empty())
    run->setAttr(lowered::sizeArgumentsAttr,
                 code.builder.getDenseI32ArrayAttr(code.sizeArguments.getArrayRef()));
  if (code.places.allocates())
    run->setAttr(lowered::allocatesAttr,
                 code.builder.getDenseI32ArrayAttr(planned.buffers.allocatedResults));
}
