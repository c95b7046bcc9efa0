// Generates a case from a recipe: its settings, operands and results.

#include "Graph.h"

#include "Bounds.h"

using namespace mlir;

namespace gk::test {

static Type chooseAnyElement(Choices &choices, OpBuilder &ir) {
  Type f32 = ir.getF32Type();
  return choices.among<Type>({f32,
                              f32,
                              f32,
                              f32,
                              f32,
                              f32,
                              ir.getF16Type(),
                              ir.getF16Type(),
                              ir.getBF16Type(),
                              ir.getF64Type(),
                              ir.getI32Type(),
                              ir.getI32Type(),
                              ir.getI64Type(),
                              ir.getI16Type(),
                              ir.getI8Type(),
                              ir.getI1Type(),
                              ir.getIntegerType(8, false),
                              ir.getIntegerType(16, false),
                              ir.getIntegerType(32, false),
                              ir.getIntegerType(64, false)});
}

static void chooseCompiler(Choices &settings, func::FuncOp function, bool isDynamic) {
  mlir::Builder ir(function);
  // The empty name is the host's. A seed gives the same graph where another cannot run.
  StringRef cpu = settings.among<StringRef>({"", "", "haswell", "x86-64-v2"});
  if (canRun(cpu))
    function->setAttr(cpuAttr, ir.getStringAttr(cpu));
  function->setAttr(threadsAttr, ir.getI64IntegerAttr(settings.between(2, 4)));
  if (settings.oneIn(16))
    function->setAttr(unfusedAttr, ir.getUnitAttr());
  // These two take every static graph that is generated.
  if (settings.oneIn(12) && !isDynamic)
    function->setAttr(targetAttr,
                      ir.getStringAttr(settings.among<StringRef>({"concat-only", "npu-v1"})));
}

Graph::Graph(Choices &settings, func::FuncOp function)
    : function(function),
      builder(OpBuilder::atBlockEnd(function.addEntryBlock()), function.getLoc()),
      choices(&settings) {
  // Large graphs reach threads and split reductions, and take most of the time.
  int64_t scale = settings.below(40);
  maxCount = scale < 32 ? 3'000 : scale < 39 ? 30'000 : 400'000;
  for (int i = 0; i < 4; ++i)
    sizes.push_back(settings.among<int64_t>(
        {1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 129}));
  if (scale >= 32)
    sizes[0] = settings.among<int64_t>({100, 256, 257, 1000, 1024, 4099, 20'000});
  if (scale == 39)
    sizes[1] = settings.among<int64_t>({128, 300, 513, 2048, 70'001, 131'072, 300'007});
  if (settings.oneIn(16))
    sizes[3] = 0;
  usualElement = chooseAnyElement(settings, builder.getOpBuilder());
  usualData = settings.among({Data::Kind::Small, Data::Kind::Small, Data::Kind::Small,
                              Data::Kind::Dense, Data::Kind::Awkward});
  isDynamic = settings.oneIn(3);
  chooseCompiler(settings, function, isDynamic);
}

int64_t Graph::chooseSize() { return choose().oneIn(8) ? 1 : choose().among<int64_t>(sizes); }

int64_t Graph::chooseSizeTimes(int64_t count) {
  int64_t size = chooseSize(), room = maxCount / std::max<int64_t>(count, 1);
  return size <= room ? size : std::clamp<int64_t>(room, 1, 3);
}

Shape Graph::chooseShape() {
  Shape shape;
  int64_t count = 1;
  for (int64_t rank = choose().among({0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5}); rank > 0; --rank) {
    int64_t size = chooseSizeTimes(count);
    shape.insert(shape.begin() + choose().below(std::ssize(shape) + 1), size);
    count *= std::max<int64_t>(size, 1);
  }
  return shape;
}

Type Graph::chooseElement() {
  return choose().oneIn(2) ? chooseAnyElement(choose(), builder.getOpBuilder()) : usualElement;
}

Data Graph::chooseData() { return {usualData, choose().below(100)}; }

Size Graph::chooseForm(int64_t size) {
  if (!isDynamic || !choose().oneIn(3))
    return size;
  Type i64 = builder.getOpBuilder().getI64Type();
  Data data{Data::Kind::Size, 0, size};
  if (choose().oneIn(2))
    return readSize(addArgument({}, i64, data), 0);
  return readSize(reduceMax(addArgument({2}, i64, data), Axes::only(0)), 0);
}

Node Graph::addArgument(ShapeRef shape, Type element, std::optional<Data> data) {
  Shape declared(shape);
  for (int64_t &size : declared)
    if (isDynamic && choose().oneIn(2))
      size = ShapedType::kDynamic;
  OpBuilder &ir = builder.getOpBuilder();
  NamedAttrList attributes;
  attributes.set(dataAttr, (data ? *data : chooseData()).toAttribute(ir.getContext()));
  if (ShapedType::isDynamicShape(declared))
    attributes.set(shapeAttr, ir.getDenseI64ArrayAttr(shape));
  unsigned index = function.getNumArguments();
  (void)function.insertArgument(index, RankedTensorType::get(declared, element),
                                attributes.getDictionary(ir.getContext()), function.getLoc());
  return arguments.emplace_back(builder.tensor(function.getArgument(index)), shape);
}

Node Graph::makeConstant(ShapeRef shape, Type element) {
  auto type = RankedTensorType::get(shape, element);
  Array array = chooseData().makeArray(shape, element);
  ArrayRef bytes(static_cast<const char *>(array.data()),
                 type.getNumElements() * getElementBytes(element));
  if (element.isInteger(1))
    return {builder.constant(DenseElementsAttr::get(
                type, ArrayRef(SmallVector<bool>(bytes.begin(), bytes.end())))),
            shape};
  return {builder.constant(DenseElementsAttr::getFromRawBuffer(type, bytes)), shape};
}

std::optional<Node> Graph::findEarlier(function_ref<bool(const Node &)> fits) {
  auto candidates = llvm::filter_to_vector(llvm::reverse(nodes), fits);
  if (candidates.empty())
    return std::nullopt;
  return choose().among<Node>(candidates);
}

Node Graph::makeOperand(ShapeRef shape, Type element) {
  int64_t kind = choose().below(10);
  if (kind >= 6)
    if (auto earlier = findEarlier([&](const Node &x) { return ShapeRef(x.shape) == shape; }))
      return convert(*earlier, element);
  if (kind == 5 && ShapedType::getNumElements(shape) <= 2'000)
    return makeConstant(shape, element);
  if (kind == 4 && !shape.empty() && !element.isInteger(1)) {
    auto forms = llvm::map_to_vector(shape, [&](int64_t size) { return chooseForm(size); });
    return {builder.iota(element, forms, choose().below(std::ssize(shape))), shape};
  }
  return addArgument(shape, element);
}

Node Graph::makePartner(const Node &x) {
  auto broadcasts = [&](const Node &other) {
    auto shape = llvm::expectedToOptional(inferBroadcastShape(x.shape, other.shape));
    return shape && ShapedType::getNumElements(*shape) <= maxCount;
  };
  int64_t kind = choose().below(8);
  if (kind == 0)
    return {builder.scalar(choose().among({2.0, 1.0, 0.0, -1.0, 0.5, 3.0}), x.getElementType()),
            {}};
  if (kind >= 5)
    if (std::optional<Node> earlier = findEarlier(broadcasts))
      return convert(*earlier, x.getElementType());
  Shape shape = x.shape;
  if (choose().oneIn(4))
    shape.erase(shape.begin(), shape.begin() + choose().between(0, x.getRank()));
  else if (x.getRank() < maxRank && choose().oneIn(8))
    shape.insert(shape.begin(), 1);
  int64_t count = x.count();
  for (int64_t &size : shape) {
    if (!choose().oneIn(3))
      continue;
    size = size == 1 ? chooseSizeTimes(count) : 1;
    count *= std::max<int64_t>(size, 1);
  }
  return makeOperand(shape, x.getElementType());
}

Node Graph::makeIndices(ShapeRef shape, int64_t limit) {
  OpBuilder &ir = builder.getOpBuilder();
  Type element = choose().among<Type>({ir.getI32Type(), ir.getI64Type(), ir.getI8Type(),
                                       ir.getIntegerType(8, false), ir.getIntegerType(64, false)});
  if (choose().oneIn(4))
    return makeOperand(shape, element);
  return addArgument(shape, element, Data{Data::Kind::Indices, choose().below(100), limit});
}

Node Graph::exact(const Node &x) {
  return isExact(x.getValue()) ? x : addArgument(x.shape, x.getElementType());
}

Node Graph::convert(const Node &x, Type element) {
  return {cast(element.isFloat() ? x : exact(x), element), x.shape};
}

void Graph::grow(Step &step) {
  choices = &step.choices;
  if (nodes.empty()) {
    nodes.push_back(addArgument(chooseShape(), usualElement));
    return;
  }
  Node x = nodes[nodes.size() - 1 - (choose().oneIn(3) ? choose().below(std::ssize(nodes)) : 0)];
  Node y = step.mode == Step::Mode::Skip ? x : applyStep(*this, x);
  if (y.getRank() > maxRank || y.count() > 2 * maxCount)
    y = x;
  if (step.mode == Step::Mode::Cut)
    y = addArgument(y.shape, y.getElementType());
  nodes.push_back(y);
  if (step.mode != Step::Mode::Skip)
    chooseResults(y);
}

void Graph::chooseResults(const Node &x) {
  if (choose().oneIn(8))
    results.insert(results.end(), choose().oneIn(4) ? 2 : 1, {x.getValue()});
  if (choose().oneIn(40))
    results.push_back({choose().among<Node>(arguments).getValue()});
  auto writable = llvm::filter_to_vector(arguments, [&](const Node &argument) {
    return argument.shape == x.shape && llvm::none_of(results, [&](const Result &result) {
             return result.overwritten == argument.getValue();
           });
  });
  if (!choose().oneIn(8) || writable.empty())
    return;
  Node target = choose().among<Node>(writable);
  Tensor value = convert(x, target.getElementType());
  if (value.getType() != target.getType())
    value = reshape(value, target.getSizes());
  if (value.getType() == target.getType())
    results.push_back({value.getValue(), llvm::cast<BlockArgument>(target.getValue())});
}

void Graph::eraseUnused() {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(function.front())))
    if (isOpTriviallyDead(&op))
      op.erase();
  llvm::BitVector unused(function.getNumArguments());
  for (BlockArgument argument : function.getArguments())
    unused[argument.getArgNumber()] =
        argument.use_empty() && llvm::none_of(results, [&](const Result &result) {
          return result.overwritten == argument;
        });
  (void)function.eraseArguments(unused);
}

void Graph::finish() {
  for (const Node &x : nodes) {
    bool isLast = &x == &nodes.back();
    bool isReturned = llvm::any_of(results, [&](Result r) { return r.value == x.getValue(); });
    if (!isReturned && (isLast || (x.getValue().use_empty() && x.getValue().getDefiningOp())))
      results.push_back({x.getValue()});
  }
  OpBuilder &ir = builder.getOpBuilder();
  auto values = llvm::map_to_vector(results, [](const Result &result) { return result.value; });
  func::ReturnOp::create(ir, function.getLoc(), values);
  function.setType(ir.getFunctionType(function.getArgumentTypes(), ValueRange(values).getTypes()));
  eraseUnused();
  for (auto [index, result] : llvm::enumerate(results))
    if (result.overwritten)
      function.setResultAttr(index, GkDialect::overwritesAttr,
                             ir.getI64IntegerAttr(result.overwritten.getArgNumber()));
  if (!builder.getError().empty())
    llvm::reportFatalInternalError("the generator is at fault: " + builder.getError());
}

OwningOpRef<func::FuncOp> generate(Recipe &recipe, MLIRContext &context) {
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(UnknownLoc::get(&context), "graph", FunctionType::get(&context, {}, {}));
  Graph graph(recipe.settings, *function);
  recipe.settings.rewind();
  for (Step &step : recipe.steps) {
    graph.grow(step);
    step.choices.rewind();
  }
  graph.finish();
  return function;
}

} // namespace gk::test
