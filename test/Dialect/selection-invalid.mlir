// RUN: gk-opt %s --split-input-file --verify-diagnostics

func.func @more_than_the_row(%x: tensor<4xf32>) {
  // expected-error @below {{'count' is 5, but must lie between 0 and the size of axis 0 of (4)}}
  gk.argsort %x count [5] axis 0 : tensor<4xf32> -> tensor<5xi64>
  return
}

// -----

func.func @two_counts(%x: tensor<4xf32>) {
  // expected-error @below {{'count' is (1, 2), but needs one entry}}
  gk.argsort %x count [1, 2] axis 0 : tensor<4xf32> -> tensor<1xi64>
  return
}

// -----

func.func @too_long_a_row(%x: tensor<4294967297xi8>) {
  // expected-error @below {{a row has 4294967297 elements, but can have at most 4294967296}}
  gk.argsort %x count [1] axis 0 : tensor<4294967297xi8> -> tensor<1xi64>
  return
}

// -----

func.func @top_k_of_too_few(%x: tensor<4xf32>) {
  // expected-error @below {{asks for 5 elements, but the axis has only 4}}
  gk.top_k %x count [5] axis 0 : tensor<4xf32> -> tensor<5xf32>, tensor<5xi64>
  return
}

// -----

func.func @a_score_for_each_box(%boxes: tensor<1x5x4xf32>, %scores: tensor<1x2x6xf32>,
                                %limit: tensor<i64>, %iou: tensor<f32>) {
  // expected-error @below {{'scores' has shape (1, 2, 6)}}
  gk.non_max_suppression %boxes, %scores, %limit, %iou
      : tensor<1x5x4xf32>, tensor<1x2x6xf32>, tensor<i64>, tensor<f32> -> tensor<?x3xi64>
  return
}

// -----

func.func @another_width(%x: tensor<4xf32>) {
  // expected-error @below {{'f32' and 'i64' differ in width}}
  gk.bitcast %x : tensor<4xf32> -> tensor<4xi64>
  return
}
