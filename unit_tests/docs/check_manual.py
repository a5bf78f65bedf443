#!/usr/bin/env python3
"""check_manual.py ROOT: fails, naming each gap, unless the manual covers the public headers.

Each public function and type needs a row in docs/reference.md. The pages that the row links to must
call the function in a block of code, or name each member of the type. Every link must lead
somewhere, and the README must link to every page.
"""
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

NOT_CODE = re.compile(r'//.*|^#(?:.*\\\n)*.*|"(?:\\.|[^"\\])*"|\[\[\w+\]\]', re.MULTILINE)
TEMPLATE = re.compile(r"template\s*<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>|requires\s*\(.*\)\n")
UNLISTED = re.compile(r"\b(?:using|friend|operator|static_assert|GABBRO_\w+)\b|~|->")


@dataclass
class Entity:
    is_function: bool
    members: list[str] = field(default_factory=list)


def statements(code: str) -> Iterator[tuple[str, str]]:
    """Each statement's head, and what is between its braces if it has them."""
    start = opened = braces = parentheses = 0
    for i, letter in enumerate(code):
        parentheses += (letter == "(") - (letter == ")")
        if parentheses > 0:
            continue
        if letter == "{" and braces == 0:
            opened = i
        braces += (letter == "{") - (letter == "}")
        if letter in ";}" and braces == 0:
            head, body = (code[start:opened], code[opened + 1 : i])
            yield (head, body) if letter == "}" else (code[start:i], "")
            start = i + 1


def declared_name(head: str) -> str | None:
    """Of a function or a variable. A deduction guide, an alias and the like have none."""
    names = re.findall(r"\w+", re.split(r"[(=]", re.sub(r"function<.*>", "", head))[0])
    return names[-1] if names and not UNLISTED.search(head) else None


def members_of(kind: str, body: str) -> Iterator[str]:
    if kind == "enum class":
        yield from re.findall(r"\w+", body)
        return
    sections = re.split(r"\b(public|private|protected):", body)
    accesses = ["public" if kind == "struct" else "private", *sections[1::2]]
    for access, section in zip(accesses, sections[::2], strict=True):
        for head, inner in statements(section) if access == "public" else []:
            if name := declared_name(head):
                yield name
            if "enum class" in head:
                yield from members_of("enum class", inner)


def entities(code: str, scope: str = "") -> Iterator[tuple[str, Entity]]:
    for head, body in statements(code):
        if namespace := re.search(r"namespace ([\w:]+)", head):
            if not namespace[1].endswith("impl"):
                yield from entities(body, f"{scope}{namespace[1]}::".removeprefix("gabbro::"))
        elif kind := re.match(r"\s*(enum class|class|struct)\s+(\w+)", head):
            yield scope + kind[2], Entity(False, list(members_of(kind[1], body)))
        elif name := declared_name(head):
            yield scope + name, Entity("(" in head)


def public_entities(root: Path) -> dict[str, Entity]:
    headers = [*root.glob("src/gabbro/*.hpp"), *root.glob("petsc/include/gabbro/*.h")]
    codes = [TEMPLATE.sub("", NOT_CODE.sub("", path.read_text("utf-8"))) for path in sorted(headers)]
    return dict(entity for code in codes for entity in entities(code))


def links(text: str) -> list[tuple[str, str]]:
    """The file and the anchor of each link within the project."""
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text, flags=re.DOTALL)
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)


def undocumented(root: Path) -> Iterator[str]:
    rows = (root / "docs/reference.md").read_text("utf-8").splitlines()
    for name, entity in public_entities(root).items():
        row = next((row for row in rows if row.startswith("|") and f"`{name}`" in row), None)
        if row is None:
            yield f"docs/reference.md lacks {name}"
            continue
        pages = [root / "docs" / page for page, _ in links(row)]
        text = "".join(page.read_text("utf-8") for page in pages if page.is_file())
        blocks = "".join(re.findall(r"^```c(?:pp)?\b.*?^```$", text, re.MULTILINE | re.DOTALL))
        code = NOT_CODE.sub("", blocks).replace("gabbro::", "")
        if entity.is_function and not re.search(rf"(?<![\w:]){name}[(<]", code):
            yield f"the pages that docs/reference.md names for it have no call of {name}"
        quoted = code + " ".join(re.findall(r"`([^`\n]+)`", text))
        for word in [] if entity.is_function else [name.split("::")[-1], *entity.members]:
            if not re.search(rf"\b{word}\b", quoted):
                yield f"the pages that docs/reference.md names for {name} do not mention {word}"


def anchors(page: Path) -> list[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def bad_links(root: Path) -> Iterator[str]:
    readme, pages = root / "README.md", sorted(root.glob("docs/*.md"))
    for page in [readme, *pages]:
        for file, anchor in links(page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield f"{page.relative_to(root)} has a dead link to {file}#{anchor}".rstrip("#")
    listed = [file for file, _ in links(readme.read_text("utf-8"))]
    for page in pages:
        if f"docs/{page.name}" not in listed:
            yield f"README.md does not link to docs/{page.name}"


def main(root: Path) -> None:
    count = len(public_entities(root))
    if count == 0:
        sys.exit(f"There are no public headers under {root}")
    if gaps := [*undocumented(root), *bad_links(root)]:
        sys.exit("\n".join(gaps))
    print(f"The manual covers all {count} public functions and types")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
