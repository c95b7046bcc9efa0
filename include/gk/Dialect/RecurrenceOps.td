#ifndef GK_DIALECT_RECURRENCEOPS_TD
#define GK_DIALECT_RECURRENCEOPS_TD

include "gk/Dialect/Composite.td"

class Gk_NamedOperand<string name> {
  string syntax = "(`" # name # "` `(` $" # name # "^ `:` type($" # name # ") `)`)? ";
}

// A layer of `gates` gates. `own` and `syntax` are the arguments that only it has.
class Gk_RecurrentOp<string mnemonic, int gates, list<string> functions, dag own = (ins),
                     string syntax = "">
    : Gk_StructuredOp<mnemonic, "", [AttrSizedOperandSegments]> {
  let arguments = !con(
      (ins Gk_FloatTensor:$input, Gk_FloatTensor:$weights, Gk_FloatTensor:$recurrence,
           Optional<Gk_FloatTensor>:$bias, Optional<Gk_IntegerTensor>:$lengths,
           Optional<Gk_FloatTensor>:$initial_hidden),
      own,
      (ins DefaultValuedStrAttr<Gk_OneOfAttr<["forward", "reverse", "bidirectional"]>,
                                "forward">:$direction,
           UnitAttr:$batch_first, OptionalAttr<Gk_RealAttr>:$clip,
           OptionalAttr<StrArrayAttr>:$activations, OptionalAttr<DenseF32ArrayAttr>:$alphas,
           OptionalAttr<DenseF32ArrayAttr>:$betas));
  let results = (outs Gk_FloatTensor:$output, Gk_FloatTensor:$hidden);
  let assemblyFormat = !strconcat(
      "$input `,` $weights `,` $recurrence ", Gk_NamedOperand<"bias">.syntax,
      Gk_NamedOperand<"lengths">.syntax, Gk_NamedOperand<"initial_hidden">.syntax, syntax, [{
    (`direction` $direction^)? (`batch_first` $batch_first^)? (`clip` $clip^)?
    (`activations` $activations^)? (`alphas` $alphas^)? (`betas` $betas^)? attr-dict
    `:` type($input) `,` type($weights) `,` type($recurrence) `->` type(results)
  }]);
  let extraClassDeclaration = [{
    static constexpr int64_t gateCount = }] # gates # [{;
    /// The activations of one direction, if the op names none.
    static constexpr ::llvm::StringLiteral defaultActivations[] = {"}] #
        !interleave(functions, "\", \"") # [{"};
    int64_t getDirectionCount() { return getDirection() == "bidirectional" ? 2 : 1; }
  }];
}

def Gk_RnnOp : Gk_RecurrentOp<"rnn", 1, ["tanh"]> {
  let summary = "A recurrent layer: at each step, h = f(x W^T + Wb + h R^T + Rb)";
  let description = [{
    With T steps, D directions and G gates (here 1), the input is (T, B, I), the weights W are
    (D, G * H, I), and the recurrence R is (D, G * H, H). `bias` is (D, 2 * G * H), and holds Wb and
    then Rb. `output` is (T, D, B, H), and holds the h of each step. The first h and the last,
    `initial_hidden` and `hidden`, are (D, B, H). With `batch_first`, B is the first axis of all that
    have it. An absent bias or initial state is 0.

    The `direction` "reverse" starts at the last step. "bidirectional" runs a forward and a reverse
    layer, and makes D 2. With `lengths`, of shape (B), sequence b has only its first `lengths[b]`
    steps. The output of its other steps is 0, and so is its last state if it has none.

    f is tanh, unless `activations` names the functions of each direction: "relu", "tanh", "sigmoid",
    "softsign", "softplus", or one of these, for which `alphas` and `betas` then hold a number for
    each name:

    | Name | Function |
    |---|---|
    | "affine" | `alpha * x + beta` |
    | "scaled_tanh" | `alpha * tanh(beta * x)` |
    | "hard_sigmoid" | `min(max(alpha * x + beta, 0), 1)` |
    | "leaky_relu", "elu", "thresholded_relu" | The op of that name, with `alpha` |

    With `clip`, a gate's sum is limited to [-clip, clip] before its activation.

    ```mlir
    %y, %h = gk.rnn %x, %w, %r activations ["relu"]
        : tensor<9x2x3xf32>, tensor<1x4x3xf32>, tensor<1x4x4xf32> -> tensor<9x1x2x4xf32>, tensor<1x2x4xf32>
    ```
  }];
}

def Gk_GruOp : Gk_RecurrentOp<"gru", 3, ["sigmoid", "tanh"], (ins UnitAttr:$linear_before_reset),
                              "(`linear_before_reset` $linear_before_reset^)?"> {
  let summary = "A layer of gated recurrent units";
  let description = [{
    This is `gk.rnn` with three gates, in the order z, r, n, and two activations f and g, by default
    sigmoid and tanh. Write `X = x W^T + Wb` and `R(h) = h R^T + Rb`. Each step computes:

    ```
    z = f(Xz + Rz(h))
    r = f(Xr + Rr(h))
    n = g(Xn + Rn(r * h)), or with linear_before_reset g(Xn + r * Rn(h))
    h = (1 - z) * n + z * h
    ```
  }];
}

def Gk_LstmOp : Gk_RecurrentOp<"lstm", 4, ["sigmoid", "tanh", "tanh"],
    (ins Optional<Gk_FloatTensor>:$initial_cell, Optional<Gk_FloatTensor>:$peepholes,
         UnitAttr:$input_forget),
    Gk_NamedOperand<"initial_cell">.syntax # Gk_NamedOperand<"peepholes">.syntax #
        "(`input_forget` $input_forget^)?"> {
  let summary = "A layer of long short-term memory";
  let description = [{
    This is `gk.rnn` with four gates, in the order i, o, f, n, and three activations f, g and k, by
    default sigmoid, tanh and tanh. It has a second state c, from `initial_cell` to `cell`, in the
    shape of h. `peepholes` is (D, 3 * H), and holds Pi, Po and Pf. With
    `S = x W^T + Wb + h R^T + Rb`, each step computes:

    ```
    i = f(Si + Pi * c)
    forget = f(Sf + Pf * c), or with input_forget 1 - i
    c = forget * c + i * g(Sn)
    h = f(So + Po * c) * k(c)
    ```
  }];
  let results = (outs Gk_FloatTensor:$output, Gk_FloatTensor:$hidden, Gk_FloatTensor:$cell);
}

def Gk_LinearAttentionOp : Gk_StructuredOp<"linear_attention", "", [AttrSizedOperandSegments]> {
  let summary = "Attention through a matrix of state, which each token updates and then reads";
  let description = [{
    The query is (B, T, Hq, K), the key (B, T, Hk, K), the value (B, T, H, V), and the state S is
    (B, H, K, V). The numbers of heads are static. Hk divides H, and of Hq and H one divides the other.
    Where there are too few heads, each is repeated in its place. For each token in turn, and each
    head:

    ```
    S = exp(decay) * S       if there is a decay, which broadcasts to (B, T, H, K)
    v = rate * (v - k S)     if there is a rate, which broadcasts to (B, T, H)
    S = S + k^T v
    output = scale * q S
    ```

    `output` is (B, T, max(Hq, H), V), and `state` is the last S. The optional `states` is
    (B, T, H, K, V), and holds S after each token.
  }];
  let arguments = (ins Gk_FloatTensor:$query, Gk_FloatTensor:$key, Gk_FloatTensor:$value,
                       Gk_FloatTensor:$initial_state, Optional<Gk_FloatTensor>:$decay,
                       Optional<Gk_FloatTensor>:$rate, Gk_RealAttr:$scale);
  let results = (outs Gk_FloatTensor:$output, Gk_FloatTensor:$state,
                      Optional<Gk_FloatTensor>:$states);
  let assemblyFormat = !strconcat(
      "$query `,` $key `,` $value `,` $initial_state ", Gk_NamedOperand<"decay">.syntax,
      Gk_NamedOperand<"rate">.syntax, [{
    `scale` $scale attr-dict `:` type($query) `,` type($key) `,` type($value) `,`
    type($initial_state) `->` type($output) `,` type($state) (`,` type($states)^)?
  }]);
}

def Gk_DetOp : Gk_StructuredOp<"det"> {
  let summary = "The determinant of each matrix";
  let description = [{
    The input is (batch..., N, N), and the result (batch...). It is the product of the pivots of
    Gaussian elimination, each of which is the largest of what is left of its column.
  }];
  let arguments = (ins Gk_FloatTensor:$input);
}

#endif // GK_DIALECT_RECURRENCEOPS_TD
