// Slips that would otherwise pass in silence.

// RUN: not gk-run %s 2>&1 | FileCheck %s --check-prefix=RUNNER
// RUNNER: error: {{.*}} has an encoding
// RUN: not gk-opt %s --gk-expand 2>&1 | FileCheck %s --check-prefix=EXPAND
// EXPAND: error: cannot expand 'gk.relu'{{.*}} differ

// RUN: sed 's/relu \(..\) :/relu \1 {gk.boundry} :/' %s | not gk-opt 2>&1 | FileCheck %s --check-prefix=ATTRIBUTE
// ATTRIBUTE: unknown attribute 'gk.boundry'; did you mean 'gk.boundary'?

// RUN: not gk-opt %s --gk-expand=taget=cpu 2>&1 | FileCheck %s --check-prefix=OPTION
// OPTION: unknown option 'taget'; did you mean 'target'?

// RUN: printf '\377\376{\000}\000' > %t.json
// RUN: not gk-opt %s --gk-expand=target=%t.json 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE: the file is in UTF-16

func.func @encoded(%x: tensor<4xf32, "sparse">) -> tensor<4xf32, "sparse"> {
  %y = gk.relu %x : tensor<4xf32, "sparse">
  return %y : tensor<4xf32, "sparse">
}
