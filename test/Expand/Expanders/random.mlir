// RUN: gk-check %s

// With the key and the counter 0, Threefry-2x32 gives the words 0x6b200159 and 0x99ba4efe, which
// are its authors' known answer. The result is their first 53 bits.

// CALL: 0 -> 3769126584792905
func.func @known_answer(%seed: tensor<i64>) -> tensor<i64> {
  %u = gk.random_uniform %seed, %seed high 9007199254740992.0 : tensor<i64>, tensor<i64> -> tensor<f64>
  %bits = gk.cast %u : tensor<f64> -> tensor<i64>
  return %bits : tensor<i64>
}
