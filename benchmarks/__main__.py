"""Run every benchmark beside its peer, and write the tables of docs/performance.md."""

import argparse
import ast
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import psutil

SECTIONS = {
    "looks": "Color, texture, illumination and likeness",
    "objects": "Objects and copies",
    "regions": "Regions",
    "semantic": "Search by meaning",
    "video": "Video",
    "ingest": "Ingest and the shell",
    "portal": "The portal and word search",
    "crawl": "Crawling",
    "desk": "The librarian's desk",
    "standards": "OAI-PMH and IIIF",
    "scale": "A million pictures",
    "workers": "Many machines",
}
FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "performance.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder of data sets")
    parser.add_argument("--work", help="keep the libraries in this folder, and use those it holds")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    given = parser.parse_args()
    failed = []
    for name in given.only:
        command = [sys.executable, "-m", f"benchmarks.{name}", given.data]
        done = subprocess.run(
            command + ["--work", given.work] * bool(given.work), stdout=subprocess.PIPE, text=True
        )
        print(done.stdout, flush=True)
        if done.returncode:
            failed.append(name)
        else:
            write_section(name, done.stdout)
    sys.exit(f"These failed, and keep their old tables: {', '.join(failed)}." if failed else 0)


def write_section(name: str, output: str) -> None:
    """The page's own introduction stays, and so do the other benchmarks' sections."""
    introduction, *written = re.split(r"^## ", PAGE.read_text(), flags=re.M)
    sections = dict(section.split("\n", 1) for section in written)
    method = ast.get_docstring(ast.parse((FOLDER / f"{name}.py").read_text()))
    table = "".join(line for line in output.splitlines(keepends=True) if line.startswith("|"))
    sections[SECTIONS[name]] = (
        f"\n{method}\n\n{table}\n`python -m benchmarks.{name} DATA`, on {hardware()}.\n\n"
    )
    ordered = (f"## {title}\n{sections[title]}".rstrip() for title in SECTIONS.values() if title in sections)
    PAGE.write_text("\n\n".join([introduction.rstrip(), *ordered]) + "\n")


def hardware() -> str:
    described = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", described.read_text()) if described.exists() else None
    memory = psutil.virtual_memory().total / 2**30
    processor, load = named[1] if named else platform.machine(), os.getloadavg()[1]
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GB, at a load average of {load:.0f}"


if __name__ == "__main__":
    main()
