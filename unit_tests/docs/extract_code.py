#!/usr/bin/env python3
"""extract_code.py OUTPUT PAGE...: joins the C and C++ blocks of Markdown pages into one source.

The word after a block's language names its class in contexts.hpp, or is "file" for code that stands
at file scope. The compiler's messages point into the pages.
"""
import re
import sys
from pathlib import Path

BLOCK = re.compile(r"^```(cpp|c)(?: (\w+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)

DEFAULT_CONTEXT = {"cpp": "dense", "c": "petsc"}
CONDITIONS = {"kernels": "GABBRO_DOCS_KOKKOS_KERNELS", "petsc": "GABBRO_DOCS_PETSC"}
RESULTS = {"team": "KOKKOS_FUNCTION int", "petsc": "PetscErrorCode"}


def translate(page: Path, block: re.Match[str], name: str) -> str:
    context = block[2] or DEFAULT_CONTEXT[block[1]]
    line = block.string.count("\n", 0, block.start(3)) + 1
    place = f'#line {line} "{page.as_posix()}"\n'
    if context == "file":
        return place + block[3]
    result = RESULTS.get(context, "int")
    return "\n".join([
        f"#if {CONDITIONS.get(context, 1)}",
        *INCLUDE.findall(block[3]),
        "namespace gabbro::docs {",
        f"struct {name} : {context.capitalize()} {{ {result} run(); }};",
        f"{result} {name}::run() {{",
        place + INCLUDE.sub("", block[3]),
        "return {};\n}\n}\n#endif\n",
    ])


def main(output: Path, pages: list[Path]) -> None:
    blocks = [(page, block) for page in pages for block in BLOCK.finditer(page.read_text("utf-8"))]
    parts = [translate(page, block, f"Block{i}") for i, (page, block) in enumerate(blocks)]
    output.write_text("".join(['#include "contexts.hpp"\n', *parts]), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [Path(page) for page in sys.argv[2:]])
