"""Configures lit, which defines `config` before it runs this file."""

import importlib.util
import os
import platform
import shlex
import shutil
import sys

sys.path.append(os.path.join(os.path.dirname(__file__), "Harness"))
from processors import OnEachProcessor

config.name = "GraphKernel"
config.test_format = OnEachProcessor()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join(
    [config.gk_tools_dir, config.llvm_tools_dir, config.environment["PATH"]]
)
config.environment["GK_VERIFY_STAGES"] = "1"
config.environment["GK_CACHE_MB"] = "0"
build = os.path.dirname(config.gk_tools_dir)
toolchain = shlex.join(f"-D{name}={value}" for name, value in config.cmake_variables.items())
config.substitutions += [
    ("%build", build),
    ("%cmake", config.cmake),
    ("%lib", os.path.join(build, "lib")),
    ("%source", os.path.dirname(config.test_source_root)),
    ("%toolchain", toolchain),
]
config.substitutions.append(("%python", sys.executable))
if importlib.util.find_spec("numpy"):
    config.available_features.add("numpy")
if importlib.util.find_spec("jax"):
    config.available_features.add("jax")
if config.gk_enable_onnx and importlib.util.find_spec("onnx"):
    config.available_features.add("onnx")
if platform.machine() == "x86_64":
    config.available_features.add("x86")
if config.build_type in ("", "Debug"):
    config.available_features.add("assertions")
if "-fsanitize" in config.cmake_variables["CMAKE_CXX_FLAGS"]:
    config.available_features.add("sanitizers")
if shutil.which("aarch64-linux-gnu-gcc") and shutil.which("qemu-aarch64"):
    config.available_features.add("aarch64-qemu")
if platform.machine() == "x86_64" and shutil.which("qemu-x86_64"):
    config.available_features.add("x86-qemu")
config.substitutions.append(("%cc", f"{config.c_compiler} -std=c11 -Wall -Wextra -Werror"))
config.substitutions.append(("%root", os.path.dirname(config.test_source_root)))
