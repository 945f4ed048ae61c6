"""Checks that tests/compatibility spells every public name that Doxygen found."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[1]

used = {word for file in (ROOT / "tests/compatibility").iterdir() for word in re.findall(r"\w+", file.read_text())}
missing = set()
for scope in ElementTree.parse(ROOT / "build/reference/names.xml").getroot():
    if scope.get("kind") in ("namespace", "class", "struct", "concept"):
        owner = re.sub(r"<.*", "", scope.findtext("name", "")).split("::")[-1]
        members = [member.findtext("name", "") for member in scope.iter("member") if not member.get("protection")]
        missing |= {f"{owner}: {name}" for name in [owner, *members] if name.isidentifier() and name not in used}
if missing:
    sys.exit("No file in tests/compatibility uses:\n" + "\n".join(sorted(missing)))
