// RUN: gk-check %s

// One compiled function serves every size of a `?`, and refuses sizes that disagree.

// CALL: 10 in (1) -> 11, 12, 13
// CALL: 10, 20, 30 in (3) -> 11, 22, 33
// CALL: 10, 20 in (2) -> error: 'gk.broadcast_to'.* 2 and 3
// CALL: [] in (0) -> error: 'gk.broadcast_to'.* 0 and 3
// CALL: 10, 20, 30 in (3) -> 11, 22, 33
func.func @one_broadcasts_at_run_time(%x: tensor<?xf32>) -> tensor<3xf32> {
  %wide = gk.broadcast_to %x : tensor<?xf32> -> tensor<3xf32>
  %steps = gk.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %y = gk.add %wide, %steps : tensor<3xf32>
  return %y : tensor<3xf32>
}

// CALL: 1, 2 in (2, 1); 10, 20, 30 in (1, 3) -> 11, 21, 31, 12, 22, 32 in (2, 3)
// CALL: 1, 2 in (1, 2); 10, 20 in (2, 1) -> 11, 12, 21, 22 in (2, 2)
// CALL: 1 in (1, 1); 2 in (3, 37) -> 3 in (3, 37)
// CALL: 1 in (1, 3); [] in (0, 1) -> [] in (0, 3)
// CALL: 1 in (2, 4); 1 in (2, 3) -> error: 'gk.add_n'.* 4 and 3
func.func @either_side_broadcasts(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = gk.add_n %a, %b : tensor<?x?xi32>, tensor<?x?xi32> -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CALL: small in (1000); small in (1000)
// CALL: [] in (0); [] in (0) -> [] in (0)
// CALL: 1 in (1); 1 in (3) -> error: 'gk.sub'.* 1 and 3
func.func @primitives_do_not_broadcast(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.sub %a, %b : tensor<?xf32>
  return %y : tensor<?xf32>
}

// CALL: 0, 1; 1, 2, 3 -> [0, 0, 0], [1, 1, 1] in (1, 2, 3)
// CALL: 0, 1; 2, -1, -1 -> [0, 1], [0, 1] in (2, 2, 1)
// CALL: 0, 1; 0, 2, 5 -> [] in (0, 2, 5)
// CALL: 0, 1; 1, 4, 3 -> error: 'gk.expand'.* (2 and 4|4 and 2)
// CALL: 0, 1; -1, 2, 3 -> error: negative|below the least
// CALL: 0, 1; 1, 2, -2 -> error: negative|below the least
// CALL: 0, 1; 4294967296, 2, 4294967296 -> error: elements
func.func @expand_to_a_shape_tensor(%x: tensor<2x1xf32>, %shape: tensor<3xi64>)
    -> tensor<?x2x?xf32> {
  %y = gk.expand %x, %shape : tensor<2x1xf32>, tensor<3xi64> -> tensor<?x2x?xf32>
  return %y : tensor<?x2x?xf32>
}

// CALL: 7 in (1); 2, 3 -> 7 in (2, 3)
// CALL: 1, 2 in (2); 2, 2 -> 1, 2, 1, 2 in (2, 2)
// CALL: 1, 2 in (2); 2, 4 -> error: 'gk.expand'.* (2 and 4|4 and 8)
func.func @expand_by_tiling(%x: tensor<?xi32>, %shape: tensor<2xi64>)
    -> tensor<?x?xi32> attributes {case.target = "tile-only"} {
  %y = gk.expand %x, %shape : tensor<?xi32>, tensor<2xi64> -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CALL: 7 in (1); nan in (2, 3) -> 7 in (2, 3)
// CALL: 1, 2 in (2); 0 in (2, 2) -> 1, 2, 1, 2 in (2, 2)
// CALL: 1, 2 in (2); 0 in (2, 4) -> error: 'gk.expand_as'.* 2 and 4
func.func @expand_as(%x: tensor<?xi32>, %other: tensor<?x?xf32>) -> tensor<?x?xi32> {
  %y = gk.expand_as %x, %other : tensor<?xi32>, tensor<?x?xf32> -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CALL: 1, 2, 3 in (1, 3) -> 1, 2, 3
// CALL: 1 in (2, 3) -> error: 'gk.squeeze'.* (2 and 1|6 and 3)
func.func @squeeze_checks_the_dropped_size(%x: tensor<?x3xi32>) -> tensor<3xi32> {
  %y = gk.squeeze %x axis 0 : tensor<?x3xi32> -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// CALL: 1, 2, 3, 4 in (4); 2 -> 1, 2, 3, 4 in (2, 2)
// CALL: [] in (0); 0 -> [] in (0, 2)
// CALL: 1 in (5); 2 -> error: 'gk.reshape'.* (5 and 4|4 and 5)
func.func @reshape_checks_the_count(%x: tensor<?xi32>, %rows: tensor<i64>) -> tensor<?x2xi32> {
  %n = gk.read_size %rows at 0 : tensor<i64>
  %y = gk.reshape %x sizes(%n) : tensor<?xi32> -> tensor<?x2xi32>
  return %y : tensor<?x2xi32>
}

// CALL: 1, 2, 3, 4, 5, 6 in (6) -> [-1, -2], [-3, -4], [-5, -6] in (3, 2)
// CALL: 1 in (7) -> error: 'gk.reshape'.* 7 and 6
func.func @reshape_to_a_quotient(%x: tensor<?xi32>) -> tensor<3x?xi32> {
  %count = gk.dim %x axis 0 : tensor<?xi32>
  %three = arith.constant 3 : index
  %columns = arith.divsi %count, %three : index
  %rows = gk.reshape %x sizes(%columns) : tensor<?xi32> -> tensor<3x?xi32>
  %y = gk.neg %rows : tensor<3x?xi32>
  return %y : tensor<3x?xi32>
}

// CALL: 1, 2, 3, 4 in (4); 1 -> 2, 4
// CALL: 1, 2, 3, 4 in (4); 2 -> error: 'gk.slice'
// CALL: 1, 2, 3, 4 in (4); -1 -> error: 'gk.slice'
// CALL: 1, 2, 3, 4 in (4); 9223372036854775807 -> error: 'gk.slice'
func.func @slice_stays_within_its_input(%x: tensor<?xi32>, %start: tensor<i64>) -> tensor<2xi32> {
  %first = gk.read_size %start at 0 : tensor<i64>
  %y = gk.slice %x starts [%first] steps [2] : tensor<?xi32> -> tensor<2xi32>
  return %y : tensor<2xi32>
}

// CALL: 1, 2 in (2, 1); 3, 4, 5, 6 in (2, 2) -> 1, 3, 4, 2, 5, 6 in (2, 3)
// CALL: [] in (1, 0); 3, 4 in (1, 2) -> 3, 4 in (1, 2)
// CALL: 1 in (2, 1); 1 in (3, 1) -> error: 'gk.concat'.* 2 and 3
func.func @concat(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = gk.concat %a, %b axis 1 : tensor<?x?xi32>, tensor<?x?xi32> -> tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

// CALL: [] in (2, 0) -> 0 in (2, 1); [] in (1, 0); 0
// CALL: [] in (0, 2) -> [] in (0, 1); -inf in (1, 2); 0
// CALL: random in (1, 1)
// CALL: random in (5, 17)
// CALL: small in (3, 70001)
// CALL: small in (70001, 3)
func.func @reductions(%x: tensor<?x?xf32>) -> (tensor<?x1xf32>, tensor<1x?xf32>, tensor<1x1xf32>) {
  %rows = gk.reduce sum %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %columns = gk.reduce max %x axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  %all = gk.reduce sum %x axes [0, 1] : tensor<?x?xf32> -> tensor<1x1xf32>
  return %rows, %columns, %all : tensor<?x1xf32>, tensor<1x?xf32>, tensor<1x1xf32>
}

// CALL: 1000, 1001, 1002 in (1, 3) ~> 0.09003057, 0.2447285, 0.665241 in (1, 3)
// CALL: 5 in (3, 1) ~> 1 in (3, 1)
// CALL: 5 in (3, 250) ~> 4e-3 in (3, 250)
// CALL: 5 in (40, 5000) ~> 2e-4 in (40, 5000)
// CALL: [] in (2, 0) -> [] in (2, 0)
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.softmax %x axes [1] : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: 60000 in (1, 2) -> 60000 in (1)
// CALL: [] in (2, 0) -> nan in (2)
func.func @mean_counts_at_run_time(%x: tensor<?x?xf16>) -> tensor<?xf16> {
  %y = gk.mean %x axes [1] : tensor<?x?xf16> -> tensor<?xf16>
  return %y : tensor<?xf16>
}

// CALL: random in (1, 40)
// CALL: random in (67, 35)
// CALL: [] in (0, 3) -> [] in (3, 0)
func.func @transpose(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.transpose %x permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: small in (37, 300); small in (300, 65)
// CALL: small in (1, 1); small in (1, 1)
// CALL: [] in (2, 0); [] in (0, 3) -> 0 in (2, 3)
// CALL: 1 in (2, 1); 1 in (4, 3) -> error: 'gk.matmul'.* 1 and 4
func.func @matmul(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.matmul %a, %b : tensor<?x?xf32>, tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: 1, 2, 3, 4 in (4); 2, 0, 3 in (3) -> [3, 4], [1, 2], [0, 0] in (3, 2)
// CALL: 1 in (1); 0 in (1) -> 0 in (1, 2)
func.func @windows_and_gather(%x: tensor<?xi32>, %indices: tensor<?xi32>) -> tensor<?x2xi32> {
  %pairs = gk.windows %x axis 0 size 2 stride 1 dilation 1 : tensor<?xi32> -> tensor<?x2xi32>
  %y = gk.gather %pairs, %indices axis 0 : tensor<?x2xi32>, tensor<?xi32> -> tensor<?x2xi32>
  return %y : tensor<?x2xi32>
}

// CALL: 1 in (1, 1); 2 -> -1, 2; -1 in (1, 1, 1)
// CALL: 1 in (3, 1); 2 -> error: 'gk.concat'.* 3 and 1
func.func @size_is_tied_by_a_later_kernel(%x: tensor<?x1xf32>, %row: tensor<1x1xf32>)
    -> (tensor<1x2xf32>, tensor<?x1x1xf32>) {
  %y = gk.neg %x : tensor<?x1xf32>
  %joined = gk.concat %y, %row axis 1 : tensor<?x1xf32>, tensor<1x1xf32> -> tensor<1x2xf32>
  %windows = gk.windows %y axis 0 size 1 stride 1 dilation 1 : tensor<?x1xf32> -> tensor<?x1x1xf32>
  return %joined, %windows : tensor<1x2xf32>, tensor<?x1x1xf32>
}

// CALL: 0 in (2); 1, 2 in (2) -> -1, -2 in (2)
// CALL: 0 in (2); 1 in (3) -> error: (2 and 3|3 and 2)
func.func @overwrite_needs_the_same_sizes(%x: tensor<?xf32>, %new: tensor<?xf32>)
    -> (tensor<?xf32> {gk.overwrites = 0}) {
  %y = gk.neg %new : tensor<?xf32>
  return %y : tensor<?xf32>
}

// The exponentials of short rows wait in scratch, and those of long rows are computed again.
// CALL: random in (37, 131)
// CALL: random in (2, 32768)
// CALL: random in (2, 32769)
// CALL: [] in (3, 0)
func.func @values_wait_if_they_fit(%x: tensor<?x?xf16>) -> tensor<?x?xf16> {
  %rows = gk.dim %x axis 0 : tensor<?x?xf16>
  %columns = gk.dim %x axis 1 : tensor<?x?xf16>
  %wide = gk.cast %x : tensor<?x?xf16> -> tensor<?x?xf32>
  %e = gk.exp %wide : tensor<?x?xf32>
  %m = gk.reduce max %e axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %b = gk.broadcast_to %m sizes(%rows, %columns) : tensor<?x1xf32> -> tensor<?x?xf32>
  %d = gk.sub %e, %b : tensor<?x?xf32>
  %y = gk.cast %d : tensor<?x?xf32> -> tensor<?x?xf16>
  return %y : tensor<?x?xf16>
}

// Where nothing broadcasts, rows are walked as one. Each call joins other axes.
// CALL: small in (3, 5, 131); small in (3, 5, 131)
// CALL: small in (3, 5, 131); small in (1, 5, 131)
// CALL: small in (3, 5, 131); small in (3, 1, 131)
// CALL: small in (3, 5, 131); small in (3, 5, 1)
// CALL: small in (3, 5, 131); small in (3, 1, 1)
// CALL: small in (3, 1, 131); small in (3, 1, 131)
func.func @rows_join_at_run_time(%x: tensor<?x?x?xi32>, %y: tensor<?x?x?xi32>)
    -> tensor<?x?x?xi32> {
  %a = gk.dim %x axis 0 : tensor<?x?x?xi32>
  %b = gk.dim %x axis 1 : tensor<?x?x?xi32>
  %c = gk.dim %x axis 2 : tensor<?x?x?xi32>
  %all = gk.broadcast_to %y sizes(%a, %b, %c) : tensor<?x?x?xi32> -> tensor<?x?x?xi32>
  %z = gk.sub %x, %all : tensor<?x?x?xi32>
  return %z : tensor<?x?x?xi32>
}

// The first is large enough to be prefetched.
// CALL: random in (531, 523)
// CALL: random in (19, 3)
// CALL: random in (130, 65)
// CALL: random in (449, 9)
func.func @ragged_transpose(%x: tensor<?x?xf16>) -> tensor<?x?xf16> {
  %y = gk.transpose %x permutation [1, 0] : tensor<?x?xf16> -> tensor<?x?xf16>
  return %y : tensor<?x?xf16>
}

// A row ends in a mask, in pieces, or by reaching back. The last call repeats an operand.
// CALL: small in (3, 7); small in (7)
// CALL: small in (3, 64); small in (64)
// CALL: small in (3, 65); small in (65)
// CALL: small in (3, 95); small in (95)
// CALL: small in (3, 128); small in (128)
// CALL: small in (3, 255); small in (255)
// CALL: small in (3, 95); small in (1)
func.func @tails(%x: tensor<?x?xf16>, %row: tensor<?xf16>)
    -> (tensor<?x?xf16>, tensor<?x1xf16>, tensor<1x?xf16>) {
  %rows = gk.dim %x axis 0 : tensor<?x?xf16>
  %columns = gk.dim %x axis 1 : tensor<?x?xf16>
  %all = gk.broadcast_to %row sizes(%rows, %columns) : tensor<?xf16> -> tensor<?x?xf16>
  %y = gk.sub %x, %all : tensor<?x?xf16>
  %largest = gk.reduce max %y axes [1] : tensor<?x?xf16> -> tensor<?x1xf16>
  %sums = gk.reduce sum %y axes [0] : tensor<?x?xf16> -> tensor<1x?xf16>
  return %y, %largest, %sums : tensor<?x?xf16>, tensor<?x1xf16>, tensor<1x?xf16>
}

// A sum counts each element of a tail once, whichever register takes it.
// CALL: 1 in (2, 9) -> 9, 9 in (2, 1)
// CALL: 1 in (2, 31) -> 31, 31 in (2, 1)
// CALL: 1 in (2, 80) -> 80, 80 in (2, 1)
// CALL: 1 in (2, 113) -> 113, 113 in (2, 1)
// CALL: 1 in (2, 255) -> 255, 255 in (2, 1)
func.func @sum_of_tails(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

// Past 1 MB, a map and a reduction take their loops that prefetch.
// CALL: small in (2101, 130); small in (2101, 130)
func.func @prefetched_map(%x: tensor<?x?xf32>, %other: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %y = gk.add %x, %other : tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CALL: small in (2100, 130)
func.func @prefetched_sum(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  %y = gk.reduce sum %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  return %y : tensor<?x1xf32>
}

// An extreme may see an element twice, but none of another row.
// CALL: random in (40, 9); random in (40, 33)
// CALL: random in (40, 33); random in (40, 130)
// CALL: random in (40, 58); random in (40, 250)
// CALL: random in (40, 130); random in (40, 7)
func.func @extremes_of_tails(%x: tensor<?x?xf32>, %y: tensor<?x?xi16>)
    -> (tensor<?x1xf32>, tensor<?x1xi16>) {
  %most = gk.reduce max %x axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
  %least = gk.reduce min %y axes [1] : tensor<?x?xi16> -> tensor<?x1xi16>
  return %most, %least : tensor<?x1xf32>, tensor<?x1xi16>
}

// Each block of rows adds to the totals, also where the last columns are visited twice.
// CALL: 1 in (100, 33) -> 100 in (1, 33)
// CALL: 1 in (100, 250) -> 100 in (1, 250)
func.func @sum_of_last_columns(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  %y = gk.reduce sum %x axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
  return %y : tensor<1x?xf32>
}

// A tail must not reach back over what has been overwritten.
// CALL: 3 in (33) -> 6 in (33)
// CALL: 3 in (250) -> 6 in (250)
func.func @tail_in_place(%x: tensor<?xf32>) -> (tensor<?xf32> {gk.overwrites = 0}) {
  %y = gk.add %x, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}

// With AVX-512 the main loop takes 21 rows and the tail 5, which does not divide it.
// CALL: small in (22, 1)
// CALL: small in (26, 1)
// CALL: small in (49, 1)
// CALL: small in (129, 1)
func.func @tail_of_shared_vectors(%x: tensor<?x1xf32>) -> tensor<?x3xf32> {
  %rows = gk.dim %x axis 0 : tensor<?x1xf32>
  %y = gk.broadcast_to %x sizes(%rows) : tensor<?x1xf32> -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}

// The same for sums: with AVX2, the main loop takes 21 rows of the first and 42 of the second.
// CALL: 1 in (22, 3); 0 in (3); 1 in (43, 3); 0 in (3) -> 66 in (1, 1); 129 in (1, 1)
// CALL: 1 in (27, 3); 0 in (3); 1 in (53, 3); 0 in (3) -> 81 in (1, 1); 159 in (1, 1)
// CALL: 1 in (38, 3); 0 in (3); 1 in (80, 3); 0 in (3) -> 114 in (1, 1); 240 in (1, 1)
func.func @sum_of_shared_tails(%x: tensor<?x3xi16>, %a: tensor<3xi16>, %y: tensor<?x3xui8>,
                               %b: tensor<3xui8>) -> (tensor<1x1xi16>, tensor<1x1xui8>) {
  %xa = gk.add_n %x, %a : tensor<?x3xi16>, tensor<3xi16> -> tensor<?x3xi16>
  %yb = gk.add_n %y, %b : tensor<?x3xui8>, tensor<3xui8> -> tensor<?x3xui8>
  %first = gk.reduce sum %xa axes [0, 1] : tensor<?x3xi16> -> tensor<1x1xi16>
  %second = gk.reduce sum %yb axes [0, 1] : tensor<?x3xui8> -> tensor<1x1xui8>
  return %first, %second : tensor<1x1xi16>, tensor<1x1xui8>
}
