#!/usr/bin/env python3
"""Compare kyverno-rs with the Kyverno CLI on seeded policies and resources. See README.md beside this file."""

import argparse
import json
import shlex
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from random import Random

import cel_kinds
from batches import LIBRARY_FAMILIES, from_library, generated
from compare import compare
from generation import clone, generate
from rules import FAMILIES
from selection import exception, generate_exception, match, mutate_exception
from shrink import shrink

WHOLE_BATCHES = {
    make.__name__: make for make in (match, exception, mutate_exception, generate_exception, generate, clone, *cel_kinds.FAMILIES)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="kyverno-rs")
    parser.add_argument("reference", type=shlex.split, help="the command that starts the Kyverno CLI")
    parser.add_argument("--library", type=Path, help="a checkout of kyverno/policies; adds the library families")
    parser.add_argument("--family", nargs="+", choices=[*FAMILIES, *WHOLE_BATCHES, *LIBRARY_FAMILIES], help="default: all")
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--batches", type=int, default=1, help="seeds for each family")
    parser.add_argument("--shrink", type=int, default=0, metavar="N", help="reduce N findings of each batch further")
    args = parser.parse_args()
    if LIBRARY_FAMILIES.keys() & set(args.family or []) and not args.library:
        parser.error("the library families need --library")
    binaries = ([str(args.binary.resolve())], args.reference)
    agreed = True
    for seed in range(args.seed, args.seed + args.batches):
        for family in args.family or [*FAMILIES, *WHOLE_BATCHES, *(LIBRARY_FAMILIES if args.library else [])]:
            rng = Random(f"{family} {seed}")
            counts: Counter[str] = Counter()
            if family in LIBRARY_FAMILIES:
                batch = from_library(rng, args.library, *LIBRARY_FAMILIES[family])
            else:
                batch = WHOLE_BATCHES[family](rng) if family in WHOLE_BATCHES else generated(rng, family)
            findings = compare(binaries, batch, counts)
            for index, finding in enumerate(findings):
                is_reduced = index < args.shrink and family not in WHOLE_BATCHES
                smallest = shrink(binaries, finding) if is_reduced else finding
                print(json.dumps({"family": family, "seed": seed, **asdict(smallest)}), flush=True)
            counts["disagreements"] = len(findings)
            print(family, seed, json.dumps(+counts), file=sys.stderr)
            agreed = agreed and not findings and counts["verdicts"] > 0 and not counts["policies that end kyverno-rs"]
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
