#ifndef GK_DIALECT_RANDOMOPS_TD
#define GK_DIALECT_RANDOMOPS_TD

include "gk/Dialect/Composite.td"

class Gk_RandomOp<string mnemonic, string formula, dag parameters, string syntax, string details>
    : Gk_StructuredOp<mnemonic, syntax> {
  let summary = formula;
  let description = [{
    The result has the shape of `input`, which is not read. `seed` has rank 0. The element at the
    row-major offset i follows from the two words a and b that Threefry-2x32, with 20 rounds, gives
    for the counter i and the key `seed`. The low half of each is its first word.
}] # details;
  let arguments = !con((ins Gk_Tensor:$input, Gk_TensorOf<[I64], "i64">:$seed), parameters);
}

def Gk_RandomUniformOp : Gk_RandomOp<"random_uniform", "Uniform random numbers in [low, high)",
    (ins DefaultValuedAttr<Gk_RealAttr, "0.0">:$low, DefaultValuedAttr<Gk_RealAttr, "1.0">:$high),
    "(`low` $low^)? (`high` $high^)?", [{
    It is `low + u * (high - low)`, or the last number below `high` if it would round up to that.
    The fraction u is the first 24 bits of a, or for f64 the first 53 of a and b.

    ```mlir
    %y = gk.random_uniform %x, %seed high 2.0 : tensor<4x8xf32>, tensor<i64> -> tensor<4x8xf32>
    ```
  }]>;

def Gk_RandomNormalOp : Gk_RandomOp<"random_normal", "Normal random numbers",
    (ins DefaultValuedAttr<Gk_RealAttr, "0.0">:$mean,
         DefaultValuedAttr<Gk_RealAttr, "1.0">:$deviation),
    "(`mean` $mean^)? (`deviation` $deviation^)?", [{
    It is `mean + deviation * sqrt(-2 log(1 - u)) * cos(2 pi v)`. The fractions u and v are the
    first 24 bits of a and of b, or for f64 all 32.
  }]>;

def Gk_MultinomialOp : Gk_StructuredOp<"multinomial"> {
  let summary =
      "Draws classes with the probabilities softmax(logits), given uniform random numbers";
  let description = [{
    `logits` is (B, C), and `random` and the result are (B, S). A number u draws the last class that
    is possible, and before which the classes have a probability of at most u. If there is none, as
    in a row with a NaN, it draws class 0. Classes that tie at an infinite maximum are equally
    likely.
  }];
  let arguments = (ins Gk_FloatTensor:$logits, Gk_FloatTensor:$random);
  let results = (outs Gk_IntegerTensor:$result);
}

#endif // GK_DIALECT_RANDOMOPS_TD
