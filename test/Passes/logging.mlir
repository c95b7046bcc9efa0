// REQUIRES: assertions

// Each program logs the passes that it is asked for, and no others.
// RUN: gk-opt %s --gk-pipeline -debug-only=gk-expand,gk-fuse -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=EXPAND,FUSE
// RUN: gk-run %s --debug-only=gk-fuse 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FUSE --implicit-check-not=gk-expand
// RUN: gk-compile %s --debug-only=gk-expand --debug-only=gk-fuse -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefixes=EXPAND,FUSE
// RUN: gk-run %s --debug 2>&1 | FileCheck %s --check-prefixes=EXPAND,FUSE
// RUN: gk-opt %s --gk-pipeline -o %t 2>&1 | count 0
// EXPAND: [gk-expand {{.*}}] gk.softmax: 'shifted' is used
// FUSE:   [gk-fuse {{.*}}] gk.{{.*}} and gk.{{.*}} merge

// The verifier runs between stages in these tests, but not for users.
// RUN: gk-run %s --debug-only=gk-pipeline 2>&1 | FileCheck %s --check-prefix=ON
// RUN: gk-compile %s --debug-only=gk-pipeline -o %t.o 2>&1 | FileCheck %s --check-prefix=ON
// RUN: env -u GK_VERIFY_STAGES gk-run %s --debug-only=gk-pipeline 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OFF
// ON:  the verifier runs after each pass
// OFF: the verifier does not run after each pass

func.func @main(%x: tensor<4x64xf32>) -> tensor<4x64xf32> {
  %y = gk.softmax %x axes [1] : tensor<4x64xf32>
  return %y : tensor<4x64xf32>
}
