#ifndef GK_DIALECT_SIGNALOPS_TD
#define GK_DIALECT_SIGNALOPS_TD

include "gk/Dialect/Composite.td"

def Gk_CosineWindowOp : Gk_StructuredOp<"cosine_window"> {
  let summary = "result[n] = sum over k of coefficients[k] * cos(2 pi k n / (size - 1))";
  let description = [{
    With `periodic`, the divisor is `size`. The coefficients of Hann's window are [0.5, -0.5].
    Without `periodic`, a window of size 1 is NaN. `size` is a number or an `index` value.
  }];
  let arguments = (ins Gk_FloatTensor:$coefficients, Optional<Index>:$dynamic_size,
                       OptionalAttr<Gk_IntAttr>:$size, UnitAttr:$periodic);
  let assemblyFormat = [{
    $coefficients `size` custom<Size>($dynamic_size, $size) (`periodic` $periodic^)? attr-dict
    `:` type($coefficients) `->` type($result)
  }];
}

def Gk_MelWeightsOp
    : Gk_StructuredOp<"mel_weights", "`bands` $bands `length` $length `rate` $rate"> {
  let summary = "Triangular filters on the mel scale, as a matrix of (length / 2 + 1, bands)";
  let description = [{
    `length` is that of the Fourier transform, and `rate` counts samples in a second. The range from
    `low` to `high` hertz, both of rank 0, is cut into `bands` + 2 steps that are equal in
    log(1 + f / 700). A step that starts at f lies in row floor((length + 1) * f / rate). Column b
    rises from 0 in the row of step b to 1 in that of step b + 1, and falls to 0 in that of the
    next.
  }];
  let arguments = (ins Gk_FloatTensor:$low, Gk_FloatTensor:$high, Gk_IntAttr:$bands,
                       Gk_IntAttr:$length, Gk_IntAttr:$rate);
}

def Gk_DftOp : Gk_StructuredOp<"dft"> {
  let summary = "The discrete Fourier transform along an axis";
  let description = [{
    The last axis holds a real number, or a real and an imaginary part. `axis` is one of the
    others. Along it the input is cut, or padded with zeros, to N = `length`, which by default is
    its size. Then `result[k] = sum over n of input[n] * exp(-2 pi i k n / N)`. With `inverse`,
    the exponent is positive and the sum is divided by N.

    With `onesided`, the signal is real, and the spectrum has only its first N / 2 + 1 numbers. The
    inverse of such a spectrum has a last axis of size 1, and N is by default 2 * (size - 1).

    An infinity or a NaN in a signal may make any number of its transform NaN. `length` is a number
    or an `index` value.

    ```mlir
    %y = gk.dft %x axis 1 onesided : tensor<4x400x1xf32> -> tensor<4x201x2xf32>
    ```
  }];
  let arguments = (ins Gk_FloatTensor:$input, Optional<Index>:$dynamic_length, Gk_IntAttr:$axis,
                       OptionalAttr<Gk_IntAttr>:$length, UnitAttr:$inverse, UnitAttr:$onesided);
  let assemblyFormat = [{
    $input `axis` $axis (`length` custom<Size>($dynamic_length, $length)^)? (`inverse` $inverse^)?
    (`onesided` $onesided^)? attr-dict `:` type($input) `->` type($result)
  }];
}

#endif // GK_DIALECT_SIGNALOPS_TD
