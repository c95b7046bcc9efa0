// A compiler with a dialect of its own, which GraphKernel expands, fuses and runs.

#include "gk/Passes/Compile.h"

#include "mlir/Parser/Parser.h"
#include "llvm/Support/Format.h"

#include "ToyDialect.h.inc"
#define GET_OP_CLASSES
#include "ToyOps.h.inc"

#include "ToyDialect.cpp.inc"
#define GET_OP_CLASSES
#include "ToyOps.cpp.inc"

void toy::ToyDialect::initialize() { addOperations<UnitOp>(); }

// y = x / sqrt(sum(x^2)), along the last axis.
static gk::Expansion expandUnit(toy::UnitOp op, gk::Emitter &emit) {
  gk::Tensor x = emit.widen(op.getInput());
  return emit.narrow(x / sqrt(reduceSum(x * x, gk::Axes::only(-1))));
}

constexpr const char *program = R"mlir(
  func.func @main(%x: tensor<?x2xf32>) -> tensor<?x2xf32> {
    %unit = toy.unit %x : tensor<?x2xf32>
    %y = gk.relu %unit : tensor<?x2xf32>
    return %y : tensor<?x2xf32>
  })mlir";

int main() {
  mlir::MLIRContext context;
  context.loadDialect<toy::ToyDialect, gk::GkDialect, mlir::func::FuncDialect>();
  auto module = mlir::parseSourceString<mlir::ModuleOp>(program, &context);
  if (!module)
    return 1;

  auto expanders = gk::ExpanderRegistry::builtin();
  expanders.add("length", expandUnit);
  mlir::FailureOr<gk::Executable> executable = gk::compile(*module, {}, {}, expanders);
  if (failed(executable))
    return 1;

  gk::Array x(gk::DType::F32, {2, 2});
  llvm::copy(std::array{3.0F, 4.0F, -7.0F, 24.0F}, x.elements<float>().begin());
  llvm::ExitOnError check("toy: ");
  gk::Call call = check(gk::Call::prepare(*executable, x));
  check(call.run());
  for (float y : call.getOutput(0).elements<float>())
    llvm::outs() << llvm::format("%.2f ", y);
  llvm::outs() << "from " << executable->getKernels().size() << " kernel\n";
}
