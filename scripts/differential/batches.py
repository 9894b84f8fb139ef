"""Batches of policies and resources, shaped so that one start of the reference gives many verdicts."""

import copy
from pathlib import Path
from random import Random

from compare import Loader
from documents import Json, fractional, perturb, pod, widget
from rules import FAMILIES

import yaml

LIBRARY_FAMILIES = {"library_validate": "validate", "library_mutate": "mutate"}

Batch = tuple[list[Json], list[Json]]


def policy(name: str, rules: list[Json]) -> Json:
    metadata = {"name": name, "annotations": {"pod-policies.kyverno.io/autogen-controllers": "none"}}
    body = {"background": False, "rules": rules}
    return {"apiVersion": "kyverno.io/v1", "kind": "ClusterPolicy", "metadata": metadata, "spec": body}


def generated(rng: Random, family: str) -> Batch:
    rules, resources = [], []
    kind = "Pod" if family == "pod_merge" else "Widget"
    for index in range(60 if family == "cel" else 120):
        rule = FAMILIES[family](rng)
        selector: Json = {"kinds": [kind]}
        if "mutate" in rule:
            # Mutations chain, so each rule gets resources of its own.
            selector["names"] = names = [f"r{index}-{copy}" for copy in range(3)]
            resources += [pod(rng, name) if kind == "Pod" else widget(rng, name, 8) for name in names]
        rules.append({"name": f"rule{index}", "match": {"any": [{"resources": selector}]}, **rule})
    resources = resources or [widget(rng, f"r{index}", 10) for index in range(8 if family == "cel" else 30)]
    if family == "cel":
        resources = fractional(resources)
    # One invalid rule costs its whole policy, and each policy costs time on every resource.
    size = 20 if "mutate" in rules[0] else 6
    return [policy(f"p{start}", rules[start : start + size]) for start in range(0, len(rules), size)], resources


def read(path: Path) -> list[Json]:
    try:
        return [item for item in yaml.load_all(path.read_text(), Loader) if isinstance(item, dict) and "spec" in item]
    except yaml.YAMLError:
        return []


def self_contained(document: Json, section: str) -> bool:
    """A classic policy whose rules all have `section`, and need no cluster, registry, clock or randomness."""
    needs = (
        "apiCall",
        "configMap",
        "imageRegistry",
        "globalReference",
        "time_",
        "random(",
        "'manifests'",
        "paramKind",
        "targets",
    )
    rules = document["spec"].get("rules") or [{}]
    return all(section in rule for rule in rules) and not any(word in str(document) for word in needs)


def from_library(rng: Random, library: Path, section: str) -> Batch:
    """Some policies of a checkout of kyverno/policies, on damaged copies of the manifests that test them."""
    policies: list[Json] = []
    resources: list[Json] = []
    folders = sorted(path.parent for path in library.rglob(".kyverno-test"))
    for folder in rng.sample(folders, len(folders)):
        found = [
            item for path in sorted(folder.glob("*.yaml")) for item in read(path) if item.get("kind") == "ClusterPolicy"
        ]
        samples = [
            item for path in sorted(folder.glob(".kyverno-test/*.yaml")) for item in read(path) if "metadata" in item
        ]
        if not (found and samples and self_contained(found[0], section)):
            continue
        found[0]["metadata"]["name"] = f"p{len(policies):02}"
        policies.append(found[0])
        for sample in map(copy.deepcopy, rng.choices(samples, k=6)):
            sample["metadata"] |= {"name": f"r{len(resources)}", "namespace": "test"}
            resources.append(sample | {"spec": perturb(rng, sample["spec"], rng.randint(1, 4), typed=True)})
        if len(policies) == 15:
            break
    return policies, resources
