#ifndef GK_DIALECT_NORMOPS_TD
#define GK_DIALECT_NORMOPS_TD

include "gk/Dialect/Composite.td"

// In these formulas, the variance of x is mean((x - mean(x))^2).

def Gk_LayerNormOp : Gk_StructuredOp<"layer_norm", "`axis` $axis `epsilon` $epsilon"> {
  let summary = "(input - mean) / sqrt(variance + epsilon) * gamma + beta, over trailing axes";
  let description = [{
    `mean` and `variance` run over `axis`, in [-rank, rank], and all after it, and keep those axes
    with size 1. `gamma` and the optional `beta` broadcast to the input's shape.

    ```mlir
    %y, %mean, %variance = gk.layer_norm %x, %gamma, %beta axis -1 epsilon 1.0e-5
        : tensor<4x8xf32>, tensor<8xf32>, tensor<8xf32>
        -> tensor<4x8xf32>, tensor<4x1xf32>, tensor<4x1xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$gamma, Optional<Gk_FloatTensor>:$beta,
                       Gk_IntAttr:$axis, Gk_RealAttr:$epsilon);
  let results = (outs Gk_FloatTensor:$result, Gk_FloatTensor:$mean, Gk_FloatTensor:$variance);
}

def Gk_RmsNormOp : Gk_StructuredOp<"rms_norm", "`axis` $axis `epsilon` $epsilon"> {
  let summary = "input * rstd * gamma, where rstd = 1 / sqrt(mean(input^2) + epsilon)";
  let description = [{
    The mean runs over `axis`, in [-rank, rank], and all after it, and `rstd` keeps those axes with
    size 1. `gamma` broadcasts to the input's shape.

    ```mlir
    %y, %rstd = gk.rms_norm %x, %gamma axis -1 epsilon 1.0e-6
        : tensor<4x8xf16>, tensor<8xf16> -> tensor<4x8xf16>, tensor<4x1xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$gamma, Gk_IntAttr:$axis,
                       Gk_RealAttr:$epsilon);
  let results = (outs Gk_FloatTensor:$result, Gk_FloatTensor:$rstd);
}

def Gk_GroupNormOp : Gk_StructuredOp<"group_norm", "`groups` $groups `epsilon` $epsilon"> {
  let summary = "(input - mean) * rstd * gamma + beta, over groups of channels";
  let description = [{
    The input has shape (N, C, ...), and `groups` divides C. A group is C / groups neighbouring
    channels of one sample, with all later axes. Its `mean` and `rstd = 1 / sqrt(variance +
    epsilon)` have shape (N, groups). `gamma` and `beta` have shape (C).
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$gamma, Gk_FloatTensor:$beta,
                       Gk_IntAttr:$groups, Gk_RealAttr:$epsilon);
  let results = (outs Gk_FloatTensor:$result, Gk_FloatTensor:$mean, Gk_FloatTensor:$rstd);
}

def Gk_BatchNormOp : Gk_StructuredOp<"batch_norm", "`axis` $axis `epsilon` $epsilon"> {
  let summary = "(input - mean) / sqrt(variance + epsilon) * gamma + beta, with given statistics";
  let description = [{
    `axis` is the channel axis, of size C. All operands but the input have shape (C).
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$gamma, Gk_FloatTensor:$beta,
                       Gk_FloatTensor:$mean, Gk_FloatTensor:$variance, Gk_IntAttr:$axis,
                       Gk_RealAttr:$epsilon);
}

def Gk_BatchNormTrainingOp : Gk_StructuredOp<"batch_norm_training",
    "`axis` $axis `epsilon` $epsilon `momentum` $momentum (`biased` $biased^)?"> {
  let summary = "(input - mean) * rstd * gamma + beta, with the batch's own statistics";
  let description = [{
    `axis` is the channel axis, of size C. All operands but the input have shape (C), and all
    results but the first have shape (C) as the input gives it. Over the n elements of a channel:

    ```
    rstd = 1 / sqrt(variance + epsilon)
    new_mean = (1 - momentum) * running_mean + momentum * mean
    new_variance = (1 - momentum) * running_variance + momentum * variance * n / (n - 1)
    ```

    `biased` leaves out the factor n / (n - 1).
  }];
  let arguments = (ins Gk_FloatTensor:$input, Gk_FloatTensor:$gamma, Gk_FloatTensor:$beta,
                       Gk_FloatTensor:$running_mean, Gk_FloatTensor:$running_variance,
                       Gk_IntAttr:$axis, Gk_RealAttr:$epsilon, Gk_RealAttr:$momentum,
                       UnitAttr:$biased);
  let results = (outs Gk_FloatTensor:$result, Gk_FloatTensor:$new_mean,
                      Gk_FloatTensor:$new_variance, Gk_FloatTensor:$mean, Gk_FloatTensor:$rstd);
}

class Gk_RescalingOp<string mnemonic, string formula, dag numbers, string syntax>
    : Gk_StructuredOp<mnemonic, "", [AllTypesMatch<["input", "result"]>]> {
  let summary = formula;
  let arguments = !con((ins Gk_FloatTensor:$input), numbers);
  let assemblyFormat = !strconcat("$input ", syntax, Gk_OneType);
}

def Gk_StandardizeOp : Gk_RescalingOp<"standardize",
    "(x - mean) / (sqrt(variance) + epsilon), over some axes",
    (ins DenseI64ArrayAttr:$axes, Gk_RealAttr:$epsilon), "`axes` $axes `epsilon` $epsilon">;

def Gk_LpNormalizeOp : Gk_RescalingOp<"lp_normalize",
    "x over its gk.lp_norm along some axes, or 0 where that is 0",
    (ins DenseI64ArrayAttr:$axes, Gk_RealAttr:$p), "`axes` $axes `p` $p">;

def Gk_LocalResponseNormOp : Gk_RescalingOp<"local_response_norm",
    "x / (bias + alpha / size * sum(x^2))^beta, summed over neighbouring channels",
    (ins Gk_IntAttr:$size, Gk_RealAttr:$alpha, Gk_RealAttr:$beta, Gk_RealAttr:$bias),
    "`size` $size `alpha` $alpha `beta` $beta `bias` $bias"> {
  let description = [{
    The input has shape (N, C, ...). For channel c, the sum runs over those of the channels from
    c - (size - 1) / 2 to c + size / 2 that exist, where both quotients round down.
  }];
}

#endif // GK_DIALECT_NORMOPS_TD
