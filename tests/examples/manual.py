"""The manual's commands and links. With --write, it puts what the commands now print into the pages."""

import contextlib
import math
import pathlib
import re
import sys
import tempfile

from program import BUNDLED, HERE, case, main, output

ROOT = HERE.parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```sh\n([^`]*)```(?:\n\n```text\n([^`]*)```)?")
NUMBER = re.compile(r"(-?\d+\.?\d*(?:e[-+]\d+)?)")


def printed_by(commands):
    lines = re.findall(r"^examples/run.sh ((?:fit|predict|evaluate|export) [^#\n]*)", commands, re.MULTILINE)
    return "".join(output(line.replace("examples/data", str(BUNDLED)), seconds=100) for line in lines)


def reads_alike(shown, printed):
    """But for spaces, a sixth digit, and how long the solver took."""
    a, b = (NUMBER.split(re.sub(r"\(.* ms\)", "", " ".join(line.split()))) for line in (shown, printed))
    return a[::2] == b[::2] and all(
        math.isclose(float(x), float(y), rel_tol=1e-5) for x, y in zip(a[1::2], b[1::2], strict=True)
    )


def is_shown(shown, printed):
    """A page may leave out lines."""
    rest = iter(printed.splitlines())
    return all(any(reads_alike(line, own) for own in rest) for line in shown.splitlines() if line not in ("", "..."))


@case
def every_command_runs_and_prints_what_is_shown():
    blocks = [(page.name, *block) for page in PAGES for block in BLOCK.findall(page.read_text())]
    wrong = [(name, commands) for name, commands, shown in blocks if not is_shown(shown, printed_by(commands))]
    return any(shown for *_, shown in blocks) and not wrong, wrong


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@case
def every_link_leads_somewhere():
    wrong = []
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                wrong.append(f"{page.name}: {name}#{anchor}")
    return not wrong, wrong


def write_outputs():
    def renewed(block):
        printed = printed_by(block[1])
        is_current = block[2] is None or (block[2] and is_shown(block[2], printed))
        return block[0] if is_current else f"```sh\n{block[1]}```\n\n```text\n{printed}```"

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(pathlib.Path(folder)):
        for page in PAGES:
            page.write_text(BLOCK.sub(renewed, page.read_text()))


if __name__ == "__main__":
    write_outputs() if "--write" in sys.argv else main()
