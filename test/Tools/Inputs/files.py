"""Runs each program on awkward outputs, in a folder for each test."""

import os
import resource
import signal
import stat
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

# A command for each program, which ends with the path to write, and a name for that.
WRITERS = [
    ("gk-opt m.mlir -o ", "out.mlir"),
    ("gk-translate --export-kernel-json m.mlir -o ", "out.json"),
    ("gk-compile m.mlir --emit=fused -o ", "out.txt"),
    ("gk-compile m.mlir -o ", "out.o"),
    ("gk-compile m.mlir -o ", "out.so"),
    ("gk-run m.mlir --output result0=", "out.npy"),
]
EXPORT = "gk-translate --export-kernel-json --kernel-dir=kernels "


def write_graph(path, kernels, weights=1000):
    """Only the last kernel has weights, and so a large file."""
    tensor = f"tensor<{weights}xf32>"
    steps = [f"%v{i + 1} = gk.neg %v{i} {{gk.boundary}} : {tensor}" for i in range(kernels - 1)]
    Path(path).write_text(f"""func.func @main(%v0: {tensor}) -> {tensor} {{
      {" ".join(steps)}
      %w = gk.constant dense<{[i / 7 for i in range(weights)]}> : {tensor}
      %y = gk.add %v{kernels - 1}, %w : {tensor}
      return %y : {tensor}
    }}""")


def run(command, largest_file=None, stdout=subprocess.PIPE):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))

    return subprocess.run(
        command.split(),
        stdout=stdout,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=limit if largest_file else None,
        check=False,
    )


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(dir=Path.cwd())
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        os.mkdir("tmp")
        os.environ["TMPDIR"] = os.path.abspath("tmp")
        write_graph("m.mlir", 1)

    def succeed(self, command, **options):
        done = run(command, **options)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def refuse(self, command, message, **options):
        before = snapshot()
        done = run(command, **options)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn(message, done.stderr.partition("\n")[0])
        self.assertEqual(snapshot(), before)
        self.assertEqual(os.listdir("tmp"), [])

    def test_only_a_generated_header_is_replaced(self):
        Path("model.h").write_text("/* Mine. */\n")
        self.refuse("gk-compile m.mlir -o model.so", "model.h: cannot write: gk-compile did not")
        os.remove("model.h")
        self.succeed("gk-compile m.mlir -o model.o")
        self.succeed("gk-compile m.mlir -o model.so --name=second")
        self.assertIn("second_run", Path("model.h").read_text())

    def test_a_fifo_is_written_into(self):
        for command, name in WRITERS:
            self.succeed(command + name)
            expected = Path(name).read_bytes()
            os.remove(name)
            os.mkfifo(name)
            reader = os.open(name, os.O_RDONLY | os.O_NONBLOCK)
            os.set_blocking(reader, True)
            with open(reader, "rb") as stream, ThreadPoolExecutor() as pool:
                # While this writer is open, the reader sees no end.
                with open(name, "wb"):
                    received = pool.submit(stream.read)
                    self.succeed(command + name)
                self.assertEqual(len(received.result()), len(expected), name)
            self.assertTrue(Path(name).is_fifo(), name)

    def test_links_and_permissions_stay(self):
        os.mkdir("far")
        self.addCleanup(os.umask, os.umask(0o077))
        for command, name in WRITERS:
            target = Path("far", name)
            os.symlink(target, name)
            self.succeed(command + name)
            target.write_text("old")
            target.chmod(0o664)
            self.succeed(command + name)
            self.assertTrue(Path(name).is_symlink(), name)
            self.assertNotEqual(target.read_bytes(), b"old")
            self.assertEqual(stat.S_IMODE(target.stat().st_mode), 0o664, name)

    def test_the_file_of_standard_output_keeps_what_it_holds(self):
        Path("log").write_text("earlier\n")
        with open("log", "a") as log:
            self.succeed("gk-opt m.mlir -o log", stdout=log)
        self.assertTrue(Path("log").read_text().startswith("earlier\nmodule"))

    def test_a_source_is_no_output(self):
        os.symlink("m.mlir", "alias.o")
        for command, _ in WRITERS[1:]:
            self.refuse(command + "alias.o", "alias.o: cannot write: this command reads it")
        self.succeed("gk-run m.mlir --output result0=y.npy")
        self.refuse("gk-run m.mlir --expect result0=y.npy --output result0=y.npy", "reads it")

    def test_an_input_array_can_be_stepped(self):
        self.succeed("gk-run m.mlir --output result0=state.npy")
        self.succeed("gk-run m.mlir --input arg0=state.npy --output result0=next.npy")
        self.succeed("gk-run m.mlir --input arg0=state.npy --output result0=state.npy")
        self.assertEqual(Path("state.npy").read_bytes(), Path("next.npy").read_bytes())

    def test_a_limit_on_the_size_of_files(self):
        for command, name in WRITERS:
            Path(name).write_text("old")
            self.refuse(command + name, f"{name}: cannot write: File too large", largest_file=2000)

    def test_a_limit_that_only_the_linker_meets(self):
        self.succeed("gk-compile m.mlir -o a.o")
        self.succeed("gk-compile m.mlir -o a.so")
        size = max(os.path.getsize("a.o"), os.path.getsize("a.h"))
        self.assertLess(size, os.path.getsize("a.so"))
        message = "a.so: cannot write: File too large"
        self.refuse("gk-compile m.mlir -o a.so", message, largest_file=size)

    def test_a_limit_on_standard_output(self):
        for command in [command + "-" for command, _ in WRITERS[:3]] + ["gk-run m.mlir"]:
            with tempfile.TemporaryFile(dir=".") as file:
                message = "standard output: cannot write: File too large"
                file.seek(1990)
                self.refuse(command, message, largest_file=2000, stdout=file)

    def export(self, kernels):
        write_graph("m.mlir", kernels)
        self.succeed(f"gk-opt m.mlir --gk-fuse -o {kernels}.mlir")
        return EXPORT + f"{kernels}.mlir"

    def test_an_export_is_whole_or_absent(self):
        self.succeed(self.export(2))
        self.refuse(self.export(4), "kernel_3.json: cannot write: File too", largest_file=2000)

    def test_an_export_removes_only_stale_kernels(self):
        self.succeed(self.export(4))
        own = {"notes.txt", "kernel_02.json", "kernel_3.json.bak", "kernel_9.json"}
        for name in own:
            Path("kernels", name).write_bytes(Path("kernels/kernel_2.json").read_bytes())
        listed = self.succeed(self.export(2)).split()
        self.assertEqual(listed, ["kernels/kernel_0.json", "kernels/kernel_1.json"])
        self.assertEqual(set(os.listdir("kernels")), own | {"kernel_0.json", "kernel_1.json"})
        Path("kernels/kernel_2.json").write_text('{"mine": true}')
        self.refuse(self.export(4), "kernel_2.json: cannot write: it is no kernel of an earlier")

    def test_a_template_library_is_no_output(self):
        Path("own.mlir").write_text("module attributes {gk.template_version = 1} {}")
        for command in "gk-compile m.mlir --emit=fused", "gk-translate --import-onnx m.onnx":
            self.refuse(command + " --library own.mlir -o own.mlir", "this command reads it")

    def test_a_signal_ends_the_linker(self):
        # Its child holds the FIFO open for as long as it lives.
        Path("slow").write_text('#!/bin/sh\n: > "$TMPDIR/own"\nsleep 600 > alive &\nwait\n')
        os.chmod("slow", 0o755)
        os.mkfifo("alive")
        before = snapshot()
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            compiler = subprocess.Popen(
                ["gk-compile", "m.mlir", "-o", "a.so", "--linker=./slow"],
                preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL),
            )
            with open("alive", "rb") as alive:
                compiler.send_signal(number)
                self.assertEqual(compiler.wait(), -number)
                subprocess.run(["cat"], stdin=alive, timeout=300, check=True)
            self.assertEqual(snapshot(), before)
            self.assertEqual(os.listdir("tmp"), [])


unittest.main()
