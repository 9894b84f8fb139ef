#!/usr/bin/env python3
"""Checks `apply --write` and `--check` on every recorded mutate case of a conformance folder.

Each case runs on copies of its resources: as they are, with comments at every line, in flow style, and as JSON.
A fixed file must read back equal to what `--output` holds, keep every comment, and equal the result of giving the
patch of `--check` to `git apply`. Needs PyYAML and git:

    scripts/check_fixes.py target/release/kyverno-rs path/to/conformance
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml


def scalar_text(loader: yaml.CSafeLoader, node: yaml.ScalarNode) -> str:
    return str(node.value)


# Kubernetes has neither dates nor YAML 1.1's `=`.
for tag in ("timestamp", "value"):
    yaml.CSafeLoader.add_constructor(f"tag:yaml.org,2002:{tag}", scalar_text)


def unwrapped(document: Any) -> Iterator[Any]:
    if document.get("kind", "").endswith("List") and "items" in document:
        for item in document["items"]:
            yield from unwrapped(item)
    else:
        yield document


@cache
def objects(text: str) -> list[Any]:
    documents = yaml.load_all(text, yaml.CSafeLoader)
    return [item for document in documents if document for item in unwrapped(document)]


def outside_scalars(text: str) -> str:
    """The text with each scalar's characters blotted out, but for the header of a block scalar."""
    characters = list(text)
    for token in yaml.scan(text, yaml.CSafeLoader):
        if isinstance(token, yaml.ScalarToken):
            assert token.start_mark and token.end_mark, "the scanner marks every token"
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):
                start += len(text[start:end].partition("\n")[0])
            characters[start:end] = "x" * (end - start)
    return "".join(characters)


def comments(text: str) -> Counter[str]:
    found: Counter[str] = Counter()
    blotted, offset = outside_scalars(text), 0
    for line in text.split("\n"):
        start = blotted.find("#", offset, offset + len(line))
        if start >= 0:
            found[line[start - offset :].rstrip()] += 1
        offset += len(line) + 1
    return found


def commented(text: str) -> str:
    """Puts a comment beside and below each line that can take one, and ends lines as Windows does."""
    blotted = outside_scalars(text)
    added = (
        f" # beside {index}\n# below {index}\n" if blotted[index] == "\n" else character
        for index, character in enumerate(text)
    )
    return "".join(added).replace("\r\n", "\n").replace("\n", "\r\n")


def flow(text: str) -> str:
    return yaml.dump_all(objects(text), Dumper=yaml.CSafeDumper, default_flow_style=True, sort_keys=False)


def json_list(text: str) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects(text)}, indent=4)


FORMS: dict[str, Callable[[str], str]] = {"original": str, "commented": commented, "flow": flow, "json": json_list}


def read(path: Path) -> str:
    return path.read_bytes().decode()


def check(binary: Path, policy: Path, pools: list[str], folder: Path, counts: Counter[str]) -> Iterator[str]:
    """Runs one case in an empty folder, and yields its faults."""
    files = [folder / f"{place}.yaml" for place in range(len(pools))]

    def run(*flags: str) -> subprocess.CompletedProcess[bytes]:
        for file, text in zip(files, pools, strict=True):
            file.write_bytes(text.encode())
        command = [str(binary), "apply", str(policy), "-r", ",".join(file.name for file in files), *flags]
        return subprocess.run(command, cwd=folder, capture_output=True, check=False)

    patch = run("--check").stdout
    if [read(file) for file in files] != pools:
        yield "--check changed a file"
    git_apply = ["git", "apply", "--whitespace=nowarn"]
    if patch and subprocess.run(git_apply, cwd=folder, input=patch, check=False).returncode:
        yield "git refuses the patch"
    patched = [read(file) for file in files]

    write = run("--write", "-o", "out.yaml")
    fixed = [read(file) for file in files]
    for line in write.stderr.decode().splitlines():
        if "cannot edit" in line:
            counts["refusals"] += 1
            yield line
    if fixed != patched:
        yield "the patch and --write differ"
    if fixed != pools and write.returncode != 1:
        yield f"exit code {write.returncode} after a change"

    before, after = ([item for text in texts for item in objects(text)] for texts in (pools, fixed))
    output = objects(read(folder / "out.yaml")) if (folder / "out.yaml").exists() else []
    # The output starts with the inputs, unless the policy only generates.
    has_inputs = [item["kind"] for item in output[: len(before)]] == [item["kind"] for item in before]
    if after != (output[: len(before)] if has_inputs else before):
        yield "the files differ from --output"
    counts["cases"] += 1
    counts["cases with a change"] += fixed != pools
    counts["resources changed"] += sum(old != new for old, new in zip(before, after, strict=False))
    for old, new in zip(pools, fixed, strict=True):
        if old != new:
            counts["files changed"] += 1
            counts["comments kept"] += (comments(old) & comments(new)).total()
            yield from (f"lost `{comment}`" for comment in comments(old) - comments(new))
            if "\r\n" in old and "\n" in new.replace("\r\n", ""):
                yield "mixed line ends"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=Path)
    parser.add_argument("conformance", type=Path)
    parser.add_argument("--form", choices=FORMS, action="append", help="default: all")
    arguments = parser.parse_args()
    root = arguments.conformance.resolve()
    recordings = [root / "recorded" / f"{suite}.jsonl" for suite in ("mutate", "cel-mutate")]
    cases = [json.loads(line) for recording in recordings for line in read(recording).splitlines()]
    faults = 0
    for form in arguments.form or FORMS:
        counts: Counter[str] = Counter(refusals=0, faults=0)
        for case in cases:
            words = case["args"]
            paths = [root / words[place + 1] for place, word in enumerate(words) if word == "--resource"]
            pools = [FORMS[form](read(path)) for path in paths]
            with tempfile.TemporaryDirectory() as folder:
                for fault in check(arguments.binary.resolve(), root / words[1], pools, Path(folder), counts):
                    counts["faults"] += 1
                    print(f"{form}: {case['name']}: {fault}")
        print(f"{form}:", ", ".join(f"{count} {name}" for name, count in sorted(counts.items())), flush=True)
        faults += counts["faults"]
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
