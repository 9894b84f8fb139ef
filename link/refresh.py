#!/usr/bin/env python3
"""Rewrite order.txt with the functions that a small run calls. Needs cargo, valgrind and nm."""

import os
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
RUN = ["apply", "policies", "-r", "manifests/shop.yaml", "--threads", "1"]
# The hash that ends a Rust symbol, which changes with the compiler and with any dependency.
HASH = re.compile(r"(?<=17h)[0-9a-f]{16}E$")


def build() -> Path:
    """Build the release binary with its symbols. A change of profile would change their hashes."""
    command = ["cargo", "rustc", "--release", "--bin", "kyverno-rs", "--", "-Cstrip=none"]
    subprocess.run(command, cwd=ROOT, check=True)
    return ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "kyverno-rs"


def plain(symbol: str) -> str:
    return symbol.partition(".llvm.")[0]


def defined(binary: Path) -> set[str]:
    listing = subprocess.run(["nm", binary], check=True, capture_output=True, text=True).stdout
    return {plain(name) for name in re.findall(r"^\w+ [tT] (\S+)$", listing, re.MULTILINE)}


def called(binary: Path) -> set[str]:
    with tempfile.NamedTemporaryFile("r") as log:
        options = ["--demangle=no", "--compress-strings=no", "--separate-recs=1", f"--callgrind-out-file={log.name}"]
        command = ["valgrind", "--tool=callgrind", *options, str(binary), *RUN]
        subprocess.run(command, cwd=HERE / "sample", check=False, capture_output=True)
        return {plain(name) for name in re.findall(r"^fn=(\S+)$", log.read(), re.MULTILINE)}


def main() -> None:
    binary = build()
    symbols = defined(binary)
    namesakes = Counter(HASH.sub("", symbol) for symbol in symbols)
    # Only the instances of a generic function need their hash to be told apart.
    names = {
        symbol if namesakes[HASH.sub("", symbol)] > 1 else HASH.sub("", symbol)
        for symbol in called(binary) & symbols
        if symbol.startswith(("_ZN", "_R"))
    }
    (HERE / "order.txt").write_text("".join(f"{name}\n" for name in sorted(names)))


if __name__ == "__main__":
    main()
