// RUN: gk-check %s

// A tensor of more than 2^31 elements in memory, whose row r holds r * 7 + c modulo 256 in column c.
// Each kind of access reads it beyond that mark. 65,540 rows of 32,768 make 2,147,614,720.

!big = tensor<65540x32768xi8>
!wide = tensor<65540x32768xi32>

// CALL: 65539, 1; 32767 -> 20, 13; 21, 22, 7, 8; 20; 127
func.func @indices_pass_two_to_the_31(%rows: tensor<2xi32>, %column: tensor<i32>)
    -> (tensor<2x1xi8>, tensor<2x2xi8>, tensor<1xi8>, tensor<1x1xi8>)
    attributes {case.large, case.cpu = ""} {
  %r = gk.iota axis 0 : !wide
  %c = gk.iota axis 1 : !wide
  %seven = gk.constant dense<7> : !wide
  %scaled = gk.mul %r, %seven : !wide
  %sum = gk.add %scaled, %c : !wide
  %x = gk.cast %sum {gk.boundary} : !wide -> !big

  %corner = gk.slice %x starts [65539, 32767] steps [-1, 1] : !big -> tensor<2x1xi8>

  %picked = gk.gather %x, %rows axis 0 : !big, tensor<2xi32> -> tensor<2x32768xi8>
  %starts = gk.slice %picked starts [0, 0] steps [1, 1] : tensor<2x32768xi8> -> tensor<2x2xi8>

  %picks = gk.gather %x, %column axis 1 : !big, tensor<i32> -> tensor<65540xi8>
  %last = gk.slice %picks starts [65539] steps [1] : tensor<65540xi8> -> tensor<1xi8>

  %peaks = gk.reduce max %x axes [1] : !big -> tensor<65540x1xi8>
  %least = gk.reduce min %peaks axes [0] : tensor<65540x1xi8> -> tensor<1x1xi8>
  return %corner, %starts, %last, %least : tensor<2x1xi8>, tensor<2x2xi8>, tensor<1xi8>, tensor<1x1xi8>
}
