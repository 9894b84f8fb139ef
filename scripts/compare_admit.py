#!/usr/bin/env python3
"""Compare `kyverno-rs admit` with the kube-apiserver on the PATH. Exits 1 if any object differs.

It needs PyYAML, and what api_server.py needs.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from api_server import ApiServer, Json, Reply, started
from random_objects import ACCOUNTS, Maker
from server_table import Types

import yaml

STATE_KINDS = ("CustomResourceDefinition", "ServiceAccount")
TOKEN_VOLUME = re.compile(r'"kube-api-access-[a-z0-9]{5}"')
# Each object carries its number through `admit`, which leaves out those that it refuses.
NUMBER = "compare-admit.example/number"


class PlainLoader(yaml.SafeLoader):
    """Leaves times as the strings that JSON has for them."""


for tag in ("timestamp", "value"):
    PlainLoader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: node.value)


def manifests(paths: list[Path]) -> Iterator[Json]:
    """Yield the distinct objects in files and folders. Templates and other YAML are passed over."""
    files = [it for path in paths for it in [path, *sorted(path.rglob("*"))]]
    known = set()
    for file in files:
        if file.suffix not in (".yaml", ".yml", ".json") or not file.is_file():
            continue
        try:
            documents = list(yaml.load_all(file.read_bytes(), PlainLoader))
            texts = [json.dumps(it) for it in documents if isinstance(it, dict)]
        except (yaml.YAMLError, TypeError):
            continue
        for text in texts:
            if text not in known:
                known.add(text)
                found = json.loads(text)
                is_list = found.get("kind") == "List"
                yield from filter(is_manifest, found["items"] if is_list else [found])


def is_manifest(found: Json) -> bool:
    """Tell whether a document has a type and a name."""
    metadata = found.get("metadata")
    if not isinstance(metadata, dict):
        return False
    name = metadata.get("name") or metadata.get("generateName")
    parts = (found.get("apiVersion"), found.get("kind"), name)
    return all(isinstance(part, str) for part in parts)


def random_manifests(server: ApiServer, count: int, seed: int) -> Iterator[Json]:
    """Yield `count` objects of each served kind, and of `count` random custom kinds."""
    maker = Maker(Types.of(server), random.Random(seed))
    yield from ACCOUNTS
    for number in range(count):
        for label in maker.types.kinds:
            yield maker.built_in(label, f"random-{number}")
        definition = maker.definition(number)
        yield definition
        yield from (maker.custom(definition, f"random-{it}") for it in range(10))


def store_state(server: ApiServer, objects: list[Json]) -> list[Json]:
    """Store the definitions and accounts that the server accepts, and return them."""
    stored = []
    for manifest in objects:
        if manifest["kind"] in STATE_KINDS:
            copy = json.loads(json.dumps(manifest))
            if isinstance(copy.get("spec"), dict):
                # The server must not call a webhook that a manifest names.
                copy["spec"].pop("conversion", None)
            stored += [copy] if server.store(copy) else []
    return stored


def admit(binary: Path, objects: list[Json], state: list[Json]) -> list[Json | None]:
    """Return what `admit` prints for each object."""
    printed: dict[int, Json] = {}
    with tempfile.TemporaryDirectory() as folder:
        state_file = Path(folder, "state.yaml")
        state_file.write_text("".join(f"---\n{json.dumps(it)}\n" for it in state))
        command = [str(binary), "admit", "-r", "-", f"--cluster-state={state_file}"]
        # Apart, since a definition or an account among the input would count as stored.
        for are_state in (False, True):
            text = "".join(
                f"---\n{json.dumps(numbered(manifest, number))}\n"
                for number, manifest in enumerate(objects)
                if (manifest["kind"] in STATE_KINDS) == are_state
            )
            run = subprocess.run(
                command, input=text, capture_output=True, text=True, check=False
            )
            if not run.stdout:
                sys.exit(run.stderr)
            for found in json.loads(run.stdout):
                printed[number_of(found)] = found
    return [printed.get(number) for number in range(len(objects))]


def numbered(manifest: Json, number: int) -> Json:
    """Return a copy whose last finalizer is its number."""
    finalizers = manifest["metadata"].get("finalizers") or []
    if isinstance(finalizers, list):
        finalizers = [*finalizers, f"{NUMBER}-{number}"]
    return manifest | {"metadata": manifest["metadata"] | {"finalizers": finalizers}}


def number_of(found: Json) -> int:
    """Take the number back out."""
    metadata = found["metadata"]
    number = int(metadata["finalizers"].pop().removeprefix(f"{NUMBER}-"))
    if not metadata["finalizers"]:
        del metadata["finalizers"]
    return number


def repeatable(seen: Json) -> Json:
    """Return an object without what the server makes up anew each time."""
    varying = ("uid", "creationTimestamp", "managedFields")
    for key in varying:
        seen["metadata"].pop(key, None)
    return dict(
        json.loads(TOKEN_VOLUME.sub('"kube-api-access-xxxxx"', json.dumps(seen)))
    )


def differences(ours: object, theirs: object, path: str = "") -> Iterator[str]:
    """Yield each place where two values differ."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours.keys() | theirs.keys()):
            # A taint with no time gets the server's clock.
            if key in ours or key != "timeAdded":
                pair = ours.get(key, "(absent)"), theirs.get(key, "(absent)")
                yield from differences(*pair, f"{path}.{key}")
    elif (
        isinstance(ours, list) and isinstance(theirs, list) and len(ours) == len(theirs)
    ):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif ours != theirs or isinstance(ours, bool) != isinstance(theirs, bool):
        yield f"{path}: ours {json.dumps(ours):.150}, the server's {json.dumps(theirs):.150}"


def judge(ours: Json | None, seen: Json | None, reply: Reply) -> tuple[str, list[str]]:
    """Return how one object compares, and the details of a difference."""
    message = str(reply.body.get("message"))
    if ours is not None and seen is not None:
        found = list(differences(repeatable(ours), repeatable(seen)))
        return "differ" if found else "equal", found
    if ours is None:
        # The types in a custom resource are checked only after the webhooks.
        if seen is None or "must be of type" in message:
            return "refused by both", []
        return "differ", ["only we refuse it"]
    if "cannot be handled as" in message:
        return "differ", [f"only the server refuses it: {message:.300}"]
    return "refused before admission for another reason", []


def main() -> int:
    """Compare, and print the differences and a tally."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="kyverno-rs")
    parser.add_argument("paths", nargs="*", type=Path, help="files or folders")
    parser.add_argument(
        "--random", type=int, default=0, metavar="N", help="add N objects of each kind"
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", type=Path, metavar="FILE", help="write the objects that differ here"
    )
    arguments = parser.parse_intermixed_args()
    tally: Counter[str] = Counter()
    differing = []
    with started() as server:
        objects = list(manifests(arguments.paths))
        if arguments.random:
            objects += random_manifests(server, arguments.random, arguments.seed)
        state = store_state(server, objects)
        served = [manifest for manifest in objects if server.url_for(manifest)]
        tally["not served"] = len(objects) - len(served)
        forms = admit(arguments.binary, served, state)
        for manifest, ours in zip(served, forms, strict=True):
            verdict, details = judge(ours, *server.first_seen(manifest))
            tally[verdict] += 1
            differing += [manifest] if details else []
            for detail in details:
                print(f"{manifest['kind']}/{manifest['metadata'].get('name')} {detail}")
    if arguments.keep:
        arguments.keep.write_text(
            "".join(f"---\n{json.dumps(it)}\n" for it in differing)
        )
    kinds = {(manifest["apiVersion"], manifest["kind"]) for manifest in served}
    counts = ", ".join(f"{count} {verdict}" for verdict, count in tally.most_common())
    print(f"{len(served)} objects of {len(kinds)} kinds: {counts}")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
