// RUN: gk-opt %s --split-input-file --verify-diagnostics

!x = tensor<4xf32>
// expected-error @below {{has the attribute "gk.overwrites", where only 'gk.name', 'gk.size_names' or, on a result, 'gk.overwrites' may stand}}
func.func @argument_overwrites(%x: !x {gk.overwrites = 0}) -> !x {
  %y = gk.neg %x : !x
  return %y : !x
}

// -----

!x = tensor<4xf32>
// expected-error @below {{has a 'gk.name' that is not a string}}
func.func @name_is_a_number(%x: !x) -> (!x {gk.name = 1}) {
  %y = gk.neg %x : !x
  return %y : !x
}

// -----

!x = tensor<4xf32>
// expected-error @below {{result 0 overwrites argument 1 : i64, but needs an i64 index below 1}}
func.func @overwrites_no_argument(%x: !x) -> (!x {gk.overwrites = 1}) {
  %y = gk.neg %x : !x
  return %y : !x
}

// -----

// expected-error @below {{result 0 of type 'tensor<4xi32>' cannot overwrite an argument of type 'tensor<4xf32>'}}
func.func @overwrites_another_type(%x: tensor<4xf32>) -> (tensor<4xi32> {gk.overwrites = 0}) {
  %y = gk.cast %x : tensor<4xf32> -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// -----

!x = tensor<4xf32>
// expected-error @below {{results 0 and 1 both overwrite argument 0}}
func.func @overwrites_twice(%x: !x) -> (!x {gk.overwrites = 0}, !x {gk.overwrites = 0}) {
  %y = gk.neg %x : !x
  return %x, %y : !x, !x
}
