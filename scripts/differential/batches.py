"""Batches of policies and resources, shaped so that one start of the reference gives many verdicts."""

import copy
import re
from pathlib import Path
from random import Random

from compare import Batch, Loader
from documents import Json, fractional, perturb, pod, widget
from rules import FAMILIES, policy

import yaml

LIBRARY_FAMILIES = {
    "library_validate": ("ClusterPolicy", "validate"),
    "library_mutate": ("ClusterPolicy", "mutate"),
    "library_validating_policy": ("ValidatingPolicy", "validations"),
    "library_mutating_policy": ("MutatingPolicy", "mutations"),
}
NEEDS_MORE = re.compile(
    r"apiCall|configMap'|imageRegistry|globalReference|time_|random\(|'manifests'|paramKind|targets|targetMatch"
    r"|resource\.(Get|List|Post)|http\.(Get|Post|Client)|GetMetadata|globalContext|time\.now|authorizer"
)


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
    return Batch([policy(f"p{start}", rules[start : start + size]) for start in range(0, len(rules), size)], resources)


def read(path: Path) -> list[Json]:
    try:
        return [item for item in yaml.load_all(path.read_text(), Loader) if isinstance(item, dict) and "spec" in item]
    except yaml.YAMLError:
        return []


def self_contained(document: Json, section: str) -> bool:
    """A policy whose rules all have `section`, and need no cluster, registry, clock or randomness."""
    rules = document["spec"].get("rules") or [document["spec"]]
    return all(section in rule for rule in rules) and not NEEDS_MORE.search(str(document))


def from_library(rng: Random, library: Path, kind: str, section: str) -> Batch:
    """Some policies of a checkout of kyverno/policies, on damaged copies of the manifests that test them."""
    batch = Batch([], [])
    is_classic = kind == "ClusterPolicy"
    folders = sorted(path.parent for path in library.rglob(".kyverno-test"))
    for folder in rng.sample(folders, len(folders)):
        found = [item for path in sorted(folder.glob("*.yaml")) for item in read(path) if item.get("kind") == kind]
        if not (found and self_contained(found[0], section)):
            continue
        samples = [
            item
            for path in sorted(folder.glob(".kyverno-test/*.yaml"))
            for item in read(path)
            # Under a CEL policy, one custom resource ends the reference's run.
            if "metadata" in item and (is_classic or item.get("apiVersion") in ("v1", "apps/v1", "batch/v1"))
        ]
        if not samples:
            continue
        found[0]["metadata"]["name"] = f"p{len(batch.policies):02}"
        found[0]["metadata"].pop("namespace", None)
        batch.policies.append(found[0])
        for sample in map(copy.deepcopy, rng.choices(samples, k=6)):
            sample["metadata"] |= {"name": f"r{len(batch.resources)}", "namespace": "test"}
            batch.resources.append(sample | {"spec": perturb(rng, sample["spec"], rng.randint(1, 4), typed=True)})
        # The reference compiles each CEL policy anew for each resource.
        if len(batch.policies) == (15 if is_classic else 6):
            break
    return batch
