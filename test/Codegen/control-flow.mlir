// RUN: gk-check %s
// RUN: gk-check %s --edits=1 2> %t

!v = tensor<?xf32>
!n = tensor<i64>

// CALL: 1; 1, 2 in (2) -> -1, -2 in (2)
// CALL: 0; 1, 2 in (2) -> 1, 2 in (2)
func.func @computed_condition(%flag: tensor<i1>, %x: !v) -> !v {
  %zero = arith.constant 0 : index
  %byte = gk.cast %flag : tensor<i1> -> tensor<i8>
  %read = gk.read_size %byte at 0 : tensor<i8>
  %holds = arith.cmpi ne, %read, %zero : index
  %y = scf.if %holds -> !v {
    %negated = gk.neg %x : !v
    scf.yield %negated : !v
  } else {
    scf.yield %x : !v
  }
  return %y : !v
}

// CALL: 1, 2, 3, 4, 5, 6 in (3, 2) -> 1, 2, 4, 6, 9, 12 in (3, 2); 9, 12
// CALL: [] in (0, 2) -> [] in (0, 2); 0, 0
func.func @rows_are_read_and_written(%x: tensor<?x2xf32>) -> (tensor<?x2xf32>, tensor<1x2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = gk.dim %x axis 0 : tensor<?x2xf32>
  %zeros = gk.constant dense<0.0> : tensor<1x2xf32>
  %blank = gk.broadcast_to %zeros sizes(%rows) : tensor<1x2xf32> -> tensor<?x2xf32>
  %y:2 = scf.for %i = %c0 to %rows step %c1 iter_args(%stack = %blank, %sum = %zeros)
      -> (tensor<?x2xf32>, tensor<1x2xf32>) {
    %row = gk.slice %x starts [%i, 0] steps [1, 1] : tensor<?x2xf32> -> tensor<1x2xf32>
    %next = gk.add %sum, %row : tensor<1x2xf32>
    %scalar = gk.from_size %i : !n
    %at = gk.reshape %scalar : !n -> tensor<1xi64>
    %more = gk.scatter %stack, %at, %next : tensor<?x2xf32>, tensor<1xi64>, tensor<1x2xf32>
    scf.yield %more, %next : tensor<?x2xf32>, tensor<1x2xf32>
  }
  return %y#0, %y#1 : tensor<?x2xf32>, tensor<1x2xf32>
}

// CALL: 3; 1; 2; 3 -> 1; 2; 3
// CALL: 4; 1; 2; 3 -> 2; 3; 1
// CALL: -1; 1; 2; 3 -> 1; 2; 3
func.func @carried_values_rotate(%trips: !n, %a: !n, %b: !n, %c: !n) -> (!n, !n, !n) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = gk.read_size %trips at 0 : !n
  %y:3 = scf.for %i = %c0 to %end step %c1 iter_args(%p = %a, %q = %b, %r = %c) -> (!n, !n, !n) {
    scf.yield %q, %r, %p : !n, !n, !n
  }
  return %y#0, %y#1, %y#2 : !n, !n, !n
}

// CALL: 20 -> 20, 10, 5, 2, 1 in (5)
// CALL: 0 -> [] in (0)
func.func @a_while_loop_appends(%start: tensor<1xi64>) -> tensor<?xi64> {
  %c0 = arith.constant 0 : index
  %two = gk.constant dense<2> : tensor<1xi64>
  %none = gk.iota axis 0 sizes(%c0) : tensor<?xi64>
  %y:2 = scf.while (%n = %start, %list = %none)
      : (tensor<1xi64>, tensor<?xi64>) -> (tensor<1xi64>, tensor<?xi64>) {
    %size = gk.read_size %n at 0 : tensor<1xi64>
    %goes = arith.cmpi sgt, %size, %c0 : index
    scf.condition(%goes) %n, %list : tensor<1xi64>, tensor<?xi64>
  } do {
  ^bb0(%n: tensor<1xi64>, %list: tensor<?xi64>):
    %longer = gk.concat %list, %n axis 0 : tensor<?xi64>, tensor<1xi64> -> tensor<?xi64>
    %half = gk.div %n, %two : tensor<1xi64>
    scf.yield %half, %longer : tensor<1xi64>, tensor<?xi64>
  }
  return %y#1 : tensor<?xi64>
}

// Neither the check nor the memory of a side that does not run can fail the call.
// CALL: 0; 4611686018427387904; 1, 2 in (2); 1, 2, 3 in (3) -> 3
// CALL: 0; -5; 1, 2 in (2); 1, 2, 3 in (3) -> 3
// CALL: 1; 2; 1, 2 in (2); 1, 2 in (2) -> 12
// CALL: 1; 2; 1, 2 in (2); 1, 2, 3 in (3) -> error: 'gk.add'.* 2 and 3
func.func @checks_belong_to_their_body(%flag: !n, %count: !n, %x: !v, %y: !v) -> tensor<1x1xf32> {
  %c0 = arith.constant 0 : index
  %negated = gk.neg %flag : !n
  %read = gk.read_size %negated at 0 : !n
  %holds = arith.cmpi ne, %read, %c0 : index
  %total = scf.if %holds -> tensor<1x1xf32> {
    %n = gk.read_size %count at 0 : !n
    %sum = gk.add %x, %y : !v
    %columns = gk.dim %sum axis 0 : !v
    %wide = gk.broadcast_to %sum sizes(%n, %columns) {gk.boundary} : !v -> tensor<?x?xf32>
    %all = gk.reduce sum %wide axes [0, 1] : tensor<?x?xf32> -> tensor<1x1xf32>
    scf.yield %all : tensor<1x1xf32>
  } else {
    %all = gk.reduce sum %x axes [0] : !v -> tensor<1xf32>
    %square = gk.reshape %all : tensor<1xf32> -> tensor<1x1xf32>
    scf.yield %square : tensor<1x1xf32>
  }
  return %total : tensor<1x1xf32>
}

// The argument is overwritten only after the last trip's check.
// CALL: 5, 6; 0 -> 6, 7; 2
// CALL: 5, 6; 1 -> error: 'Gather'.* 2 and 2
func.func @an_index_fails_on_the_last_trip(%state: tensor<2xi64>, %first: !n)
    -> (tensor<2xi64> {gk.overwrites = 0}, !n) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %one = gk.constant dense<1> : !n
  %ones = gk.constant dense<1> : tensor<2xi64>
  %new = gk.add %state, %ones : tensor<2xi64>
  %last = scf.for %i = %c0 to %c2 step %c1 iter_args(%index = %first) -> !n {
    %checked = gk.check_index %index within %c2 of "Gather" : !n
    %next = gk.add %checked, %one : !n
    scf.yield %next : !n
  }
  return %new, %last : tensor<2xi64>, !n
}

// CALL: 2; 5 -> -5
// CALL: 0; 5 -> error: 'scf.for' op .*step
func.func @a_step_is_positive(%step: !n, %x: !n) -> !n {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %by = gk.read_size %step at 0 : !n
  %y = scf.for %i = %c0 to %c5 step %by iter_args(%old = %x) -> !n {
    %new = gk.neg %old : !n
    scf.yield %new : !n
  }
  return %y : !n
}

// CALL: 1, 2, 0 -> 0, 1, 2 in (3); 3
// CALL: 0, 0, 0 -> [] in (0); 0
// CALL: 1, -4, 0 -> error: 'gk.iota'.*-3
func.func @a_computed_size(%parts: tensor<3xi64>) -> (!v, tensor<1xf32>) {
  %sum = gk.reduce sum %parts axes [0] : tensor<3xi64> -> tensor<1xi64>
  %n = gk.read_size %sum at 0 : tensor<1xi64>
  %ramp = gk.iota axis 0 sizes(%n) : !v
  %total = gk.reduce sum %ramp axes [0] : !v -> tensor<1xf32>
  return %ramp, %total : !v, tensor<1xf32>
}

// The caller's buffer has the size of %y, which the first kernel cannot yet know to be that of %x.
// CALL: 1; 1, 2 in (2); 3, 4 in (2) -> -1, -2 in (2)
// CALL: 1; 1 in (5000); 3, 4 in (2) -> error: 'gk.reshape'
func.func @a_result_waits_for_its_check(%flag: !n, %x: !v, %y: !v) -> !v {
  %negated = gk.neg %x : !v
  %computed = gk.neg %flag : !n
  %late = gk.read_size %computed at 0 : !n
  %size = gk.dim %y axis 0 : !v
  %holds = arith.cmpi eq, %late, %late : index
  %same = arith.select %holds, %size, %late : index
  %result = gk.reshape %negated sizes(%same) : !v -> !v
  return %result : !v
}
