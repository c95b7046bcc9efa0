// DEFINE: %{swish} = %lib/libgkSwishPlugin.so
// DEFINE: %{ours} = %lib/libGraphKernelPlugin.so

// RUN: gk-opt %s --gk-expand=plugin=%{swish} | FileCheck %s
// RUN: cd %lib && gk-opt %s --gk-expand=plugin=libgkSwishPlugin.so | FileCheck %s
// CHECK:      %[[X:.+]] = gk.reshape %arg0
// CHECK:      gk.exp
// CHECK:      %[[Y:.+]] = gk.div %[[X]]
// CHECK-NEXT: return %[[Y]]

// RUN: gk-run %s --plugin %{swish} --check --target=tile-only

// RUN: not gk-opt %s --gk-expand=plugin=absent.so 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: absent.so: cannot load the plugin: {{.*}}No such file
// RUN: not gk-opt %s --gk-expand=plugin=%{ours} 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: {{.*}}Plugin.so: the plugin does not define gkAddExpanders
// RUN: not gk-opt %s --gk-expand=plugin=%{swish},%{swish} 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: {{.*}}Plugin.so: 'Swish' already has an expander named 'logistic'

func.func @main(%x: tensor<1x2xf32>) -> tensor<2xf32> {
  %a = gk.squeeze %x : tensor<1x2xf32> -> tensor<2xf32>
  %y = gk.opaque "Swish"(%a) with {beta = 1.5} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
