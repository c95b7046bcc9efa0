// RUN: split-file %s %t && cd %t

// RUN: not gk-opt dynamic.mlir --gk-expand=target=concat-only 2>&1 | FileCheck %s --check-prefix=WHY
// WHY:      dynamic.mlir:2:8: error: cannot expand 'gk.expand_as' for target 'concat-only':
// WHY-SAME:   it needs 'gk.broadcast_to', {{.*}} the number of copies along axis 0 is dynamic
// WHY:      note: 1 x 'gk.expand_as': it needs {{.*}}. Add {"ops":{"gk.broadcast_to":true}}
// WHY:      note: sizes are dynamic here
// WHY-NOT:  note

// RUN: not gk-opt half.mlir --gk-expand=target=half.json 2>&1 | FileCheck %s --check-prefix=HALF
// HALF: half.mlir:3:8: error: cannot expand 'gk.sin' for target 'half.json':
// HALF: half.mlir:3:8: note: 1 x 'gk.sin': the target does not run it, and it has no expander

// DEFINE: %{target} = not gk-opt half.mlir --gk-expand=target
// RUN: %{target}=concat_only 2>&1 | FileCheck %s --check-prefix=NAME
// NAME: error: unknown target 'concat_only'; did you mean 'concat-only'?
// RUN: %{target}=absent.json 2>&1 | FileCheck %s --check-prefix=FILE
// FILE: error: absent.json: cannot read the target profile

// DEFINE: %{refused} = > p.json && %{target}=p.json 2>&1 | FileCheck %s --check-prefix
// RUN: echo '{"version": 1,' %{refused}=SYNTAX
// SYNTAX: error: p.json: parse error at line 2
// RUN: echo '[]' %{refused}=OBJECT
// OBJECT: error: p.json: a profile must be a JSON object
// RUN: echo '{"ops": {}}' %{refused}=MISSING
// MISSING: error: p.json: 'version' must be present
// RUN: echo '{"version": 3, "new": 0}' %{refused}=VERSION
// VERSION: error: p.json: 'version' must be 1 or 2
// RUN: echo '{"version": 1, "ops": {}, "maxrank": 4}' %{refused}=KEY
// KEY: error: p.json: unknown key 'maxrank'; did you mean 'max_rank'?
// RUN: echo '{"version": 1, "ops": {}, "max_rank": 0}' %{refused}=RANK
// RANK: error: p.json: 'max_rank' must be an integer from 1 to 1024
// RUN: echo '{"version": 1, "ops": {"gk.add": ["fp32"]}}' %{refused}=TYPE
// TYPE: error: p.json: in 'ops/gk.add': unknown value 'fp32'; did you mean 'f32'?
// RUN: echo '{"version": 1, "ops": {"gk.add": 1}}' %{refused}=ENTRY
// ENTRY: error: p.json: 'ops/gk.add' must be true, false or a list of element types
// RUN: echo '{"version": 1, "ops": {"gk.concatt": true}}' %{refused}=OP
// OP: error: p.json: in 'ops': unknown op 'gk.concatt'; did you mean 'gk.concat'?
// RUN: echo '{"version": 1, "ops": {}, "prefer": {"gk.tile": ["cat"]}}' %{refused}=PREFER
// PREFER: error: p.json: in 'prefer', for 'gk.tile': unknown expander 'cat'; did you mean 'concat'?

// A version 1 profile opens whatever it has that can never apply, and each such entry is named.
// RUN: gk-opt half.mlir --gk-expand=target=idle.json 2>&1 >out.mlir | FileCheck %s --check-prefix=IDLE
// IDLE: warning: idle.json: 'gk.sin' is given twice, and only the last counts
// IDLE: warning: idle.json: 'ops/gk.constant' has no effect: real constants and ops on sizes are always legal
// IDLE: warning: idle.json: 'ops/gk.opaque' has no effect
// IDLE: warning: idle.json: 'prefer/gk.rsqrt' has no effect, since 'ops' says that the target runs it

// A byte-order mark, CRLF and 4.0 are no errors.
// RUN: printf '\357\273\277{"ops": {"elementwise": true},\r\n"max_rank": 4.0, "version": 1}\r\n' > p.json
// RUN: gk-opt half.mlir --gk-expand=target=p.json | FileCheck %s --check-prefix=READ
// READ: gk.rsqrt

//--- dynamic.mlir
func.func @main(%x: tensor<1xf32>, %other: tensor<?xf32>) -> tensor<?xf32> {
  %y = gk.expand_as %x, %other : tensor<1xf32>, tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

//--- idle.json
{"version": 1,
 "ops": {"primitives": true, "gk.sin": false, "gk.sin": true, "gk.constant": false, "gk.opaque": true},
 "prefer": {"gk.rsqrt": ["sqrt"]}}

//--- half.json
{"version": 1, "types": ["f16"], "ops": {"primitives": true, "gk.rsqrt": false, "gk.sin": false}}

//--- half.mlir
func.func @main(%x: tensor<4xf16>) -> tensor<4xf16> {
  %a = gk.rsqrt %x : tensor<4xf16>
  %y = gk.sin %a : tensor<4xf16>
  return %y : tensor<4xf16>
}
