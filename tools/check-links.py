#!/usr/bin/env python3
"""usage: tools/check-links.py FILE|FOLDER...

Names each link in these Markdown files that leads to no file, or to no heading of it.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def prose_of(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_in(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


def broken_links_in(page: Path) -> Iterator[str]:
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        if "://" in link:
            continue
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_in(target)):
            yield f"{page}: the link to {link} is broken"


def main() -> int:
    places = [Path(name) for name in sys.argv[1:]]
    pages = [page for place in places for page in place.rglob("*.md")]
    pages += [place for place in places if place.is_file()]
    faults = [fault for page in pages for fault in broken_links_in(page)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
