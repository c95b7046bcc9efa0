!n = tensor<1xi64>
!list = tensor<?xi64>

// Lists start, start - 1, ... 1, and twice the start. An element past 5000 is a bad index, which
// shows only once the list is complete.
func.func @countdown(%start: !n) -> (!list {gk.name = "list"}, !n) {
  %c0 = arith.constant 0 : index
  %limit = arith.constant 5001 : index
  %one = gk.constant dense<1> : !n
  %none = gk.iota axis 0 sizes(%c0) : !list
  %y:2 = scf.while (%n = %start, %list = %none) : (!n, !list) -> (!n, !list) {
    %size = gk.read_size %n at 0 : !n
    %goes = arith.cmpi sgt, %size, %c0 : index
    scf.condition(%goes) %n, %list : !n, !list
  } do {
  ^bb0(%n: !n, %list: !list):
    %longer = gk.concat %list, %n axis 0 : !list, !n -> !list
    %less = gk.sub %n, %one : !n
    scf.yield %less, %longer : !n, !list
  }
  %checked = gk.check_index %y#1 within %limit of "Gather" : !list
  %twice = gk.add %start, %start : !n
  return %checked, %twice : !list, !n
}

// Its size is in a float, but known before any kernel runs.
func.func @ramp(%length: tensor<f32> {gk.name = "length"}, %unread: !n) -> !list {
  %whole = gk.cast %length : tensor<f32> -> tensor<i64>
  %size = gk.read_size %whole at 0 : tensor<i64>
  %ramp = gk.iota axis 0 sizes(%size) : !list
  return %ramp : !list
}
