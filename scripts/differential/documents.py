"""Seeded documents, and the ways to damage and to reduce one."""

import copy
from collections.abc import Iterator
from random import Random
from typing import Any

Json = Any
Path = tuple[str | int, ...]

WORDS = ["a", "b", "ab", "A", "", "app:1", "ghcr.io/x/app:latest", "a b", "é", "true", "null", "a*", "a,b"]
NUMERALS = ["0", "1", "2", "1.5", "-1", "010", "1e3", "100m", "1Gi", "1024Mi", "1h", "60m", "30s", "1.2.3"]
NUMBERS = [0, 1, 2, -1, 3, 80, 1000, 3600, 1.5, 0.1, -2.5]
REQUIRED = {"name", "image", "mountPath", "containerPort", "containers", "spec", "template", "jobTemplate"}
SCALARS: list[Json] = [*WORDS, *NUMERALS, *NUMBERS, True, False]


def anything(rng: Random) -> Json:
    if rng.random() < 0.7:
        return rng.choice(SCALARS)
    few = rng.sample(SCALARS, rng.randint(1, 3))
    return rng.choice([None, [], {}, few, few, {"a": few[0]}, [{"name": few[0]}]])


def paths(value: Json, prefix: Path = ()) -> Iterator[Path]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    for key, child in children:
        yield (*prefix, key)
        yield from paths(child, (*prefix, key))


def at(value: Json, path: Path) -> Json:
    for key in path:
        value = value[key]
    return value


def without(value: Json, path: Path) -> Json:
    value = copy.deepcopy(value)
    del at(value, path[:-1])[path[-1]]
    return value


def spec(rng: Random) -> Json:
    """A well-formed body. Policies are derived from such bodies, so that they often apply."""
    items = [
        {
            "name": name,
            "image": rng.choice(WORDS[:7]),
            "port": rng.choice(NUMBERS[:4]),
            "opts": {"on": rng.random() < 0.5},
        }
        for name in rng.sample(["a", "b", "ab"], rng.randint(1, 3))
    ]
    return {
        "text": rng.choice(WORDS),
        "size": rng.choice(NUMERALS),
        "count": rng.choice(NUMBERS),
        "flag": rng.random() < 0.5,
        "tags": rng.sample(WORDS[:6], rng.randint(1, 3)),
        "nums": rng.sample(NUMBERS, rng.randint(1, 3)),
        "conf": {"a": rng.choice(SCALARS), "sub": {"b": rng.choice(WORDS[:3])}},
        "containers": items,
    }


def perturb(rng: Random, body: Json, times: int, typed: bool = False) -> Json:
    """Drop, null, empty, retype or reorder fields. A `typed` body keeps each field's type, and what is required."""
    body = copy.deepcopy(body)
    for _ in range(times):
        places = [path for path in paths(body) if not (typed and (path[-1] in REQUIRED or isinstance(path[-1], int)))]
        if not places:
            break
        path = rng.choice(places)
        parent, key, old = at(body, path[:-1]), path[-1], at(body, path)
        match rng.choice(["drop", "empty", "reorder"] + ([] if typed else ["null", "retype", "retype"])):
            case "drop":
                del parent[key]
            case "null":
                parent[key] = None
            case "retype":
                parent[key] = anything(rng)
            case "empty" if old is not None:
                parent[key] = type(old)()
            case "reorder" if isinstance(old, list):
                rng.shuffle(old)
            case "reorder" if isinstance(old, dict):
                parent[key] = dict(reversed(old.items()))
            case "reorder" if isinstance(old, bool):
                parent[key] = not old
    return body


def widget(rng: Random, name: str, damage: int) -> Json:
    """A custom resource, which no schema holds to a type."""
    metadata = {"name": name, "namespace": "test"}
    body = perturb(rng, spec(rng), rng.randint(0, damage))
    return {"apiVersion": "example.com/v1", "kind": "Widget", "metadata": metadata, "spec": body}


def fractional(value: Json) -> Json:
    """Without whole numbers, which the reference hands to a classic rule as floats, and a cluster as integers."""
    if isinstance(value, dict):
        return {key: fractional(item) for key, item in value.items()}
    if isinstance(value, list):
        return [fractional(item) for item in value]
    return value + 0.5 if type(value) in (int, float) and value == int(value) else value


def pod(rng: Random, name: str) -> Json:
    """The same fields in a Pod, whose lists merge by key."""
    containers = [{"name": item["name"], "image": item["image"]} for item in spec(rng)["containers"]]
    for container in containers:
        if rng.random() < 0.5:
            container["env"] = [{"name": key, "value": rng.choice(WORDS[:3])} for key in rng.sample("abc", 2)]
        if rng.random() < 0.5:
            container["securityContext"] = {"privileged": rng.random() < 0.5}
    body = {"hostname": rng.choice(WORDS[:3]), "nodeSelector": {"a": rng.choice(WORDS[:3])}, "containers": containers}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "namespace": "test"}, "spec": body}
