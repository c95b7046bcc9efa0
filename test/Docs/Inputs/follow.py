"""Does what a page of the manual says, in the current folder: follow.py PAGE

A code block whose fence ends in a file name is saved under that name. In a `console` block with a
label, each command must succeed and print the lines below it. There, "..." stands for any text, and
a command that should fail has a first line of output with "error:" in it.
"""

import math
import re
import subprocess
import sys
from pathlib import Path

# What depends on the processor: the last digits of a float, and the width of a vector in a report.
FLOAT = r"\d+\.\d+(?:e[-+]\d+)?"
LANES = r"\d+ lanes a register,"


def matches(shown: str, printed: str) -> bool:
    parts = re.split(rf"(\.\.\.\n?|{LANES}|{FLOAT})", shown)
    floats, pattern = [], ""
    for index, part in enumerate(parts):
        if index % 2 == 0:
            pattern += re.escape(part)
        elif re.fullmatch(FLOAT, part):
            floats.append(float(part))
            pattern += f"({FLOAT})"
        else:
            pattern += ".*?" if part.startswith("...") else LANES
    found = re.fullmatch(pattern, printed.rstrip("\n") + "\n" if printed else "", re.S)
    return found is not None and all(
        math.isclose(float(actual), expected, rel_tol=1e-4)
        for actual, expected in zip(found.groups(), floats)
    )


def run(command: str, shown: str) -> None:
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    should_fail = "error:" in shown.partition("\n")[0]
    if (result.returncode != 0) != should_fail or not matches(shown, result.stdout):
        sys.exit(f"$ {command}\nexited with {result.returncode}, and printed:\n{result.stdout}")
    print("$", command)


page = Path(sys.argv[1]).read_text()
for language, name, text in re.findall(r"^```(\w+) (\S+)\n(.*?)^```", page, re.M | re.S):
    if language != "console":
        Path(name).write_text(text)
        continue
    for step in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        run(command.replace("python3", sys.executable), shown)
