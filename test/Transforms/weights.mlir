// RUN: %python %S/Inputs/weights.py %s > %t.mlir
// RUN: gk-opt %t.mlir --gk-optimize --mlir-elide-resource-strings-if-larger=0 \
// RUN:   --mlir-elide-elementsattrs-if-larger=100 | FileCheck %s
// RUN: gk-opt %t.mlir --gk-optimize=copy-views | FileCheck %s --check-prefix=COPY
// RUN: grep -o '^func.func @[a-z_]*' %s | cut -d@ -f2 | xargs -I{} gk-run %t.mlir --entry={} --check

!w = tensor<300x300xf32>
!x = tensor<2x300xf32>

// CHECK-LABEL: @a_low_rank_update_is_merged
// CHECK-NEXT:    %[[W:.+]] = gk.constant {{.*}} : tensor<300x300xf32>
// CHECK-NEXT:    gk.matmul %arg0, %[[W]]
func.func @a_low_rank_update_is_merged(%x: !x) -> !x {
  %w = gk.constant dense_resource<base> : tensor<300x300xf32>
  %a = gk.constant dense_resource<dense_down> : tensor<300x4xf32>
  %b = gk.constant dense_resource<up> : tensor<4x300xf32>
  %update = gk.matmul %a, %b : tensor<300x4xf32>, tensor<4x300xf32> -> !w
  %sum = gk.add %w, %update : !w
  %turned = gk.transpose %sum permutation [1, 0] : !w -> !w
  %y = gk.matmul %x, %turned : !x, !w -> !x
  return %y : !x
}

// CHECK-LABEL: @a_low_rank_product_alone_stays
// CHECK:         gk.matmul
func.func @a_low_rank_product_alone_stays() -> !w {
  %a = gk.constant dense_resource<dense_down> : tensor<300x4xf32>
  %b = gk.constant dense_resource<up> : tensor<4x300xf32>
  %update = gk.matmul %a, %b : tensor<300x4xf32>, tensor<4x300xf32> -> !w
  return %update : !w
}

// CHECK-LABEL: @composites_and_gathers_of_a_weight
// CHECK-NEXT:    gk.constant {{.*}} : tensor<300x300xf32>
// CHECK-NEXT:    gk.constant {{.*}} : tensor<2x300xf32>
// CHECK-NEXT:    return
func.func @composites_and_gathers_of_a_weight() -> (!w, !x) {
  %w = gk.constant dense_resource<dense_logits> : tensor<300x300xf32>
  %ids = gk.constant dense<[7, 299]> : tensor<2xi64>
  %p = gk.softmax %w axes [1] : !w
  %rows = gk.gather %w, %ids axis 0 : !w, tensor<2xi64> -> !x
  return %p, %rows : !w, !x
}

// CHECK-LABEL: @a_view_is_copied_if_the_original_goes
// CHECK-NEXT:    %[[W:.+]] = gk.constant
// CHECK-NEXT:    gk.add %arg0, %[[W]]
func.func @a_view_is_copied_if_the_original_goes(%x: !w) -> !w {
  %w = gk.constant dense_resource<own> : tensor<300x300xf32>
  %turned = gk.transpose %w permutation [1, 0] : !w -> !w
  %y = gk.add %x, %turned : !w
  return %y : !w
}

// COPY-LABEL: @a_reshape_shares_its_data
// COPY-NEXT:    gk.constant dense_resource<flat> : tensor<300x300xf32>
// COPY-NEXT:    return
func.func @a_reshape_shares_its_data() -> !w {
  %flat = gk.constant dense_resource<flat> : tensor<90000xf32>
  %w = gk.reshape %flat : tensor<90000xf32> -> !w
  return %w : !w
}

// CHECK-LABEL: @a_product_reads_a_view_for_free
// CHECK:         gk.transpose
// COPY-LABEL:  @a_product_reads_a_view_for_free
// COPY-NEXT:     gk.constant dense_resource<folded
// COPY-NEXT:     gk.matmul
func.func @a_product_reads_a_view_for_free(%x: !x) -> !x {
  %w = gk.constant dense_resource<factor> : tensor<300x300xf32>
  %turned = gk.transpose %w permutation [1, 0] : !w -> !w
  %y = gk.matmul %x, %turned : !x, !w -> !x
  return %y : !x
}

// CHECK-LABEL: @a_shared_weight_is_not_copied
// CHECK:         gk.transpose
// COPY-LABEL:  @a_shared_weight_is_not_copied
// COPY:          gk.transpose
func.func @a_shared_weight_is_not_copied(%ids: tensor<2xi64>) -> !x {
  %table = gk.constant dense_resource<tied> : tensor<300x300xf32>
  %x = gk.gather %table, %ids axis 0 : !w, tensor<2xi64> -> !x
  %turned = gk.transpose %table permutation [1, 0] : !w -> !w
  %y = gk.matmul %x, %turned : !x, !w -> !x
  return %y : !x
}

// CHECK-LABEL: @a_narrowed_weight_folds_and_a_widened_one_stays
// CHECK-NEXT:    gk.constant {{.*}} : tensor<300x300xf16>
// CHECK-NEXT:    %[[HALF:.+]] = gk.constant {{.*}} : tensor<20x20xf16>
// CHECK-NEXT:    gk.cast %[[HALF]]
func.func @a_narrowed_weight_folds_and_a_widened_one_stays()
    -> (tensor<300x300xf16>, tensor<20x20xf32>) {
  %w = gk.constant dense_resource<wide> : tensor<300x300xf32>
  %narrow = gk.cast %w : !w -> tensor<300x300xf16>
  %half = gk.constant dense_resource<half> : tensor<20x20xf16>
  %wide = gk.cast %half : tensor<20x20xf16> -> tensor<20x20xf32>
  return %narrow, %wide : tensor<300x300xf16>, tensor<20x20xf32>
}

// CHECK-LABEL: @a_vector_of_halves_is_no_weight
// CHECK-NEXT:    gk.constant {{.*}} : tensor<512xf32>
// CHECK-NEXT:    return
func.func @a_vector_of_halves_is_no_weight() -> tensor<512xf32> {
  %variance = gk.constant dense_resource<variance> : tensor<512xf16>
  %wide = gk.cast %variance : tensor<512xf16> -> tensor<512xf32>
  %scale = gk.rsqrt %wide : tensor<512xf32>
  return %scale : tensor<512xf32>
}

// Its scales and its column sums fold, but no part of it becomes floats.
// CHECK-LABEL: @a_quantised_weight_stays_quantised
// CHECK-NEXT:    %[[Q:.+]] = gk.constant {{.*}} : tensor<30x30xi8>
// CHECK-NEXT:    gk.cast %[[Q]]
// CHECK-NEXT:    gk.constant {{.*}} : tensor<30xf32>
// CHECK-NEXT:    gk.broadcast_to
// CHECK-NEXT:    gk.mul
// CHECK-NEXT:    gk.slice
// CHECK-NEXT:    gk.constant {{.*}} : tensor<1x30xf32>
// CHECK-NEXT:    return
func.func @a_quantised_weight_stays_quantised() -> (tensor<10x30xf32>, tensor<1x30xf32>) {
  %q = gk.constant dense_resource<bytes> : tensor<30x30xi8>
  %wide = gk.cast %q : tensor<30x30xi8> -> tensor<30x30xf32>
  %squares = gk.constant dense_resource<squares> : tensor<30xf32>
  %scale = gk.sqrt %squares : tensor<30xf32>
  %scales = gk.broadcast_to %scale : tensor<30xf32> -> tensor<30x30xf32>
  %w = gk.mul %wide, %scales : tensor<30x30xf32>
  %third = gk.slice %w starts [0, 0] steps [1, 1] : tensor<30x30xf32> -> tensor<10x30xf32>
  %sums = gk.reduce sum %wide axes [0] : tensor<30x30xf32> -> tensor<1x30xf32>
  return %third, %sums : tensor<10x30xf32>, tensor<1x30xf32>
}

// CHECK-LABEL: @nibbles_stay_packed
// CHECK:         gk.and
// CHECK:         gk.shift_right
// CHECK:         gk.concat
// CHECK:         gk.cast
func.func @nibbles_stay_packed() -> tensor<30x60xf16> {
  %q = gk.constant dense_resource<nibbles> : tensor<30x30xui8>
  %mask = gk.constant dense<15> : tensor<30x30xui8>
  %four = gk.constant dense<4> : tensor<30x30xui8>
  %low = gk.and %q, %mask : tensor<30x30xui8>
  %high = gk.shift_right %q, %four : tensor<30x30xui8>
  %both = gk.concat %low, %high axis 1 : tensor<30x30xui8>, tensor<30x30xui8> -> tensor<30x60xui8>
  %w = gk.cast %both : tensor<30x60xui8> -> tensor<30x60xf16>
  return %w : tensor<30x60xf16>
}

// CHECK-LABEL: @a_weight_is_quantised_once
// CHECK-NEXT:    %[[Q:.+]] = gk.constant {{.*}} : tensor<30x30xi8>
// CHECK-NEXT:    gk.cast %[[Q]]
// CHECK-NEXT:    return
func.func @a_weight_is_quantised_once() -> tensor<30x30xf32> {
  %w = gk.constant dense_resource<trained> : tensor<30x30xf32>
  %rounded = gk.round %w : tensor<30x30xf32>
  %q = gk.cast %rounded : tensor<30x30xf32> -> tensor<30x30xi8>
  %back = gk.cast %q : tensor<30x30xi8> -> tensor<30x30xf32>
  return %back : tensor<30x30xf32>
}
