"""A long compilation shows its step on a terminal, and nowhere else."""

import os
import pty
import subprocess

BAD_GRAPH = b"func.func @f("


def start(stderr):
    """The run lasts for as long as its input stays open."""
    return subprocess.Popen(["gk-run", "-"], stdin=subprocess.PIPE, stderr=stderr)


piped = start(subprocess.PIPE)
terminal, its_end = pty.openpty()
shown = start(its_end)

screen = b""
while b" s)" not in screen:
    screen += os.read(terminal, 4096)
assert screen.startswith(b"\rreading ("), screen

shown.communicate(BAD_GRAPH)
while b"error" not in screen:
    screen += os.read(terminal, 4096)
assert b"\r\x1b[K<stdin>:1:" in screen, "the line must be erased before a message"

assert piped.communicate(BAD_GRAPH)[1].startswith(b"<stdin>:1:")
