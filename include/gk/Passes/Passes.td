#ifndef GK_PASSES_PASSES_TD
#define GK_PASSES_PASSES_TD

include "gk/Passes/Options.td"

defvar machineOptions = [
  Flag<"cpu", "cpu", "std::string", "",
       "LLVM's name of the processor, such as haswell. The default is the host's", "NAME">,
  Flag<"triple", "triple", "std::string", "",
       "An x86_64 or aarch64 target triple. The default is the host's", "TRIPLE", "Programs">
];

def OptimizePass : Pass<"gk-optimize"> {
  let summary = "Apply the graph rules, and compute what depends on constants alone";
  let description = [{
    Works on composites and on primitives. Kernels, the ops of other dialects, and ops marked
    `gk.boundary` or `gk.fallback` stay as they are.

    Constants are computed on this machine, at any size. These stay in the graph, and only what
    leads up to them is computed:

    - A broadcast, a tile, an iota, or cheap arithmetic on those with more than 256 elements.
    - A result of more than 65,536 elements that takes over 1.5 times the bytes that it comes from.
    - The widening or dequantising of a stored weight.
    - A view of a weight that has other readers, or that a matrix product or a composite reads.
    - An index check that fails.

    Expansion uncovers more constants, so the pipeline runs this pass again after `--gk-expand`,
    with `rules=false`. That only puts constants in the place of ops, and keeps a graph legal for its
    target.
  }];
  let options = [
    Flag<"enabled", "optimize", "bool", "true",
         "Run gk-optimize: the graph rules before expansion, and the computing of constants">,
    Option<"rules", "rules", "bool", "true", "Apply the rules, and remove repeated and unused ops">,
    Option<"constants", "constants", "bool", "true", "Compute what depends on constants alone">,
    Option<"copyViews", "copy-views", "bool", "false",
           "Also store a view of a weight that a product reads, for a target that pays for views">,
    Option<"releaseWeights", "release-weights", "bool", "false",
           "Free a resource once only copies of it are read. No other module may use it">
  ];
  let dependentDialects = ["::gk::GkDialect", "::mlir::func::FuncDialect"];
}

def QuantizePass : Pass<"gk-quantize"> {
  let summary = "Make the layers of a quantised model compute on its integers";
  let description = [{
    It runs before `--gk-optimize` and `--gk-expand`. A `gk.dense` or `gk.conv` of two dequantised
    8-bit tensors becomes an integer one, and a `gk.dense` of a dequantised weight becomes a
    `gk.block_matmul`. For a target that has a rescale op, layers become integer ones that end in
    `gk.rescale`. On request, it first rounds a model's layers or weights to a narrower type.
    [quantised.md](quantised.md) has the rules.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cpu"}],
           "A built-in target profile, or a JSON file that holds one">,
    Flag<"integerLayers", "integer-layers", "bool", "true",
         "Let quantised layers compute on integers and packed weights, which rounds differently">,
    Flag<"precision", "precision", "std::string", [{"f32"}],
         "With bf16, round the factors of each matrix product and convolution in f32 to it", "TYPE">,
    Flag<"weights", "weights", "std::string", "",
         "Quantise the weights of matrix products to int8 or int4, in blocks of 32", "TYPE">
  ];
  let dependentDialects = ["::gk::GkDialect"];
}

def RecognizePass : Pass<"gk-recognize"> {
  let summary = "Replace the formulas that spell out a composite op by that op";
  let description = [{
    Looks for what the expanders emit, in any order of operands and with any views between the ops.
    A match may change rounding, but a different constant or axis is no match. With a target, it
    makes only the ops that the target gains from. [recognition.md](recognition.md) has the rules.
  }];
  let options = [
    Option<"target", "target", "std::string", [{"cpu"}],
           "A built-in target profile, or a JSON file that holds one. With cpu, any op is made">,
    ListOption<"libraries", "library", "std::string", "Files of templates, whose ops are found too">,
    ListOption<"plugins", "plugin", "std::string", "Shared libraries that add expanders">,
    ListOption<"only", "only", "std::string", "Make only these ops">,
    ListOption<"skip", "skip", "std::string", "Do not make these ops">
  ];
  let dependentDialects = ["::gk::GkDialect", "::mlir::func::FuncDialect"];
}

def ExpandPass : Pass<"gk-expand"> {
  let summary = "Rewrite a graph into the ops that a target runs";
  let description = [{
    Expands composite ops, simplifies the graph, and then expands the primitives that the target
    lacks. An op that cannot be made legal is marked `gk.fallback` if the target allows that, and
    otherwise one error lists all such ops. Ops of other dialects stay unless they have an expander.
  }];
  let options = [
    Flag<"target", "target", "std::string", [{"cpu"}],
         "A built-in target profile, or a JSON file that holds one", "PROFILE">,
    ListFlag<"libraries", "library", "std::string", "Files of templates, the last one first",
             "FILE">,
    ListFlag<"plugins", "plugin", "std::string", "Shared libraries that add expanders", "FILE",
             "Programs">,
    ListOption<"only", "only", "std::string", "Expand only these ops">,
    ListOption<"skip", "skip", "std::string", "Leave these ops as they are">,
    ListOption<"force", "force", "std::string",
               "OP:EXPANDER pairs: use that expander and no other, even if the target runs the op">,
    Option<"simplify", "simplify", "bool", "true", "Simplify the graph after expanding it">,
    Flag<"fallback", "fallback", "bool", "false",
         "Leave the ops that cannot be made legal to the host, with a warning">,
    Option<"report", "report", "std::string", "",
           "A JSON file for the ops that stay illegal, and what would cure them">
  ];
  let dependentDialects = ["::gk::GkDialect", "::mlir::func::FuncDialect"];
}

def PartitionPass : Pass<"gk-partition", "::mlir::ModuleOp"> {
  let summary = "Cut a graph into functions for the target, which the host calls";
  let description = [{
    Moves the ops that are not marked `gk.fallback` into private functions with the attribute
    `gk.part`. There are as few of those as the data flow allows. Each takes and gives only tensors,
    and has its own copy of the constants that it reads.
  }];
  let options = [
    Option<"picture", "picture", "std::string", "", "A file for a Graphviz picture of the result">
  ];
  let dependentDialects = ["::gk::GkDialect", "::mlir::func::FuncDialect"];
}

def LayoutPass : Pass<"gk-layout", "::mlir::ModuleOp"> {
  let summary = "Make convolutions, and the ops after them, compute with their channels last";
  let description = [{
    For the CPU, after `--gk-expand` and `--gk-optimize`. A `gk.convolve` with a constant filter and
    8 or more results in each group becomes a product of its patches, and a depthwise one a sum over
    its windows. The elementwise ops, reductions, pads, concats and gathers after it keep that order,
    so transposes remain only at the edges. Arguments and results keep their shapes.

    A 3 by 3 convolution in f32 that gains by it takes [Winograd's form](numerics.md#winograd).
  }];
  let options = [
    Flag<"channelsLast", "channels-last", "bool", "true",
         "Let convolutions, and the ops after them, compute with their channels last">,
    Flag<"winograd", "winograd", "bool", "true",
         "Let 3 by 3 convolutions take Winograd's form, which rounds differently">,
    Option<"releaseWeights", "release-weights", "bool", "false",
           "Free a resource once only copies of it are read. No other module may use it">
  ];
  let dependentDialects = ["::gk::GkDialect", "::mlir::scf::SCFDialect"];
}

def FusePass : Pass<"gk-fuse", "::mlir::func::FuncOp"> {
  let summary = "Group primitives into kernels";
  let description = [{
    Moves a function's primitives, in nested regions too, into `gk.kernel` ops. Nothing fuses
    across the results of an op that is marked `gk.boundary`. Composites and the ops of other
    dialects stay outside.
  }];
  let options = [
    Flag<"fusion", "fusion", "bool", "true", "Let several ops that compute share a kernel">,
    Option<"remarks", "remarks", "bool", "false",
           "Emit a remark for each kernel, and for each value that passes between two of them">
  ];
  let dependentDialects = ["::gk::GkDialect"];
}

def ExplainSizesPass : Pass<"gk-explain-sizes", "::mlir::func::FuncOp"> {
  let summary = "Say what is known of each dynamic size";
  let description = [{
    Emits a remark for each tensor with a `?`, and changes nothing. Sizes that fusion and the
    schedules treat as equal have the same formula. `%x[1]` is the size of axis 1 of `%x`, and
    `blocks(n, 2)` is `n / 2` rounded up, or 0 for a negative `n`. The sizes of a composite's
    results are unknown, so run `--gk-expand` first.
  }];
  let options = [
    Option<"checks", "checks", "bool", "false", "Also list the checks that a call makes on them">
  ];
}

def ChainPass : Pass<"gk-chain", "::mlir::func::FuncOp"> {
  let summary = "Join kernels that can run tile by tile, with the tensors between them in cache";
  let description = [{
    A kernel joins the only one that reads its result, if both walk the same outer axes and the
    result is large. That result is marked `gk.boundary` within the joined kernel, whose attribute
    `gk.chain` says how it is cut into tiles. Kernels that have a schedule stay as they are.
  }];
  let options = machineOptions # [
    Flag<"chains", "chains", "bool", "true", "Let several kernels run together, tile by tile">
  ];
  let dependentDialects = ["::gk::GkDialect"];
}

def SchedulePass : Pass<"gk-schedule", "::mlir::func::FuncOp"> {
  let summary = "Choose each kernel's loops, tiles, vectors and versions";
  let description = [{
    Writes the attribute `gk.schedule` on each `gk.kernel`: a list with a schedule, such as
    `#gk.map` or `#gk.row`, for each of the kernel's loop nests. A schedule that is already there is
    verified and kept, and the fields that it leaves out are filled in. Any schedule that passes
    gives right results. `cpu` and `triple` say which processor it should be fast on. It runs on
    others too, unless it names a microkernel whose instructions they lack.
  }];
  let options = machineOptions;
  let dependentDialects = ["::gk::GkDialect"];
}

def PackConstantsPass : Pass<"gk-pack-constants", "::mlir::ModuleOp"> {
  let summary = "Give weights the layout that their schedules read";
  let description = [{
    For each `#gk.contraction` with `panels = packed`, replaces the kernel's constant operand with a
    `gk.unpack` of a packed `gk.constant`. Kernels that read one weight in one layout share the copy,
    and the original goes if nothing else reads it. From then on, a schedule that needs another
    layout is an error.
  }];
  let options = machineOptions # [
    Option<"releaseWeights", "release-weights", "bool", "false",
           "Free a resource once only packed copies of it are read. No other module may use it">
  ];
  let dependentDialects = ["::gk::GkDialect"];
}

def PlanBuffersPass : Pass<"gk-plan-buffers", "::mlir::func::FuncOp"> {
  let summary = "Give each tensor its place in memory";
  let description = [{
    Writes the attribute `gk.buffers` on each scheduled kernel. It says where the kernel's results
    and temporaries go: into a result of the function, over an argument, or into a slot of the
    workspace. Where no kernel can write a result of the function directly, the pass adds one that
    copies it. It also moves each `gk.check_index` as early as it can run.

    Places that are already there are verified and kept. If every kernel has them, nothing changes.
  }];
  let options = machineOptions;
  let dependentDialects = ["::gk::GkDialect"];
}

def EmitPass : Pass<"gk-emit", "::mlir::ModuleOp"> {
  let summary = "Emit vector code in the LLVM dialect, as the schedules and the buffer plan say";
  let description = [{
    Replaces each function `NAME` with the `NAME_shapes` and `NAME_run` of `gk/Runtime/ABI.h`.
    Kernels and index checks run in the order in which they stand. Each kernel must have a complete
    `gk.schedule` and its `gk.buffers`, which are verified.
  }];
  let options = machineOptions # [
    Flag<"fastMath", "fast-math", "bool", "false",
         "Let a multiply and an add contract, and a division multiply by a reciprocal">,
    Option<"kernelHook", "kernel-hook", "std::string", "",
           "An external void(int64_t) to call with each kernel's number, and then with their count">
  ];
}

def LowerToLLVMPass : Pass<"gk-lower-to-llvm", "::mlir::ModuleOp"> {
  let summary = "Lower kernels to vector code in the LLVM dialect";
  let description = [{
    Runs `--gk-chain`, `--gk-schedule`, `--gk-pack-constants`, `--gk-plan-buffers` and `--gk-emit`,
    which keep what the IR has decided already. Composites that a target kept are first expanded for
    the CPU, into kernels of their own.
  }];
  let options = EmitPass.options #
                !listremove(ChainPass.options # PackConstantsPass.options, machineOptions);
}

def ConvertGkToLinalgPass : Pass<"convert-gk-to-linalg"> {
  let summary = "Hand an expanded or fused graph to the linalg, tensor and arith dialects";
  let description = [{
    Types stay as they are, so the result needs only the stock `mlir-opt`. Within a kernel,
    elementwise ops and views fuse into one `linalg.generic` where linalg can express that.
  }];
}

def ConvertGkToTosaPass : Pass<"convert-gk-to-tosa", "::mlir::ModuleOp"> {
  let summary = "Write a graph in the tosa dialect";
  let description = [{
    Run it after `--gk-expand` with the same target. It expands nothing itself, so an op that the
    target refuses is an error. Calls, and ops that are left to the host, stay as they are.
  }];
  let options = [
    Option<"target", "target", "std::string", "\"tosa\"",
           "A profile whose format is `tosa`, by its name or its file">,
  ];
}

def ConvertLinalgToGkPass : Pass<"convert-linalg-to-gk"> {
  let summary = "Take over the linalg ops on tensors that gk has a form for";
  let description = [{
    Converts linalg's ops, named or generic, and the slices, pads, concats and reshapes of the tensor
    dialect. It also takes the branches, loops and scatters that StableHLO's own conversion to linalg
    leaves behind. The rest stays in place.
  }];
}

// The passes whose options `PipelineOptions` holds.
def OptionTable {
  string text = OptionRows<"quantize", QuantizePass>.text #
                OptionRows<"optimize", OptimizePass>.text #
                OptionRows<"expand", ExpandPass>.text # OptionRows<"layout", LayoutPass>.text #
                OptionRows<"fuse", FusePass>.text #
                OptionRows<"lower", LowerToLLVMPass>.text;
}

#endif // GK_PASSES_PASSES_TD
