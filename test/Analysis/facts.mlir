// What a later op requires of sizes holds for the ops before it too, in whatever order they stand.

// RUN: gk-opt %s --gk-explain-sizes --mlir-disable-threading -o %t 2>&1 | FileCheck %s
// RUN: %python %S/Inputs/orders.py %s

// CHECK: y has the sizes (16, 1)
// CHECK: flat has the sizes (16, 1)
// CHECK: rows has the sizes (4, 4)
// CHECK: turned has the sizes (4, 4)
func.func @a_size_is_both_a_product_and_a_number(%x: tensor<?x4xf32>, %y: tensor<?x1xf32> loc("y"), %z: tensor<16x1xf32>) -> (tensor<4x?xf32>, tensor<16x2xf32>) {
  %n = gk.dim %y axis 0 : tensor<?x1xf32>
  %e = gk.exp %x : tensor<?x4xf32>
  %flat = gk.reshape %e sizes(%n) : tensor<?x4xf32> -> tensor<?x1xf32> loc("flat")
  %sum = gk.add %flat, %y : tensor<?x1xf32>
  %c2 = arith.constant 2 : index
  %half = arith.divsi %n, %c2 : index
  %quarter = arith.divsi %half, %c2 : index
  %rows = gk.reshape %sum sizes(%quarter) : tensor<?x1xf32> -> tensor<?x4xf32> loc("rows")
  %turned = gk.transpose %rows permutation [1, 0] : tensor<?x4xf32> -> tensor<4x?xf32> loc("turned")
  %joined = gk.concat %y, %z axis 1 : tensor<?x1xf32>, tensor<16x1xf32> -> tensor<16x2xf32>
  return %turned, %joined : tensor<4x?xf32>, tensor<16x2xf32>
}

// Each broadcast says that its two sizes are equal only once the first is known not to be 1.
// CHECK: f has the sizes (8)
// CHECK: last has the sizes (8)
func.func @a_number_travels_down_a_chain_of_broadcasts(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: tensor<?xf32>, %d: tensor<?xf32>, %e: tensor<?xf32>, %f: tensor<?xf32> loc("f"), %eight: tensor<8xf32>) -> (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) {
  %na = gk.dim %a axis 0 : tensor<?xf32>
  %nb = gk.dim %b axis 0 : tensor<?xf32>
  %nc = gk.dim %c axis 0 : tensor<?xf32>
  %nd = gk.dim %d axis 0 : tensor<?xf32>
  %ne = gk.dim %e axis 0 : tensor<?xf32>
  %nf = gk.dim %f axis 0 : tensor<?xf32>
  %5 = gk.broadcast_to %e sizes(%nf) : tensor<?xf32> -> tensor<?xf32> loc("last")
  %4 = gk.broadcast_to %d sizes(%ne) : tensor<?xf32> -> tensor<?xf32>
  %3 = gk.broadcast_to %c sizes(%nd) : tensor<?xf32> -> tensor<?xf32>
  %2 = gk.broadcast_to %b sizes(%nc) : tensor<?xf32> -> tensor<?xf32>
  %1 = gk.broadcast_to %a sizes(%nb) : tensor<?xf32> -> tensor<?xf32>
  %0 = gk.broadcast_to %eight sizes(%na) : tensor<8xf32> -> tensor<?xf32>
  return %5, %4, %3, %2, %1, %0 : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
}

// CHECK: both has the sizes (a[0])
// CHECK: left has the sizes (blocks(a[0] - 2, 2), 3)
// CHECK: right has the sizes (blocks(a[0] - 2, 2), 3)
func.func @what_was_derived_from_equal_sizes_is_equal(%a: tensor<?xf32> loc("a"), %b: tensor<?xf32> loc("b")) -> (tensor<?xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?xf32>) {
  %m = gk.dim %a axis 0 : tensor<?xf32>
  %n = gk.dim %b axis 0 : tensor<?xf32>
  %common = gk.broadcast_size %m, %n
  %both = gk.broadcast_to %b sizes(%common) : tensor<?xf32> -> tensor<?xf32> loc("both")
  %left = gk.windows %a axis 0 size 3 stride 2 dilation 1 : tensor<?xf32> -> tensor<?x3xf32> loc("left")
  %right = gk.windows %b axis 0 size 3 stride 2 dilation 1 : tensor<?xf32> -> tensor<?x3xf32> loc("right")
  %sum = gk.add %a, %b : tensor<?xf32>
  return %both, %left, %right, %sum : tensor<?xf32>, tensor<?x3xf32>, tensor<?x3xf32>, tensor<?xf32>
}

// CHECK: doubled has the sizes (asked * 2)
func.func @a_later_check_shows_a_size_not_to_be_negative(%sizes: tensor<1xi64>) -> (tensor<?xi32>, tensor<?xi32>) {
  %n = gk.read_size %sizes at 0 : tensor<1xi64> loc("asked")
  %twice = arith.addi %n, %n : index
  %doubled = gk.iota axis 0 sizes(%twice) : tensor<?xi32> loc("doubled")
  %single = gk.iota axis 0 sizes(%n) : tensor<?xi32>
  return %doubled, %single : tensor<?xi32>, tensor<?xi32>
}

// CHECK: padded has the sizes (10, 1)
// CHECK: larger has the sizes (7)
func.func @a_number_reaches_through_sums_and_choices(%x: tensor<?x1xf32>, %z: tensor<10x1xf32>, %zero: tensor<f32>) -> (tensor<?xi32>, tensor<10x2xf32>) {
  %padded = gk.pad %x with %zero low [1, 0] high [2, 0] : tensor<?x1xf32>, tensor<f32> -> tensor<?x1xf32> loc("padded")
  %n = gk.dim %x axis 0 : tensor<?x1xf32>
  %c4 = arith.constant 4 : index
  %isMore = arith.cmpi sgt, %n, %c4 : index
  %max = arith.select %isMore, %n, %c4 : index
  %larger = gk.iota axis 0 sizes(%max) : tensor<?xi32> loc("larger")
  %joined = gk.concat %padded, %z axis 1 : tensor<?x1xf32>, tensor<10x1xf32> -> tensor<10x2xf32>
  return %larger, %joined : tensor<?xi32>, tensor<10x2xf32>
}

// A size can be only one of two products. Which one follows from the order of the results.
// CHECK: turned has the sizes (first[1], first[0])
// CHECK: other has the sizes (second[0] * second[1])
func.func @one_size_is_two_products(%x: tensor<?x?xf32> loc("first"), %y: tensor<?x?xf32> loc("second"), %flat: tensor<?xf32>) -> (tensor<?x?xf32>, tensor<?xf32>) {
  %a = gk.dim %x axis 0 : tensor<?x?xf32>
  %b = gk.dim %x axis 1 : tensor<?x?xf32>
  %c = gk.dim %y axis 0 : tensor<?x?xf32>
  %d = gk.dim %y axis 1 : tensor<?x?xf32>
  %n = gk.dim %flat axis 0 : tensor<?xf32>
  %e = gk.exp %flat : tensor<?xf32>
  %matrix = gk.reshape %e sizes(%a, %b) : tensor<?xf32> -> tensor<?x?xf32>
  %sum = gk.add %matrix, %x : tensor<?x?xf32>
  %turned = gk.transpose %sum permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32> loc("turned")
  %count = arith.muli %c, %d : index
  %other = gk.reshape %flat sizes(%count) : tensor<?xf32> -> tensor<?xf32> loc("other")
  return %turned, %other : tensor<?x?xf32>, tensor<?xf32>
}

// No size is negative, which settles what exporters and padded windows ask of one.
// CHECK: same has the sizes (line[0], 3)
// CHECK: halved has the sizes (line[0], 2)
// CHECK: least has the sizes (line[0])
// CHECK: given has the sizes (line[0] + 1)
// CHECK: open has the sizes (unknown)
func.func @sizes_in_a_known_order(%x: tensor<?xf32> loc("line"), %zero: tensor<f32>) -> (tensor<?x3xf32>, tensor<?x2xf32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>) {
  %padded = gk.pad %x with %zero low [1] high [1] : tensor<?xf32>, tensor<f32> -> tensor<?xf32>
  %same = gk.windows %padded axis 0 size 3 stride 1 dilation 1 : tensor<?xf32> -> tensor<?x3xf32> loc("same")
  %twice = gk.concat %x, %x axis 0 : tensor<?xf32>, tensor<?xf32> -> tensor<?xf32>
  %longer = gk.pad %twice with %zero low [0] high [1] : tensor<?xf32>, tensor<f32> -> tensor<?xf32>
  %halved = gk.windows %longer axis 0 size 2 stride 2 dilation 1 : tensor<?xf32> -> tensor<?x2xf32> loc("halved")
  %n = gk.dim %x axis 0 : tensor<?xf32>
  %m = gk.dim %twice axis 0 : tensor<?xf32>
  %isLess = arith.cmpi slt, %n, %m : index
  %min = arith.select %isLess, %n, %m : index
  %least = gk.iota axis 0 sizes(%min) : tensor<?xi32> loc("least")
  %c1 = arith.constant 1 : index
  %inferred = arith.constant -1 : index
  %next = arith.addi %n, %c1 : index
  %isInferred = arith.cmpi eq, %next, %inferred : index
  %entry = arith.select %isInferred, %c1, %next : index
  %given = gk.iota axis 0 sizes(%entry) : tensor<?xi32> loc("given")
  %either = arith.select %isLess, %c1, %n : index loc("unknown")
  %open = gk.iota axis 0 sizes(%either) : tensor<?xi32> loc("open")
  return %same, %halved, %least, %given, %open : tensor<?x3xf32>, tensor<?x2xf32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>
}
