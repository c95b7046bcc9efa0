"""Prints each dependency that runs the wrong way, in the project whose root is the argument."""

import ast
import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each may include only itself and those before it.
FOLDERS = [
    *("Runtime", "Dialect", "Analysis", "Interpreter", "Expand", "Transforms", "Translate"),
    *("Conversion", "Nest", "Fusion", "Schedule", "Codegen", "Engine", "passes", "tools"),
]
PUBLIC = {"Passes": "passes", "C": "tools"}


def get_folder(file: Path) -> str:
    name = file.parts[{"lib": 1, "include": 2}.get(file.parts[0], 0)]
    return PUBLIC.get(name, name)


def get_module(file: Path) -> str:
    """A header is one module with the source of its name, also if it is public."""
    inside = file.parts[2:] if file.parts[0] == "include" else file.parts[1:]
    return str(Path(*inside).with_suffix(""))


def find_includes(root: Path) -> Iterator[tuple[Path, Path]]:
    tops = ["include", "lib", "passes", "tools"]
    for file in sorted(file for top in tops for file in (root / top).rglob("*.[hc]*")):
        if file.suffix not in (".h", ".cpp"):
            continue
        bases = [file.parent, *(root / top for top in tops), root / "tools/python"]
        for name in re.findall(r'^#include "(.*)"', file.read_text(), re.M):
            if found := [base / name for base in bases if (base / name).exists()]:
                yield file.relative_to(root), found[0].resolve().relative_to(root)


def find_imports(package: Path) -> Iterator[tuple[str, str]]:
    """Those for type checkers, and those within functions, count too."""
    for file in sorted(package.rglob("*.py")):
        path = file.relative_to(package).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level:
                names = [node.module] if node.module else [alias.name for alias in node.names]
                importer = ".".join(path).removesuffix(".__init__")
                yield from ((importer, ".".join([*path[: -node.level], name])) for name in names)


def report_cycles(edges: set[tuple[str, str]]) -> None:
    edges = {(user, used) for user, used in edges if user != used}
    while True:
        sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
        for user, used in sorted(edges):
            sorter.add(used, user)
        try:
            return sorter.prepare()
        except graphlib.CycleError as error:
            cycle = error.args[1]
            print("a cycle:", " -> ".join(cycle))
            edges.remove((cycle[0], cycle[1]))


def main(root: Path, package: Path) -> None:
    includes = list(find_includes(root))
    for user, used in includes:
        if FOLDERS.index(get_folder(user)) < FOLDERS.index(get_folder(used)):
            print(f"{user} includes {used}, from a later folder")
    report_cycles({(get_module(user), get_module(used)) for user, used in includes})
    report_cycles(set(find_imports(package)))


if __name__ == "__main__":
    top = Path(sys.argv[1]).resolve()
    main(top, top / "tools/python/graphkernel")
