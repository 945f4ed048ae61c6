"""Writes docs/reference.md from what Doxygen has found in the public headers. With --check, it only compares."""

import pathlib
import re
import sys
import xml.etree.ElementTree as ET
from collections import defaultdict
from collections.abc import Iterator

ROOT = pathlib.Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/reference.md"
XML = ROOT / "build/reference/xml"
OPENING = """# Reference

This page lists every public name, with its header and what it is. All but the macros are in the namespace `ridgeline`.
`<ridgeline/ridgeline.hpp>` includes every header here, except those in `io/` and `distributed/`.

For the members of each type, run `doxygen docs/Doxyfile` and open `build/reference/html/index.html`.
"""


def text_of(node: ET.Element) -> str:
    inner = (node.text or "") + "".join(text_of(child) + (child.tail or "") for child in node)
    return f"`{inner}`" if node.tag == "computeroutput" else inner


def described(name: str, node: ET.Element) -> tuple[str, str, str]:
    """Its header, its name, and the first sentence of its comment."""
    place, brief = node.find("location"), node.find("briefdescription")
    assert place is not None and brief is not None
    header = place.get("declfile", place.attrib["file"]).removeprefix("ridgeline/")
    sentence = re.sub(r": minimizes, .*,\.$", ".", " ".join(text_of(brief).split()))  # its formula is in a block below
    return header, name, sentence.replace("|", "\\|")


def public_names() -> Iterator[tuple[str, str, str]]:
    for file in sorted(XML.glob("*.xml")):
        for compound in ET.parse(file).getroot().findall("compounddef"):
            name = compound.findtext("compoundname", "")
            if compound.get("kind") in ("class", "struct", "concept") and re.fullmatch(r"ridgeline::\w+", name):
                yield described(name.removeprefix("ridgeline::"), compound)
            for member in compound.iter("memberdef") if name in ("ridgeline", "version.hpp") else ():
                yield described(member.findtext("name", ""), member)


def main() -> None:
    folders: defaultdict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for header, name, brief in public_names():
        names = folders[header.split("/")[0]]
        names[header, name] = names.get((header, name)) or brief
    text = OPENING
    for folder, names in sorted(folders.items()):
        text += f"\n## {folder}/\n\n| Name | Header | What it is |\n|---|---|---|\n"
        for (header, name), brief in sorted(names.items()):
            text += f"| `{name}` | [{header.partition('/')[2]}](../include/ridgeline/{header}) | {brief} |\n"
    bare = [f"{header}: {name}" for names in folders.values() for (header, name), brief in names.items() if not brief]
    if bare:
        sys.exit("These public names have no comment:\n" + "\n".join(sorted(bare)))
    if "--check" not in sys.argv:
        PAGE.write_text(text)
    elif PAGE.read_text() != text:
        sys.exit("docs/reference.md is out of date: run doxygen docs/Doxyfile, and then .ci/reference.py")


if __name__ == "__main__":
    main()
