// RUN: gk-opt %s --split-input-file --verify-diagnostics --verify-roundtrip | FileCheck %s

// CHECK: #gk.map<>
// CHECK-SAME: #gk.map<order = [1, 0], lanes = 8, overlap_tail = false, prefetch = from 5>
// CHECK-SAME: #gk.row<prefetch = always, prefetch_batch = never>
// CHECK-SAME: #gk.split<partial = [#gk.row<>], finish = #gk.map<>>
// CHECK-SAME: #gk.scatter<wide_rows = crowded>
// CHECK-SAME: #gk.versions<
// CHECK-NEXT:   when rows = 1 and terms in [0, 3] or [9, inf] use auto,
// CHECK-NEXT:   otherwise #gk.scan<>>
func.func private @fields_come_in_any_order() attributes {examples = [
  #gk.map<>,
  #gk.map<prefetch = from 5, overlap_tail = false, lanes = 8, order = [1, 0]>,
  #gk.row<prefetch = from 0, prefetch_batch = never>,
  #gk.split<finish = #gk.map<>, partial = [#gk.row<>]>,
  #gk.scatter<wide_rows = crowded>,
  #gk.versions<when rows in [1, 1] and terms in [0, 3] or [9, inf] use auto, otherwise #gk.scan<>>]}

// -----

// expected-error @below {{unknown struct parameter name: lane}}
func.func private @unknown_field() attributes {example = #gk.map<lane = 8>}

// -----

// expected-error @below {{expected decimal integer value}}
// expected-error @below {{parameter 'lanes'}}
func.func private @word_for_a_number() attributes {example = #gk.map<lanes = wide>}

// -----

// expected-error @below {{expected 'never', 'always', or 'from' and a number}}
// expected-error @below {{parameter 'prefetch'}}
func.func private @bare_threshold() attributes {example = #gk.map<prefetch = 5>}

// -----

// expected-error @below {{expected ',' and then 'when' or 'otherwise'}}
func.func private @no_last_version() attributes {example = #gk.versions<when rows = 1 use auto>}
