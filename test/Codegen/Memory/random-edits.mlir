// Whatever slots and schedules the verifier accepts give right results. In these graphs, many a
// kernel can then work in place, and many cannot.
// RUN: gk-check %s --edits=4 2> %t

!m = tensor<37x37xf32>
!column = tensor<37x1xf32>
!ids = tensor<37xi32>

func.func @transposes_and_scans(%x: !m, %y: !m) -> !m {
  %a = gk.neg %x {gk.boundary} : !m
  %turned = gk.transpose %y permutation [1, 0] : !m -> !m
  %b = gk.add %a, %turned {gk.boundary} : !m
  %c = gk.scan sum %b axis 1 {gk.boundary} : !m
  %d = gk.scan max %c axis 0 {gk.boundary} : !m
  %e = gk.transpose %d permutation [1, 0] {gk.boundary} : !m -> !m
  %f = gk.neg %e : !m
  return %f : !m
}

func.func @reductions_and_products(%x: !m, %y: !m) -> (!m, !column) {
  %a = gk.neg %x {gk.boundary} : !m
  %b = gk.add %a, %y : !m
  %total = gk.reduce sum %b axes [1] : !m -> !column
  %product = gk.matmul %x, %y : !m, !m -> !m
  %c = gk.add %product, %b {gk.boundary} : !m
  %top = gk.reduce max %c axes [1] : !m -> !column
  %wide = gk.broadcast_to %top : !column -> !m
  %d = gk.sub %c, %wide {gk.boundary} : !m
  %e = gk.neg %d : !m
  return %e, %total : !m, !column
}

func.func @scatters_and_gathers(%x: !m, %y: !m, %ids: !ids) -> !m {
  %a = gk.neg %x {gk.boundary} : !m
  %b = gk.scatter sum %a, %ids, %y : !m, !ids, !m
  %c = gk.scatter max %b, %ids, %b : !m, !ids, !m
  %d = gk.gather %c, %ids axis 0 {gk.boundary} : !m, !ids -> !m
  %e = gk.neg %d : !m
  return %e : !m
}
