"""Writes a Python function for each op of the dialect, from its description in ODS.

usage: generate_ops.py OUTPUT TBLGEN GK_INCLUDE_DIR INCLUDE_DIR...
"""

import json
import keyword
import re
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Record = dict[str, Any]

# Arrays become constants by themselves, only passes make kernels and pack constants, and no rule
# types gk.opaque. With static counts, gk.pad and gk.extend do what gk.dynamic_pad does.
LEFT_OUT = {"constant", "dynamic_pad", "kernel", "opaque", "unpack", "yield"}
# Results whose element type is no choice.
FIXED_KINDS = {"index", "i1", "i64", "complex"}

HEADER = '''"""The ops of the dialect. generate_ops.py writes this file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, overload

from ._build import Op

if TYPE_CHECKING:
    from ._build import Operand, SizeLike
    from ._dtypes import DTypeLike
    from ._tensor import Tensor
'''


@dataclass
class Parameter:
    name: str
    annotation: str
    default: str | None = None

    def __str__(self) -> str:
        return f"{self.name}: {self.annotation}" + (f" = {self.default}" if self.default else "")


@dataclass
class Function:
    """The function for one op."""

    records: Record
    op: Record
    operands: list[Parameter] = field(default_factory=list)
    attributes: list[Parameter] = field(default_factory=list)
    options: list[Parameter] = field(default_factory=list)
    body: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.arguments = self.read_dag("arguments")
        self.results = self.read_dag("results")
        self.traits = [self.records[trait["def"]] for trait in self.op["traits"]]
        for name, record in self.arguments.items():
            # Of a list, the operand gives all entries. One size is given as the attribute.
            if is_a(record, "Attr"):
                if not is_a(self.arguments.get(f"dynamic_{name}", record), "Variadic"):
                    self.add_attribute(name, record)
            elif not (name.startswith("dynamic_") and is_a(record, "Optional")):
                self.add_operand(name, record)
        for name, record in self.results.items():
            self.add_result(name, record)

    @property
    def name(self) -> str:
        return self.op["opName"] + "_" * keyword.iskeyword(self.op["opName"])

    @property
    def works_on_sizes(self) -> bool:
        return not is_a(self.op, "Gk_StructuredOp") and any(
            r["!name"] == "Index" for r in [*self.arguments.values(), *self.results.values()]
        )

    def read_dag(self, key: str) -> dict[str, Record]:
        return {name: self.records[value["def"]] for value, name in self.op[key]["args"]}

    def unwrap(self, record: Record) -> Record:
        """The type or attribute that is optional, variadic or confined."""
        base = record.get("baseType") or record.get("baseAttr")
        return self.unwrap(self.records[base["def"]]) if base else record

    def add_operand(self, name: str, record: Record) -> None:
        name, base = name.removeprefix("dynamic_"), self.unwrap(record)
        is_size = base["!name"] == "Index"
        annotation = "SizeLike" if is_size else "Operand"
        if is_a(record, "Variadic"):
            default = "()" if any(operand.default for operand in self.operands) else None
            parameter, group = Parameter(name, f"Sequence[{annotation}]", default), name
        elif is_a(record, "Optional"):
            parameter = Parameter(name, f"{annotation} | None", "None")
            group = f"[] if {name} is None else [{name}]"
        else:
            parameter, group = Parameter(name, annotation), f"[{name}]"
        self.operands.append(parameter)
        self.body.append(
            f"op.add_sizes({group})" if is_size else f"op.add_tensors({group}, {kind_of(base)!r})"
        )

    def add_attribute(self, name: str, record: Record) -> None:
        base = self.unwrap(record)
        # NumPy's spellings.
        parameter = Parameter({"axes": "axis", "keep_dims": "keepdims"}.get(name, name), "")
        extra = ""
        if is_a(base, "EnumInfo"):
            cases = tuple(self.records[case["def"]]["str"] for case in base["enumerants"])
            parameter.annotation, setter, extra = f"Literal{list(cases)}", "case", f", {cases}"
        else:
            parameter.annotation, setter = {
                "bool": ("bool", "flag"),
                "int64_t": ("int", "integer"),
                "double": ("float", "real"),
                "::llvm::StringRef": ("str", "string"),
                "::llvm::ArrayRef<int64_t>": ("int | Sequence[int]", "integers"),
                "::llvm::ArrayRef<float>": ("float | Sequence[float]", "floats"),
                "::mlir::ArrayAttr": ("Sequence[str]", "strings"),
            }[base["returnType"].strip()]
        if name == "axes" and "keep_dims" in self.arguments:
            parameter.annotation, parameter.default, setter = (
                "int | Sequence[int] | None",
                "None",
                "axes",
            )
        elif name == "axes":
            parameter.default = "-1"
        elif default := record["defaultValue"]:
            parameter.default = default.capitalize()
        elif record["isOptional"]:
            parameter.annotation, parameter.default = f"{parameter.annotation} | None", "None"
        self.attributes.append(parameter)
        statement = f"op.set_{setter}({name!r}, {parameter.name}{extra})"
        if parameter.default == "None" and setter != "axes":
            statement = f"if {parameter.name} is not None:\n    {statement}"
        self.body.append(statement)

    def find_model(self, result: str) -> int | None:
        """The operand whose element type a trait gives the result."""
        names = [name for name, record in self.arguments.items() if not is_a(record, "Attr")]
        for trait in self.traits:
            if trait["!name"] == "SameOperandsAndResultElementType":
                return 0
            ties = is_a(trait, "AllTypesMatch") or is_a(trait, "AllElementTypesMatch")
            if ties and result in trait["values"]:
                return names.index(trait["values"][0])
        return None

    def add_result(self, name: str, record: Record) -> None:
        kind, model = kind_of(self.unwrap(record)), self.find_model(name)
        statement = f"op.add_result({kind!r})" if model is None else f"op.add_result_like({model})"
        if is_a(record, "Variadic"):
            self.options.append(Parameter("count", "int"))
            statement = f"for _ in range(count):\n    {statement}"
        elif is_a(record, "Optional"):
            self.options.append(Parameter(f"with_{name}", "bool", "False"))
            statement = f"if with_{name}:\n    {statement}"
        self.body.append(statement)

    def list_parameters(self) -> list[Parameter | str]:
        """Those with defaults, but for `axis`, go by keyword, and all after an optional operand."""
        ordered = sorted(self.attributes, key=lambda parameter: parameter.default is not None)
        attributes = [p for p in ordered if p.default is None or p.name == "axis"]
        options = [p for p in ordered if p not in attributes]
        options += self.options + self.get_dtype_parameter()
        if any(operand.default for operand in self.operands):
            attributes, options = [], attributes + options
        return [*self.operands, *attributes, *(["*"] if options else []), *options]

    def get_dtype_parameter(self) -> list[Parameter]:
        """The caller may choose the element types that the dialect leaves open."""
        if self.op["opName"] in ("bitcast", "cast", "iota"):
            return [Parameter("dtype", "DTypeLike")]
        is_open = (
            self.find_model(name) is None and kind_of(self.unwrap(record)) not in FIXED_KINDS
            for name, record in self.results.items()
        )
        if not any(is_open) or is_a(self.op, "Gk_ViewOp") or is_a(self.op, "Gk_ComplexPartOp"):
            return []
        each = " | Sequence[DTypeLike]" * (len(self.results) > 1)
        return [Parameter("dtype", f"DTypeLike{each} | None", "None")]

    def describe(self) -> str:
        paragraphs = [self.op["summary"] + ".", textwrap.dedent(self.op["description"]).strip()]
        if len(self.results) > 1:
            paragraphs.append(f"Returns ({', '.join(self.results)}).")
        text = "\n\n".join(filter(None, paragraphs)).replace("\\", "\\\\")
        return f'"""{text}\n"""'

    def __str__(self) -> str:
        def declare(parameters: list[Parameter | str], returns: str) -> str:
            return f"def {self.name}({', '.join(map(str, parameters))}) -> {returns}:"

        parameters, overloads = self.list_parameters(), ""
        call = f"op.create({'dtype' * bool(self.get_dtype_parameter())})"
        returns = "Tensor" if len(self.results) == 1 else "tuple[Tensor, ...]"
        if any(record["!name"] == "Index" for record in self.results.values()):
            returns = "SizeLike"
        if any(is_a(record, "Variadic") for record in self.results.values()):
            returns, call = "tuple[Tensor, ...]", "op.create_all()"
        if any(is_a(record, "Optional") for record in self.results.values()):
            (flag,) = self.options
            for case, result in (
                (Parameter(flag.name, "Literal[False]", "False"), "Tensor"),
                (Parameter(flag.name, "Literal[True]"), returns),
            ):
                variant = [case if parameter is flag else parameter for parameter in parameters]
                overloads += f"@overload\n{declare(variant, result)} ...\n"
            returns = f"Tensor | {returns}"
        lines = [self.describe(), f"op = Op({self.op['opName']!r})", *self.body, f"return {call}"]
        body = textwrap.indent("\n".join(lines), "    ")
        return f"{overloads}{declare(parameters, returns)}\n{body}\n"


def is_a(record: Record, superclass: str) -> bool:
    return superclass in record["!superclasses"]


def kind_of(type_: Record) -> str:
    """The elements that a type allows, such as "float or integer"."""
    summary: str = type_["summary"].replace("64-bit signless integer", "i64")
    return summary.split("tensor of ")[-1].removesuffix(" values")


def read_records(tblgen: str, folders: list[str]) -> Record:
    families = sorted(Path(folders[0], "gk/Dialect").glob("*Ops.td"))
    source = "".join(f'include "gk/Dialect/{family.name}"\n' for family in families)
    command = [tblgen, "--dump-json", *(f"-I{folder}" for folder in folders)]
    records: Record = json.loads(subprocess.check_output(command, input=source, text=True))
    return records


def read_numpy_names() -> list[str]:
    """The package's function of such a name has NumPy's conventions, and is not the op's."""
    source = Path(__file__).with_name("graphkernel").joinpath("_numpy.py").read_text()
    return re.findall(r'"(\w+)"', source.partition("__all__ = [")[2].partition("]")[0])


def main(output: str, tblgen: str, *folders: str) -> None:
    records = read_records(tblgen, list(folders))
    ops = [records[name] for name in records["!instanceof"]["Gk_Op"]]
    functions = [Function(records, op) for op in ops if op["opName"] not in LEFT_OUT]
    # Users compute with sizes by Python's operators, so they need no ops on them.
    public = {function.name for function in functions if not function.works_on_sizes}
    public -= set(read_numpy_names())
    parts = [f"{HEADER}\n__all__ = {sorted(public)}\n", *map(str, functions)]
    Path(output).write_text("\n\n".join(parts))


if __name__ == "__main__":
    main(*sys.argv[1:])
