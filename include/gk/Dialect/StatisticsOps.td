#ifndef GK_DIALECT_STATISTICSOPS_TD
#define GK_DIALECT_STATISTICSOPS_TD

include "gk/Dialect/Composite.td"

def Gk_MomentsOp : Gk_StructuredOp<"moments", "`axes` $axes"> {
  let summary = "The mean and the variance over some axes, which are dropped";
  let description = [{
    The variance is `mean((input - mean)^2)`.

    ```mlir
    %mean, %variance = gk.moments %x axes [0, 2]
        : tensor<4x3x8xf16> -> tensor<3xf32>, tensor<3xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, DenseI64ArrayAttr:$axes);
  let results = (outs Gk_FloatTensor:$mean, Gk_FloatTensor:$variance);
}

def Gk_MergeMomentsOp : Gk_StructuredOp<"merge_moments"> {
  let summary = "The mean and the variance of a whole, from those of its parts";
  let description = [{
    `means` and `variances` have shape (K, C), and `counts` has the sizes of the K parts. Both
    results have shape (C). A part whose count is 0 has no effect, even if its moments are NaN.

    ```
    mean = sum(counts * means) / sum(counts)
    variance = sum(counts * (variances + (means - mean)^2)) / sum(counts)
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$means, Gk_FloatTensor:$variances, Gk_FloatTensor:$counts);
  let results = (outs Gk_FloatTensor:$mean, Gk_FloatTensor:$variance);
}

def Gk_RmsNormGradOp : Gk_StructuredOp<"rms_norm_grad", "`axis` $axis"> {
  let summary = "The gradients of gk.rms_norm, given the `rstd` that it gave";
  let description = [{
    All operands broadcast to the shape of `x`, and `axis` lies in [-rank, rank].

    ```
    u = x * rstd,  h = dy * gamma
    dx = rstd * (h - u * mean(h * u))    over `axis` and those after it
    dgamma = sum(dy * u)                 over the axes before `axis`, which it lacks
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$x, Gk_FloatTensor:$gamma,
                       Gk_FloatTensor:$rstd, Gk_IntAttr:$axis);
  let results = (outs Gk_FloatTensor:$dx, Gk_FloatTensor:$dgamma);
}

def Gk_BatchNormInputGradOp : Gk_StructuredOp<"batch_norm_input_grad", "`axis` $axis"> {
  let summary = "The `dx` of gk.batch_norm_training, for one part of a batch";
  let description = [{
    `axis` is the channel axis of `x`, of size C, and `dy` broadcasts to the shape of `x`. The other
    operands have shape (C), and describe the whole batch: `drift` is its `mean(dy)`, and
    `covariance` its `mean(dy * (x - mean))`.

    ```
    dx = gamma * rstd * (dy - drift - (x - mean) * rstd^2 * covariance)
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$dy, Gk_FloatTensor:$x, Gk_FloatTensor:$gamma,
                       Gk_FloatTensor:$mean, Gk_FloatTensor:$rstd, Gk_FloatTensor:$drift,
                       Gk_FloatTensor:$covariance, Gk_IntAttr:$axis);
}

#endif // GK_DIALECT_STATISTICSOPS_TD
