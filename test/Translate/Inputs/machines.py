"""Runs a model of one output on each processor that this machine or QEMU can be."""

import functools
import shutil
import subprocess
from pathlib import Path

import numpy as np
from driver import call, run

X86 = ["x86-64-v2", "haswell", "alderlake", "skylake-avx512", "cascadelake", "znver4"]
AARCH64 = ["cortex-a53", "neoverse-n1", "neoverse-v1"]

MAIN = """#include "model.h"
#include <stdio.h>
#include <stdlib.h>
static void *allocate(size_t bytes) { return aligned_alloc(64, bytes / 64 * 64 + 64); }
static void *readAll(const char *path, size_t bytes) {
  void *data = allocate(bytes);
  return fread(data, 1, bytes, fopen(path, "rb")) == bytes ? data : NULL;
}
int main(void) {
  int64_t shape[8], bytes;
  GkBuffer inputs[] = {INPUTS}, output = {allocate(BYTES), shape};
  return model_shapes(inputs, &output, &bytes, NULL) != GK_OK ||
         model_run(NULL, inputs, &output, allocate(bytes), NULL) != GK_OK ||
         fwrite(output.data, 1, BYTES, fopen("out.raw", "wb")) != BYTES;
}
"""


@functools.cache
def list_processors():
    def can_run(cpu):
        probe = "func.func @f(%x: tensor<1xf32>) -> tensor<1xf32> { return %x : tensor<1xf32> }"
        command = ["gk-run", "-", f"--cpu={cpu}"]
        done = subprocess.run(command, input=probe, text=True, capture_output=True, check=False)
        return done.returncode == 0

    has_qemu = shutil.which("qemu-aarch64") and shutil.which("aarch64-linux-gnu-gcc")
    return ["native", *filter(can_run, X86), *(AARCH64 if has_qemu else [])]


def get_flags(cpu):
    return [f"--cpu={cpu}", *(["--triple=aarch64-linux-gnu"] if cpu in AARCH64 else [])]


def run_on(cpu, path, inputs, output, like, *flags):
    """The output of that name, which has the type and shape of `like`."""
    if cpu not in AARCH64:
        return run(path, inputs, [output], *get_flags(cpu), "--guard-pages", *flags)[output]
    call("gk-compile", path, *get_flags(cpu), *flags, "-o", "model.o")
    buffers = []
    for number, x in enumerate(inputs.values()):
        x.tofile(f"{number}.raw")
        sizes = ", ".join(map(str, [*x.shape, 0]))
        buffers.append(f'{{readAll("{number}.raw", {x.nbytes}), (int64_t[]){{{sizes}}}}}')
    Path("main.c").write_text(
        MAIN.replace("INPUTS", ", ".join(buffers)).replace("BYTES", str(like.nbytes))
    )
    call("aarch64-linux-gnu-gcc", "main.c", "model.o", "-o", "program")
    call("qemu-aarch64", "-cpu", "max", "-L", "/usr/aarch64-linux-gnu", "program")
    return np.fromfile("out.raw", like.dtype).reshape(like.shape)


def print_plan(cpu, path, *flags):
    elide = "--mlir-elide-resource-strings-if-larger=0"
    return call("gk-compile", path, *get_flags(cpu), *flags, "--emit=scheduled", elide)
