// RUN: gk-check %s

// A call that states no results is compared with the interpreter. `small` numbers have many ties.

// CALL: 1, nan, -0, -inf, 0, inf, -nan, -1, 1 -> 3, 7, 2, 4, 0, 8, 5, 1, 6; 1, 6, 5, 0, 8, 2, 4, 7, 3
func.func @special_values_keep_their_order(%x: tensor<9xf32>) -> (tensor<9xi64>, tensor<9xi64>) {
  %up = gk.argsort %x count [9] axis 0 : tensor<9xf32> -> tensor<9xi64>
  %down = gk.argsort %x count [9] axis 0 descending : tensor<9xf32> -> tensor<9xi64>
  return %up, %down : tensor<9xi64>, tensor<9xi64>
}

// CALL: 1, nan, -0, -inf, 0, -nan; 1, nan, -0, -inf, 0, -nan -> 3, 2, 4, 0, 1, 5; 1, 5, 0, 2, 4, 3
func.func @other_floats(%a: tensor<6xbf16>, %b: tensor<6xf64>) -> (tensor<6xi64>, tensor<6xi64>) {
  %0 = gk.argsort %a count [6] axis 0 : tensor<6xbf16> -> tensor<6xi64>
  %1 = gk.argsort %b count [6] axis 0 descending : tensor<6xf64> -> tensor<6xi64>
  return %0, %1 : tensor<6xi64>, tensor<6xi64>
}

// CALL: 4294967295, 0, 7; 18446744073709551615, 0, 7; 1, 0, 1 -> 1, 2, 0; 0, 2, 1; 1, 0, 2
func.func @unsigned(%a: tensor<3xui32>, %b: tensor<3xui64>, %c: tensor<3xi1>)
    -> (tensor<3xi64>, tensor<3xi64>, tensor<3xi64>) {
  %0 = gk.argsort %a count [3] axis 0 : tensor<3xui32> -> tensor<3xi64>
  %1 = gk.argsort %b count [3] axis 0 descending : tensor<3xui64> -> tensor<3xi64>
  %2 = gk.argsort %c count [3] axis 0 : tensor<3xi1> -> tensor<3xi64>
  return %0, %1, %2 : tensor<3xi64>, tensor<3xi64>, tensor<3xi64>
}

// CALL: random in (3, 1000)
// CALL: small in (70, 97)
// CALL: small in (2, 32)
// CALL: 5 in (2, 1)
// CALL: [] in (2, 0)
// CALL: [] in (0, 2)
func.func @whole_rows(%x: tensor<?x?xf32>) -> tensor<?x?xi64> {
  %n = gk.dim %x axis 1 : tensor<?x?xf32>
  %y = gk.argsort %x count [%n] axis 1 : tensor<?x?xf32> -> tensor<?x?xi64>
  return %y : tensor<?x?xi64>
}

// CALL: random in (2, 3000); 1
// CALL: random in (2, 3000); 70
// CALL: small in (2, 3000); 1499
// CALL: small in (3, 50); 50
// CALL: small in (3, 50); 0
// CALL: 9223372036854775807 in (1, 100); 3 -> 0, 1, 2 in (1, 3)
// CALL: -9223372036854775808 in (1, 100); 3 -> 0, 1, 2 in (1, 3)
// CALL: small in (3, 50); 51 -> error: 'gk.argsort'.*(more elements than the axis has: 51 and 50|asks for 51)
// CALL: small in (3, 50); -1 -> error: 'gk.argsort'
func.func @the_first_few(%x: tensor<?x?xi64>, %count: tensor<i64>) -> tensor<?x?xi64> {
  %k = gk.read_size %count at 0 : tensor<i64>
  %y = gk.argsort %x count [%k] axis 1 descending : tensor<?x?xi64> -> tensor<?x?xi64>
  return %y : tensor<?x?xi64>
}

// Every element beats all those before it.
// CALL: 1 -> 4999, 4998, 4997
func.func @a_rising_row(%step: tensor<f32>) -> tensor<3xi64> {
  %places = gk.iota axis 0 : tensor<5000xf32>
  %steps = gk.broadcast_to %step : tensor<f32> -> tensor<5000xf32>
  %x = gk.mul %places, %steps : tensor<5000xf32>
  %y = gk.argsort %x count [3] axis 0 descending : tensor<5000xf32> -> tensor<3xi64>
  return %y : tensor<3xi64>
}

func.func @a_middle_axis(%x: tensor<2x75x3xi8>) -> tensor<2x9x3xi64> {
  %y = gk.argsort %x count [9] axis 1 : tensor<2x75x3xi8> -> tensor<2x9x3xi64>
  return %y : tensor<2x9x3xi64>
}

func.func @a_row_of_two_axes(%x: tensor<7x9xf16>) -> tensor<63xi64> {
  %turned = gk.transpose %x permutation [1, 0] : tensor<7x9xf16> -> tensor<9x7xf16>
  %row = gk.reshape %turned : tensor<9x7xf16> -> tensor<63xf16>
  %y = gk.argsort %row count [63] axis 0 : tensor<63xf16> -> tensor<63xi64>
  return %y : tensor<63xi64>
}

func.func @into_its_own_input(%x: tensor<3x40xi64>) -> (tensor<3x40xi64> {gk.overwrites = 0}) {
  %y = gk.argsort %x count [40] axis 1 : tensor<3x40xi64> -> tensor<3x40xi64>
  return %y : tensor<3x40xi64>
}

func.func @an_edited_schedule(%x: tensor<5x99xf32>) -> tensor<5x20xi64> {
  %y = gk.kernel(%x) {gk.schedule = [#gk.sort<lanes = 64, block = 2, parts = 2>]}
      : (tensor<5x99xf32>) -> tensor<5x20xi64> {
  ^bb0(%a: tensor<5x99xf32>):
    %order = gk.argsort %a count [20] axis 1 : tensor<5x99xf32> -> tensor<5x20xi64>
    gk.yield %order : tensor<5x20xi64>
  }
  return %y : tensor<5x20xi64>
}

// CALL: 1, -0, inf; 15360, 32768 -> 1065353216, -2147483648, 2139095040; 1, -0
func.func @bitcast(%x: tensor<3xf32>, %bits: tensor<2xui16>) -> (tensor<3xi32>, tensor<2xf16>) {
  %0 = gk.bitcast %x : tensor<3xf32> -> tensor<3xi32>
  %1 = gk.bitcast %bits : tensor<2xui16> -> tensor<2xf16>
  return %0, %1 : tensor<3xi32>, tensor<2xf16>
}
