// Which form the search takes. Expand/Proof checks the values of each.
// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{expand} = gk-opt --split-input-file --verify-diagnostics --gk-expand=target
// RUN: %{expand}=images.json images.mlir | FileCheck images.mlir
// RUN: %{expand}=vectors.json vectors.mlir | FileCheck vectors.mlir
// RUN: %{expand}=matrices.json shared.mlir | FileCheck shared.mlir

// An approximation needs a 'max_error' that covers it.
// RUN: not gk-opt erf.mlir --gk-expand=target=vectors.json 2>&1 | FileCheck %s --check-prefix=EXACT
// EXACT: cannot expand 'gk.erf'
// RUN: sed 's/"version": 2/&, "max_error": 1e-5/' vectors.json > loose.json
// RUN: gk-opt erf.mlir --gk-expand=target=loose.json | FileCheck %s --check-prefix=LOOSE
// LOOSE: gk.tanh
// RUN: sed 's/"version": 2/&, "max_error": 1e-6/' vectors.json > tight.json
// RUN: gk-opt erf.mlir --gk-expand=target=tight.json | FileCheck %s --check-prefix=TIGHT --implicit-check-not=gk.tanh
// TIGHT: gk.reciprocal

// Neither integers that may not fit, nor a choice between values that may be NaN, get a form.
// RUN: not gk-opt unsafe.mlir --gk-expand=target=vectors.json 2>&1 | FileCheck %s --check-prefix=UNSAFE
// UNSAFE-DAG: 1 x 'gk.add'
// UNSAFE-DAG: 1 x 'gk.select'

// The second row is masked whole, and the squares of the norm are past 65504.
// RUN: gk-run block.mlir --target=half.json --check | FileCheck %s --check-prefix=HALF
// HALF: every result agrees
// RUN: %{expand}=half.json constants.mlir

// A norm that is spelt out in f32 is recognised, so that it takes such a form too.
// RUN: gk-opt block.mlir --gk-expand | gk-opt --gk-recognize=target=half.json | FileCheck %s --check-prefix=SPELT
// SPELT: gk.rms_norm

//--- images.json
{
  "version": 2,
  "types": ["f32"],
  "self_broadcasting": true,
  "ops": {
    "gk.conv": {"min_rank": 4, "limits": {"window": {"max": 3}, "strides": [1]}},
    "gk.average_pool": {"min_rank": 4, "limits": {"window": {"max": 4}}},
    "gk.add": true, "gk.mul": true, "gk.div": true, "gk.exp": true, "gk.erf": true, "gk.sigmoid": true,
    "gk.clip": true, "gk.pad": true, "gk.slice": true, "gk.reshape": true, "gk.transpose": true
  }
}

//--- images.mlir
// CHECK-LABEL: @what_the_target_has_beats_primitives
// CHECK-NOT:     gk.exp
// CHECK:         gk.sigmoid
// CHECK:         gk.erf
// CHECK:         gk.clip
func.func @what_the_target_has_beats_primitives(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = gk.silu %x : tensor<4xf32>
  %b = gk.gelu %a : tensor<4xf32>
  %y = gk.relu %b : tensor<4xf32>
  return %y : tensor<4xf32>
}

// CHECK-LABEL:   @a_mean_is_a_pool_of_pools
// CHECK-COUNT-2:   gk.average_pool {{.*}} window [4, 4]
// CHECK-NEXT:      return
func.func @a_mean_is_a_pool_of_pools(%x: tensor<1x2x16x16xf32>) -> tensor<1x2x1x1xf32> {
  %y = gk.mean %x axes [2, 3] keep_dims : tensor<1x2x16x16xf32> -> tensor<1x2x1x1xf32>
  return %y : tensor<1x2x1x1xf32>
}

// CHECK-LABEL:   @a_long_window_on_a_line
// CHECK-COUNT-2:   gk.conv {{.*}} tensor<1x1x1x3xf32> -> tensor<1x1x1x4xf32>
// CHECK-NOT:       gk.conv
// CHECK:           return
func.func @a_long_window_on_a_line(%x: tensor<1x1x9xf32>, %w: tensor<1x1x6xf32>) -> tensor<1x1x4xf32> {
  %y = gk.conv %x, %w strides [1] dilations [1] low [0] high [0] : tensor<1x1x9xf32>, tensor<1x1x6xf32> -> tensor<1x1x4xf32>
  return %y : tensor<1x1x4xf32>
}

// -----

func.func @a_last_resort_is_announced(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-warning @below {{1 x 'gk.erfc': the target needs the form 'erf', which loses the digits of a result near 0}}
  %y = gk.erfc %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- vectors.json
{
  "version": 2,
  "types": ["f32", "i32", "i1"],
  "self_broadcasting": true,
  "ops": {
    "gk.add": true, "gk.mul": true, "gk.reciprocal": true, "gk.tanh": true, "gk.max": true, "gk.min": true,
    "gk.compare": true, "gk.cast": true, "gk.take": true, "gk.matmul": true
  }
}

//--- vectors.mlir
// CHECK-LABEL: @token_ids_fit
// CHECK-NEXT:    %[[IDS:.+]] = gk.cast %arg1 : tensor<3xi64> -> tensor<3xi32>
// CHECK-NEXT:    gk.take %arg0, %[[IDS]]
func.func @token_ids_fit(%table: tensor<9x2xf32>, %ids: tensor<3xi64>) -> tensor<3x2xf32> {
  %rows = arith.constant 9 : index
  %valid = gk.check_index %ids within %rows : tensor<3xi64>
  %y = gk.take %table, %valid axis 0 : tensor<9x2xf32>, tensor<3xi64> -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// CHECK-LABEL: @small_integers_fit
// CHECK:         gk.mul {{.*}} : tensor<3xi32>
// CHECK-NEXT:    gk.cast {{.*}} -> tensor<3xi64>
func.func @small_integers_fit(%x: tensor<3xi8>) -> tensor<3xi64> {
  %wide = gk.cast %x : tensor<3xi8> -> tensor<3xi64>
  %y = gk.mul %wide, %wide : tensor<3xi64>
  return %y : tensor<3xi64>
}

// CHECK-LABEL: @a_divisor_stays_one_number
// CHECK:         gk.constant dense<2.500000e-01>
// CHECK:         gk.mul
func.func @a_divisor_stays_one_number(%x: tensor<512x512xf32>) -> tensor<512x512xf32> {
  %four = gk.constant dense<4.0> : tensor<512x512xf32>
  %y = gk.div %x, %four : tensor<512x512xf32>
  return %y : tensor<512x512xf32>
}

// CHECK-LABEL: @a_sum_is_a_product_with_ones
// CHECK:         gk.matmul %arg0, %{{.+}} : tensor<2x5xf32>, tensor<5x1xf32>
func.func @a_sum_is_a_product_with_ones(%x: tensor<2x5xf32>) -> tensor<2x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<2x5xf32> -> tensor<2x1xf32>
  return %y : tensor<2x1xf32>
}

// CHECK-LABEL: @a_choice_of_finite_values
// CHECK:         gk.compare ne %arg0, %arg0
// CHECK-NOT:     gk.select
func.func @a_choice_of_finite_values(%x: tensor<2xf32>) -> tensor<2xf32> {
  %low = gk.constant dense<-3.0e38> : tensor<2xf32>
  %zero = gk.constant dense<0.0> : tensor<2xf32>
  %bad = gk.is_nan %x : tensor<2xf32> -> tensor<2xi1>
  %y = gk.select %bad, %low, %zero : tensor<2xf32>
  return %y : tensor<2xf32>
}

//--- erf.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = gk.erf %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

//--- unsafe.mlir
func.func @main(%i: tensor<4xi64>, %c: tensor<4xi1>, %x: tensor<4xf32>, %y: tensor<4xf32>)
    -> (tensor<4xi64>, tensor<4xf32>) {
  %sum = gk.add %i, %i : tensor<4xi64>
  %choice = gk.select %c, %x, %y : tensor<4xf32>
  return %sum, %choice : tensor<4xi64>, tensor<4xf32>
}

//--- matrices.json
{"version": 1, "ops": {"primitives": true, "gk.broadcast_to": false, "gk.tile": false}}

//--- shared.mlir
// CHECK-LABEL: @a_batch_shares_its_weight
// CHECK-NOT:     gk.concat
// CHECK:         gk.matmul %{{.+}}, %arg1 : tensor<24x4xf32>, tensor<4x5xf32>
func.func @a_batch_shares_its_weight(%x: tensor<8x3x4xf32>, %w: tensor<4x5xf32>) -> tensor<8x3x5xf32> {
  %y = gk.dense %x, %w : tensor<8x3x4xf32>, tensor<4x5xf32> -> tensor<8x3x5xf32>
  return %y : tensor<8x3x5xf32>
}

//--- half.json
{"version": 2, "types": ["f16", "i1"], "ops": {"primitives": true}}

//--- block.mlir
!rows = tensor<2x4xf32>
func.func @main(%x: !rows) -> !rows {
  %large = gk.constant dense<1000.0> : !rows
  %gamma = gk.constant dense<1.0> : tensor<4xf32>
  %lowest = gk.constant dense<-3.0e38> : !rows
  %hidden = gk.constant dense<[[0.0, 0.0, 1.0, 1.0], [1.0, 1.0, 1.0, 1.0]]> : !rows
  %wide = gk.mul %x, %large : !rows
  %normal, %rstd = gk.rms_norm %wide, %gamma axis -1 epsilon 1.0e-6 : !rows, tensor<4xf32> -> !rows, tensor<2x1xf32>
  %mask = gk.mul %hidden, %lowest : !rows
  %scores = gk.add %normal, %mask : !rows
  %y = gk.softmax %scores axes [1] : !rows
  return %y : !rows
}

//--- constants.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %large = gk.constant dense<1.0e5> : tensor<4xf32>
  %small = gk.constant dense<1.0e-12> : tensor<4xf32>
  // expected-warning @below {{'gk.div' reads a constant of size 1.0e+05, which saturates in f16}}
  %a = gk.div %x, %large : tensor<4xf32>
  // expected-warning @below {{'gk.add' reads a constant of size 1.0e-12, which becomes 0 in f16}}
  %y = gk.add %a, %small : tensor<4xf32>
  return %y : tensor<4xf32>
}
