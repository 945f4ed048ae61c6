#!/usr/bin/env python3
"""Checks who includes whom under include/ridgeline. "Layout" in docs/contributing.md gives the reasons."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1] / "include/ridgeline"
INCLUDE = re.compile(r"^#include <([^>]+)>", re.MULTILINE)
HEADER_ONLY = re.compile(r"^#ifndef RIDGELINE_PRECOMPILED\n((?:#include .*\n)+)", re.MULTILINE)

# A public header includes only from its own folder and from lower floors.
FLOORS = [
    ["core"],
    ["views", "optim", "losses", "kernels", "features"],
    ["models"],
    ["general"],
    ["regression", "classification"],
    ["selection", "inference", "streaming", "online"],
    ["io", "distributed"],
    ["ridgeline.hpp"],
]
FLOOR = {folder: level for level, folders in enumerate(FLOORS) for folder in folders}
# Each family of algorithms stands without the others.
FAMILIES = {"least_squares", "newton", "proximal_newton", "dual", "first_order"}
SYSTEM = re.compile(r"[a-z_]+|(unsupported/)?Eigen/[A-Za-z]+|omp\.h|pthread\.h|unistd\.h|sys/(resource|mman)\.h")
USES_LIBRARIES = ("io/", "distributed/", "engine/files/", "engine/tables/", "engine/model_files/")


def own(text: str) -> list[str]:
    return [name.removeprefix("ridgeline/") for name in INCLUDE.findall(text) if name.startswith("ridgeline/")]


TEXT = {path.relative_to(ROOT).as_posix(): path.read_text() for path in sorted(ROOT.rglob("*.?pp"))}
ALWAYS = {name: own(HEADER_ONLY.sub("", text)) for name, text in TEXT.items()}
DEFINITIONS = {name: own("".join(HEADER_ONLY.findall(text))) for name, text in TEXT.items()}
# What a header-only program reads. A file of definitions includes its declarations, which is no cycle.
EVERY = {
    name: [other for other in ALWAYS[name] if name not in DEFINITIONS.get(other, [])] + DEFINITIONS[name]
    for name in TEXT
}


def room(name: str) -> str:
    """Empty unless the file is one of the engine's insides."""
    parts = name.split("/")
    return parts[1] if parts[0] == "engine" and len(parts) > 2 else ""


def reached(name: str) -> set[str]:
    found, waiting = {name}, [name]
    while waiting:
        new = set(EVERY.get(waiting.pop(), [])) - found
        found |= new
        waiting += new
    return found


def faults_of_include(name: str, other: str) -> Iterator[str]:
    top, other_top = name.split("/")[0], other.split("/")[0]
    if other not in TEXT:
        yield "which does not exist"
    elif name.endswith(".cpp"):
        return
    elif room(other) and not room(name):
        yield "which is inside the engine"
    elif other.endswith(".ipp"):
        yield "which only its header and its piece of precompiled/ may"
    elif room(name) in FAMILIES and room(other) in FAMILIES - {room(name)}:
        yield "which is of another family"
    elif top in FLOOR and other_top in FLOOR and top != other_top and FLOOR[other_top] >= FLOOR[top]:
        if not (other_top == "views" or top == "views") or FLOOR[other_top] > FLOOR[top]:
            yield "which is not on a lower floor"


def faults() -> Iterator[str]:
    pieces = [name for name in TEXT if name.startswith("precompiled/")]
    for name, text in TEXT.items():
        for other in ALWAYS[name]:
            yield from (f"{name} includes {other}, {why}" for why in faults_of_include(name, other))
        for other in INCLUDE.findall(text):
            if not (other.startswith("ridgeline/") or SYSTEM.fullmatch(other) or name.startswith(USES_LIBRARIES)):
                yield f"{name} includes {other}, but the core needs Eigen alone"
        if name.endswith(".ipp"):
            if sum(name in ALWAYS[piece] for piece in pieces) != 1:
                yield f"{name} must be in exactly one piece of precompiled/"
            if sum(name in names for names in DEFINITIONS.values()) != 1:
                yield f"{name} must be included by exactly one header, under #ifndef RIDGELINE_PRECOMPILED"
        elif "RIDGELINE_INLINE " in text and name != "core/build_checks.hpp":
            yield f"{name} has RIDGELINE_INLINE, which is for .ipp files"
    yield from (f"precompiled.cpp lacks {piece}" for piece in pieces if piece not in ALWAYS["precompiled.cpp"])
    for name in sorted(reached("io/model_file.hpp")):
        if room(name) in FAMILIES:
            yield f"io/model_file.hpp reaches {name}, but a program that only predicts needs no solver"
    try:
        graphlib.TopologicalSorter(EVERY).prepare()
    except graphlib.CycleError as error:
        yield "without RIDGELINE_PRECOMPILED there is a cycle: " + " > ".join(reversed(error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or None)
