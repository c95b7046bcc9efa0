// A target gets gk.check_index only if it names the op, and then loses no check.

// RUN: rm -rf %t && split-file %s %t && cd %t
// DEFINE: %{expand} = gk-opt graph.mlir --gk-expand=target

// RUN: %{expand}=tile-only | FileCheck %s --check-prefix=GONE
// RUN: %{expand}=npu-v1 | FileCheck %s --check-prefix=GONE
// RUN: %{expand}=gather.json | FileCheck %s --check-prefix=GONE
// RUN: %{expand}=optional.json | FileCheck %s --check-prefix=GONE
// GONE:      func.func @main
// GONE-NEXT: gk.gather %arg0, %arg1 axis 0 :
// GONE-NEXT: return

// RUN: %{expand}=cpu | FileCheck %s --check-prefix=KEPT
// RUN: %{expand}=checks.json | FileCheck %s --check-prefix=KEPT
// KEPT: gk.check_index %arg1 within %{{.+}} of "Gather" :

// RUN: not %{expand}=narrow.json 2>&1 | FileCheck %s --check-prefix=NARROW
// NARROW: error: cannot expand 'gk.check_index' {{.*}} the target does not run it on i64

// Kernel JSON has no such op, and defines an index out of range.
// RUN: gk-opt graph.mlir --gk-expand --gk-fuse | gk-translate --export-kernel-json \
// RUN:   | gk-translate --import-kernel-json | FileCheck %s --check-prefix=GONE

//--- gather.json
{"version": 1, "ops": {"gk.gather": true}}
//--- checks.json
{"version": 1, "ops": {"gk.gather": true, "gk.check_index": true}}
//--- narrow.json
{"version": 1, "ops": {"gk.gather": true, "gk.check_index": ["i32"]}}
//--- optional.json
{"version": 1, "ops": {"gk.gather": true, "gk.check_index": ["i32"]},
 "prefer": {"gk.check_index": ["unchecked"]}}

//--- graph.mlir
func.func @main(%table: tensor<?x4xf32>, %ids: tensor<3xi64>) -> tensor<3x4xf32> {
  %rows = gk.dim %table axis 0 : tensor<?x4xf32>
  %checked = gk.check_index %ids within %rows of "Gather" : tensor<3xi64>
  %y = gk.gather %table, %checked axis 0 : tensor<?x4xf32>, tensor<3xi64> -> tensor<3x4xf32>
  return %y : tensor<3x4xf32>
}
