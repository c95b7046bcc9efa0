"""A format for lit that repeats each test of gk-check for each kind of x86 processor."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lit.formats
import lit.Test

PROCESSORS = ["skylake-avx512", "haswell", "x86-64-v2"]
SKIPPED = "Exit Code: 77\n"


class ProcessorTest(lit.Test.Test):
    """The test `FILE@CPU`, which runs the commands of FILE."""

    def __init__(self, test: lit.Test.Test, cpu: str) -> None:
        *folders, name = test.path_in_suite
        super().__init__(test.suite, (*folders, f"{name}@{cpu}"), test.config)
        self.cpu = cpu
        self.source: str = test.getSourcePath()

    def getSourcePath(self) -> str:
        return self.source


class OnEachProcessor(lit.formats.ShTest):
    def getTestsForPath(self, *arguments: Any) -> Iterator[lit.Test.Test]:
        for test in super().getTestsForPath(*arguments):
            yield test
            text = Path(test.getSourcePath()).read_bytes()
            if re.search(rb"RUN:.*(?<!not) gk-check ", text):
                yield from (ProcessorTest(test, cpu) for cpu in PROCESSORS)

    def execute(self, test: lit.Test.Test, settings: Any) -> lit.Test.Result:
        substitutions = []
        if isinstance(test, ProcessorTest):
            substitutions.append(("gk-check ", f"gk-check --cpu={test.cpu} "))
        result = lit.formats.ShTest(extra_substitutions=substitutions).execute(test, settings)
        if result.code == lit.Test.FAIL and result.output.startswith(SKIPPED):
            return lit.Test.Result(lit.Test.UNSUPPORTED, result.output)
        return result
