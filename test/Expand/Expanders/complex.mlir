// RUN: gk-opt %s --gk-expand | FileCheck %s --implicit-check-not=gk.concat

!pair = tensor<2xcomplex<f32>>

// CHECK-LABEL: @a_chain_stays_real_between_its_ends
// CHECK-NEXT:    gk.as_real %arg0 {{.*}}
// CHECK-NOT:     complex
// CHECK:         gk.as_real %arg1 {{.*}}
// CHECK-NOT:     complex
// CHECK:         gk.as_complex %{{.+}} : tensor<2x2xf32> -> tensor<2xcomplex<f32>>
// CHECK-NEXT:    return
func.func @a_chain_stays_real_between_its_ends(%a: !pair, %b: !pair, %mask: tensor<2xi1>) -> !pair {
  %n = gk.neg %a : !pair
  %s = gk.add %n, %b : !pair
  %p = gk.mul %s, %a : !pair
  %q = gk.div %p, %b : !pair
  %y = gk.select %mask, %q, %s : !pair
  return %y : !pair
}

// CHECK-LABEL: @a_splat_stays_small
// CHECK-NEXT:    gk.constant dense<[1.0{{.*}}, -2.0{{.*}}]> : tensor<2xf32>
// CHECK-NEXT:    gk.broadcast_to {{.*}} -> tensor<1000x2xf32>
// CHECK-NEXT:    gk.as_complex
// CHECK-NEXT:    return
func.func @a_splat_stays_small() -> tensor<1000xcomplex<f32>> {
  %z = gk.constant dense<(1.0, -2.0)> : tensor<1000xcomplex<f32>>
  return %z : tensor<1000xcomplex<f32>>
}

// CHECK-LABEL: @views_gain_an_axis
// CHECK-NEXT:    gk.as_real
// CHECK-NEXT:    gk.transpose %{{.+}} permutation [1, 0, 2]
// CHECK-NEXT:    gk.slice {{.*}} -> tensor<3x2x1xf32>
func.func @views_gain_an_axis(%z: tensor<2x3xcomplex<f32>>) -> tensor<3x2xf32> {
  %t = gk.transpose %z permutation [1, 0] : tensor<2x3xcomplex<f32>> -> tensor<3x2xcomplex<f32>>
  %y = gk.cast %t : tensor<3x2xcomplex<f32>> -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}
