"""Prints each relative link in the Markdown files that leads nowhere: links.py PAGE..."""

import re
import sys
from functools import cache
from pathlib import Path


def read_prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


@cache
def list_anchors(page: Path) -> set[str]:
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", read_prose(page), re.M)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}


def resolves(page: Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in list_anchors(target))


broken = [
    f"{page}: {link} leads nowhere"
    for page in map(Path, sys.argv[1:])
    for link in re.findall(r"\]\(([^):]+)\)", re.sub(r"`[^`]*`", "", read_prose(page)))
    if not resolves(page, link)
]
sys.exit("\n".join(broken) or 0)
