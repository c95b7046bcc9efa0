// RUN: gk-check %s

// What is hidden never reaches a result. Queries of 0 give each visible key the same weight.

!q = tensor<1x1x3x1xf32>
!v = tensor<1x1x3x2xf32>

// CALL: 0; 1, 1, nan; [2, 4], [4, 8], [0, 0] ~> [2, 4], [3, 6], [nan, nan]
// CALL: 0; 1, 1, inf; [2, 4], [4, 8], [0, 0] ~> [2, 4], [3, 6], [nan, nan]
// CALL: 0; 1; [2, 4], [4, 8], [nan, -inf] ~> [2, 4], [3, 6], [nan, -inf]
// CALL: 0; 1; [2, 4], [inf, 8], [-inf, nan] ~> [2, 4], [inf, 6], [nan, nan]
func.func @causal(%q: !q, %k: !q, %v: !v) -> !v {
  %y = gk.attention %q, %k, %v causal : !q, !q, !v -> !v
  return %y : !v
}

// CALL: 0; nan, 1, 1; [nan, inf], [2, 4], [4, 8]; 0, 1, 1 ~> [3, 6], [3, 6], [3, 6]
// CALL: 0; nan; nan; 0 ~> 0
func.func @padding(%q: !q, %k: !q, %v: !v, %mask: tensor<3xi1>) -> !v {
  %y = gk.attention %q, %k, %v mask(%mask : tensor<3xi1>) : !q, !q, !v -> !v
  return %y : !v
}

// CALL: 0; inf, 1, 1; [nan, inf], [2, 4], [4, 8]; [-inf, -inf, -inf], [-inf, 0, -inf], [-inf, 0, 0] ~> [0, 0], [2, 4], [3, 6]
func.func @added_mask(%q: !q, %k: !q, %v: !v, %mask: tensor<3x3xf32>) -> !v {
  %y = gk.attention %q, %k, %v mask(%mask : tensor<3x3xf32>) : !q, !q, !v -> !v
  return %y : !v
}

// CALL: 0; 1; [2, 4], [4, 8], [1000, 1000]; 1, 1, 0 ~> [3, 6], [3, 6], [3, 6]
func.func @cap_does_not_lift_the_mask(%q: !q, %k: !q, %v: !v, %mask: tensor<3xi1>) -> !v {
  %y = gk.attention %q, %k, %v mask(%mask : tensor<3xi1>) softcap 1.0 : !q, !q, !v -> !v
  return %y : !v
}

!one = tensor<1x1x1x1xf32>
!row = tensor<1x1x1x3xf32>

// CALL: 1; 1, 2, 3; 1, 0, -inf ~> 2, 2, -inf; 1.761594, 0.9640276, -inf; 0.7615942, 0.9640276, 0.9950548
func.func @stages(%q: !one, %k: !q, %mask: tensor<3xf32>) -> (!row, !row, !row) {
  %a, %masked = gk.attention %q, %k, %k mask(%mask : tensor<3xf32>) softcap 1.0 stage 1
      : !one, !q, !q -> !one, !row
  %b, %both = gk.attention %q, %k, %k mask(%mask : tensor<3xf32>) softcap 1.0 stage 2
      : !one, !q, !q -> !one, !row
  %c, %capped = gk.attention %q, %k, %k mask(%mask : tensor<3xf32>) softcap 1.0 stage 4
      : !one, !q, !q -> !one, !row
  return %masked, %both, %capped : !row, !row, !row
}

// CALL: 0; nan, 1, 1; [nan, inf], [2, inf], [4, 8]; 0, 1, 1 ~> 3, inf
func.func @one_query(%q: !one, %k: !q, %v: !v, %mask: tensor<3xi1>) -> tensor<1x1x1x2xf32> {
  %y = gk.attention %q, %k, %v mask(%mask : tensor<3xi1>) : !one, !q, !v -> tensor<1x1x1x2xf32>
  return %y : tensor<1x1x1x2xf32>
}
