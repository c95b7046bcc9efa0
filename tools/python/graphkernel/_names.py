"""What a piece of code spells, as its instructions show."""

import dis
import re
import types
from typing import NamedTuple

REFLECTION = {"getattr", "hasattr", "setattr", "delattr", "vars", "dir", "attrgetter"}
REFLECTION |= {"__dict__", "__getattribute__", "__setattr__", "methodcaller"}

# A variable or a constant, with any attributes.
_PATH = r"LOAD_(?:FAST|FAST_CHECK|FAST_BORROW|DEREF|GLOBAL|CONST|SMALL_INT) (?:LOAD_ATTR )*"
_LITERAL_CALL = re.compile(f"LOAD_GLOBAL ({_PATH})LOAD_CONST ({_PATH})?(?:PRE)?CALL ")


class Names(NamedTuple):
    attributes: set[str]
    # Whether it can reach an attribute that it does not spell.
    reflects: bool
    # Whether it may compare or print an object as a whole.
    takes_wholes: bool


def list_fields(text: str) -> set[str]:
    """A format such as "{0.scale}" names attributes."""
    return set(re.findall(r"\.(\w+)", " ".join(re.findall(r"\{[^}]*", text))))


def _find_literal(steps: list[dis.Instruction]) -> str | None:
    """The name, if these steps begin with such a call as `getattr(self.options, "scale", 1)`."""
    call = _LITERAL_CALL.match("".join(f"{step.opname} " for step in steps))
    if not call or steps[0].argval not in ("getattr", "hasattr"):
        return None
    name, last = steps[call[1].count(" ") + 1], steps[call[0].count(" ") - 1]
    # A call with another count of arguments is that of a method within them.
    return name.argval if isinstance(name.argval, str) and last.arg == 2 + bool(call[2]) else None


def read_names(code: types.CodeType, steps: list[dis.Instruction]) -> Names:
    attributes, reflects = {*code.co_names, code.co_name}, False
    attributes.update(*(list_fields(each) for each in code.co_consts if isinstance(each, str)))
    for index, step in enumerate(steps):
        if step.opcode in dis.hasname and step.argval in REFLECTION:
            literal = _find_literal(steps[index : index + 32])
            attributes |= {literal} if literal else set()
            reflects |= not literal
    takes_wholes = not attributes.isdisjoint({"str", "repr", "format"}) or any(
        step.opname.startswith(("FORMAT_", "CONTAINS_"))
        or (step.opname == "COMPARE_OP" and step.argval in ("==", "!="))
        for step in steps
    )
    return Names(attributes, reflects, takes_wholes)
