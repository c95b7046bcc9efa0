"""Starts gk-bench."""

from gk_bench.command import main

main()
