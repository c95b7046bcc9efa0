"""Prints a file with the data of each resource that it names, which would be too long to keep.

Where the name begins with "dense", the data goes in a dense attribute instead.
"""

import math
import random
import re
import struct
import sys
from pathlib import Path

CODES = {"f32": "f", "f16": "e", "i8": "b", "ui8": "B"}
resources: dict[str, str] = {}


def fill(match: re.Match[str]) -> str:
    name, tensor = match.groups()
    *shape, element = tensor.split("x")
    count, draw = math.prod(map(int, shape)), random.Random(name)
    numbers = [
        draw.uniform(0.5, 2) if element[0] == "f" else draw.randrange(100) for _ in range(count)
    ]
    data = struct.pack(f"<{count}{CODES[element]}", *numbers).hex()
    if name.startswith("dense"):
        return f'dense<"0x{data}"> : tensor<{tensor}>'
    resources[name] = f'{name}: "0x40000000{data}"'
    return match[0]


print(re.sub(r"dense_resource<(\w+)> : tensor<(\w+)>", fill, Path(sys.argv[1]).read_text()))
print("{-# dialect_resources: {builtin: {", ",\n".join(resources.values()), "}} #-}")
