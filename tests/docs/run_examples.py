"""Runs the examples of the README and the docs, and checks their links. Usage: run_examples.py [PAGE...]

Each page gets a new folder with a copy of kernels/, and gcnsim on PATH. A block with title="NAME" is saved there.
In a `console` block, a line that starts with `$ ` is a command, and the lines after it are what it must print, where
`...` stands for anything. A command must succeed, unless the next is `echo $?`.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "python"))

from toolchain import GCNSIM, ROOT

PACKAGE = Path(GCNSIM).parent / "python"
BLOCK = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
# A command goes on after a backslash, and through a here-document.
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*(?:.*<< ?'?(\w+)'?.*\n(?s:.*?)^\2|.*))\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def blocks(text: str) -> Iterator[tuple[str, str]]:
    """The info string and the content of each code block."""
    for indent, info, content in BLOCK.findall(text):
        yield info, re.sub(rf"(?m)^{indent}", "", content)


def save_if_titled(info: str, content: str, folder: Path) -> None:
    if title := re.search(r'title="([^"]+)"', info):
        (folder / title[1]).write_text(content, encoding="utf-8")


def save_titled_blocks(text: str, folder: Path) -> None:
    for info, content in blocks(text):
        save_if_titled(info, content, folder)


def fits(expected: str, printed: str) -> bool:
    def tidy(text: str) -> str:
        return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())

    pattern = re.escape(tidy(expected))
    pattern = re.sub(r"(?m)^(\\ )*(\\\.){3}\\\n", "(?:.*\n)*?", pattern).replace(r"\.\.\.", ".*")
    return re.fullmatch(pattern, tidy(printed)) is not None


def run_session(session: str, folder: Path) -> Iterator[str]:
    """Gives a complaint for each command that does not do as the page says."""
    environment = os.environ | {"PATH": f"{Path(GCNSIM).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"}
    environment.setdefault("PYTHONPATH", str(PACKAGE))
    steps = [(command, expected) for command, _, expected in COMMAND.findall(session)]
    if not steps:
        yield f"a console block has no command:\n{session}"
    status = 0
    for index, (command, expected) in enumerate(steps):
        done = subprocess.run(
            ["bash", "-c", f"(exit {status}); {command}"],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            check=False,
        )
        status = done.returncode
        shows_status = steps[index + 1 :] and steps[index + 1][0] == "echo $?"
        if (status and not shows_status) or not fits(expected, done.stdout):
            yield f"$ {command}\n--- the page says\n{expected}--- it exited {status} and printed\n{done.stdout}"


def run_page(page: Path) -> Iterator[str]:
    if page.name == "python.md" and os.environ.get("GCNSIM_SANITIZE"):
        return  # An interpreter cannot load a sanitized module, so none is built.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(ROOT / "kernels", folder / "kernels")
        for info, content in blocks(page.read_text(encoding="utf-8")):
            save_if_titled(info, content, folder)
            if info == "console":
                yield from run_session(content, folder)
            elif info != "sh" and re.search(r"(?m)^\$ ", content):
                yield f"a block shows commands, but is marked neither console nor sh:\n{content}"


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")))
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings}


def check_links(page: Path) -> Iterator[str]:
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"the link to {path}#{anchor} leads nowhere"


def main() -> int:
    pages = [Path(name) for name in sys.argv[1:]] or [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    complaints = [f"{page.name}: {text}" for page in pages for text in (*run_page(page), *check_links(page))]
    print("\n".join(complaints) or f"{len(pages)} pages do as they say")
    return bool(complaints)


if __name__ == "__main__":
    sys.exit(main())
