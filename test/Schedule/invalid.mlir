// RUN: gk-opt %s --gk-schedule --split-input-file --verify-diagnostics
// RUN: gk-opt %s --gk-lower-to-llvm --split-input-file --verify-diagnostics

func.func @not_a_list(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has a gk.schedule that is #gk.map, but needs a list of 1, with a schedule for each of its loop nests}}
  %y = gk.kernel(%x) {gk.schedule = #gk.map<>}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.neg %a : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @missing_nest(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{that is a list of 0, but needs a list of 1}}
  %y = gk.kernel(%x) {gk.schedule = []}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.neg %a : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @not_a_schedule(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{"tile" is no schedule for a nest that reduces nothing, which needs #gk.map or #gk.tile}}
  %y = gk.kernel(%x) {gk.schedule = ["tile"]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @map_of_a_reduction(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{cannot obey its schedule for nest 0, whose axes are [?, ? reduced]: #gk.map is no schedule for a reduction, which needs #gk.row, #gk.column, #gk.window or #gk.split}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @tile_of_one_axis(%x: tensor<64xf32>) -> tensor<64xf32> {
  // expected-error @below {{#gk.tile is no schedule for a nest of one axis that reduces nothing, which needs #gk.map}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.tile<>]}
      : (tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%a: tensor<64xf32>):
    %b = gk.neg %a : tensor<64xf32>
    gk.yield %b : tensor<64xf32>
  }
  return %y : tensor<64xf32>
}

// -----

func.func @row_of_a_scan(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{#gk.row is no schedule for a scan, which needs #gk.scan}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.row<>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.scan sum %a axis 1 : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @no_lanes(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{#gk.map has lanes = 0, but needs a power of two from 1 to 128}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<lanes = 0>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.neg %a : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @odd_lanes(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{#gk.row has lanes = 3, but needs a power of two from 1 to 128}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.row<lanes = 3>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @huge_lanes(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has lanes = 1099511627776, but needs a power of two from 1 to 128}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.scan<lanes = 1099511627776>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.scan sum %a axis 1 : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @axis_out_of_range(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has order = [0, 2], but needs each number from 0 to 1 once: the axes are [?, ?]}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<order = [0, 2]>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @row_along_a_kept_axis(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  // expected-error @below {{has order = [0, 1], but needs a reduced axis last: the axes are [? reduced, ?]}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.row<order = [0, 1]>]}
      : (tensor<?x?xf32>) -> tensor<1x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
    gk.yield %b : tensor<1x?xf32>
  }
  return %y : tensor<1x?xf32>
}

// -----

func.func @rows_along_the_columns(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has row_axis = 1, but needs an axis from 0 to 1 other than the innermost, which is 1}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.tile<row_axis = 1>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @huge_tile(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has rows = 4096, but needs a number from 1 to 256}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.tile<rows = 4096>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @open_rows_in_one_vector(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has vector_axes = 2, but needs 1: a vector spans several axes only if}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<vector_axes = 2>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.transpose %a permutation [1, 0] : tensor<?x?xf32> -> tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @batch_cuts_a_vector(%x: tensor<?x3xf32>) -> tensor<1x3xf32> {
  // expected-error @below {{has batch = 2, but needs a number from 3 to 4096: a vector of two axes holds all the columns}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.column<vector_axes = 2, batch = 2>]}
      : (tensor<?x3xf32>) -> tensor<1x3xf32> {
  ^bb0(%a: tensor<?x3xf32>):
    %b = gk.reduce sum %a axes [0] : tensor<?x3xf32> -> tensor<1x3xf32>
    gk.yield %b : tensor<1x3xf32>
  }
  return %y : tensor<1x3xf32>
}

// -----

func.func @sum_would_drift(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  // expected-error @below {{has block = 513, but needs a number from 1 to 512: a longer run of a sum would drift}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.column<block = 513>]}
      : (tensor<?x?xf32>) -> tensor<1x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
    gk.yield %b : tensor<1x?xf32>
  }
  return %y : tensor<1x?xf32>
}

// -----

func.func @negative_threshold(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has prefetch = -1, but needs 0 or more}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.map<prefetch = from -1>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.neg %a : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @too_many_passes(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{has partial = [#gk.row, #gk.row], but needs a list of 1, with a #gk.row or #gk.column for each pass that reduces}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.split<partial = [#gk.row<>, #gk.row<>]>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @chunks_come_first(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{but needs axis 0, which counts the chunks, first and a reduced axis last}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.split<partial = [#gk.row<order = [1, 0, 2]>]>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @nothing_to_finish(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{has finish = #gk.map, but needs none: the last pass reduces}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.split<finish = #gk.map<>>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @long_narrow_scan(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{has wide_total = false, but needs true, unless the sum is known to have at most 32 terms}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when terms in [0, 33] use #gk.scan<wide_total = false>, otherwise auto>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.scan sum %a axis 1 : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @narrow_product(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{but needs true for a product of floats}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.scan<wide_total = false>]}
      : (tensor<8xf32>) -> tensor<8xf32> {
  ^bb0(%a: tensor<8xf32>):
    %b = gk.scan product %a axis 0 : tensor<8xf32>
    gk.yield %b : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// -----

func.func @condition_too_weak(%x: tensor<?x?xf32>) -> tensor<1x?xf32> {
  // expected-error @below {{#gk.map is no schedule for a reduction}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when terms in [1, 2] use #gk.map<>, otherwise auto>]}
      : (tensor<?x?xf32>) -> tensor<1x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [0] : tensor<?x?xf32> -> tensor<1x?xf32>
    gk.yield %b : tensor<1x?xf32>
  }
  return %y : tensor<1x?xf32>
}

// -----

func.func @unknown_quantity(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{has a condition on depth, but needs one on results or terms}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<when depth = 1 use auto, otherwise auto>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @repeated_quantity(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{has a condition on terms twice in one version, but needs it once}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when terms = 1 and terms = 2 use auto, otherwise auto>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @overlapping_ranges(%x: tensor<?x?xf32>) -> tensor<?x1xf32> {
  // expected-error @below {{has a condition on terms in [5, 9], but needs bounds that rise from 0, with no overlap}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when terms in [1, 5] or [5, 9] use auto, otherwise auto>]}
      : (tensor<?x?xf32>) -> tensor<?x1xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.reduce sum %a axes [1] : tensor<?x?xf32> -> tensor<?x1xf32>
    gk.yield %b : tensor<?x1xf32>
  }
  return %y : tensor<?x1xf32>
}

// -----

func.func @version_that_never_runs(%x: tensor<64xf32>) -> tensor<64xf32> {
  // expected-error @below {{has unit = 0, but needs a number from 1 to 1073741824}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions<
      when points = 5 use #gk.map<unit = 0>, otherwise auto>]}
      : (tensor<64xf32>) -> tensor<64xf32> {
  ^bb0(%a: tensor<64xf32>):
    %b = gk.neg %a : tensor<64xf32>
    gk.yield %b : tensor<64xf32>
  }
  return %y : tensor<64xf32>
}

// -----

func.func @too_many_versions(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-error @below {{makes 33 versions of the nest, but it can have at most 32}}
  %y = gk.kernel(%x) {gk.schedule = [#gk.versions< when points = 2 use auto,
      when points = 3 use auto, when points = 4 use auto, when points = 5 use auto,
      when points = 6 use auto, when points = 7 use auto, when points = 8 use auto,
      when points = 9 use auto, when points = 10 use auto, when points = 11 use auto,
      when points = 12 use auto, when points = 13 use auto, when points = 14 use auto,
      when points = 15 use auto, when points = 16 use auto, when points = 17 use auto,
      when points = 18 use auto, when points = 19 use auto, when points = 20 use auto,
      when points = 21 use auto, when points = 22 use auto, when points = 23 use auto,
      when points = 24 use auto, when points = 25 use auto, when points = 26 use auto,
      when points = 27 use auto, when points = 28 use auto, when points = 29 use auto,
      when points = 30 use auto, when points = 31 use auto, when points = 32 use auto,
      when points = 33 use auto, otherwise auto>]}
      : (tensor<?x?xf32>) -> tensor<?x?xf32> {
  ^bb0(%a: tensor<?x?xf32>):
    %b = gk.neg %a : tensor<?x?xf32>
    gk.yield %b : tensor<?x?xf32>
  }
  return %y : tensor<?x?xf32>
}

// -----

func.func @narrow_scatter(%x: tensor<4xf32>, %ids: tensor<33xi32>, %u: tensor<33xf32>)
    -> tensor<4xf32> {
  // expected-error @below {{nest 1, whose axes are [1, 33 reduced]: #gk.scatter has wide_rows = none, but needs all or crowded: a row may get more updates than 32}}
  %y = gk.kernel(%x, %ids, %u) {gk.schedule = [#gk.map<>, #gk.scatter<wide_rows = none>]}
      : (tensor<4xf32>, tensor<33xi32>, tensor<33xf32>) -> tensor<4xf32> {
  ^bb0(%a: tensor<4xf32>, %i: tensor<33xi32>, %v: tensor<33xf32>):
    %b = gk.scatter sum %a, %i, %v : tensor<4xf32>, tensor<33xi32>, tensor<33xf32>
    gk.yield %b : tensor<4xf32>
  }
  return %y : tensor<4xf32>
}

// -----

func.func @not_on_a_kernel(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{has a 'gk.schedule', which only a gk.kernel can have}}
  %y = gk.neg %x {gk.schedule = [#gk.map<>]} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @misspelt(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{did you mean 'gk.schedule'?}}
  %y = gk.neg %x {gk.schedules = [#gk.map<>]} : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @window_along_the_last_axis(%a: tensor<4x8xf32>) -> tensor<4x1xf32> {
  // expected-error @below {{#gk.window needs one reduction of a static window}}
  %r = gk.kernel(%a) {gk.schedule = [#gk.window<>]} : (tensor<4x8xf32>) -> tensor<4x1xf32> {
  ^bb0(%x: tensor<4x8xf32>):
    %y = gk.reduce sum %x axes [1] : tensor<4x8xf32> -> tensor<4x1xf32>
    gk.yield %y : tensor<4x1xf32>
  }
  return %r : tensor<4x1xf32>
}

// -----

func.func @chain_with_no_shared_axis(%a: tensor<4x8xf32>) -> tensor<1x8xf32> {
  // expected-error @below {{cannot obey its gk.chain: its nests share no outer axis}}
  %r = gk.kernel(%a) {gk.chain = #gk.chain<axis = 0, rows = 2>} : (tensor<4x8xf32>) -> tensor<1x8xf32> {
  ^bb0(%x: tensor<4x8xf32>):
    %e = gk.exp %x {gk.boundary} : tensor<4x8xf32>
    %y = gk.reduce sum %e axes [0] : tensor<4x8xf32> -> tensor<1x8xf32>
    gk.yield %y : tensor<1x8xf32>
  }
  return %r : tensor<1x8xf32>
}

// -----

func.func @chain_that_cuts_a_reduction(%a: tensor<4x8xf32>) -> tensor<4x1xf32> {
  // expected-error @below {{#gk.chain has axis = 1, but needs}}
  %r = gk.kernel(%a) {gk.chain = #gk.chain<axis = 1, rows = 2>} : (tensor<4x8xf32>) -> tensor<4x1xf32> {
  ^bb0(%x: tensor<4x8xf32>):
    %e = gk.exp %x {gk.boundary} : tensor<4x8xf32>
    %y = gk.reduce sum %e axes [1] : tensor<4x8xf32> -> tensor<4x1xf32>
    gk.yield %y : tensor<4x1xf32>
  }
  return %r : tensor<4x1xf32>
}
