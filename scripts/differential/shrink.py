"""Reduces a disagreement by dropping parts of its rule and its resource."""

import json
from collections import Counter

from compare import Batch, Finding, compare
from documents import Json, paths, without

CANDIDATES = 40


def renamed(pair: Json, index: int) -> Json:
    """A copy whose policy matches its own resource alone, so that many pairs share a run."""
    policy, resource = json.loads(json.dumps(pair))
    policy["metadata"]["name"], resource["metadata"]["name"] = f"p{index}", f"r{index}"
    if "rules" not in policy["spec"]:
        own = {"name": "pair", "expression": f"object.metadata.name == 'r{index}'"}
        conditions = [each for each in policy["spec"].get("matchConditions") or [] if each["name"] != "pair"]
        policy["spec"]["matchConditions"] = [own, *conditions]
    for rule in policy["spec"].get("rules", []):
        rule["exclude"] = {"any": [{"resources": {"selector": {"matchExpressions": [other_than(index)]}}}]}
    resource["metadata"]["labels"] = (resource["metadata"].get("labels") or {}) | {"pair": str(index)}
    return [policy, resource]


def other_than(index: int) -> Json:
    return {"key": "pair", "operator": "NotIn", "values": [str(index)]}


def shrink(binaries: tuple[list[str], list[str]], finding: Finding) -> Finding:
    """Takes the smallest reduction that keeps the kind of disagreement, until there is none."""
    while True:
        pair = [finding.policy, finding.resource]
        droppable = [
            path
            for path in paths(pair)
            if (path[:2] == (1, "spec") and len(path) > 2)
            or (path[:3] == (0, "spec", "rules") and len(path) > 4 and path[4] not in ("name", "match", "exclude"))
        ]
        smaller = sorted((without(pair, path) for path in droppable), key=lambda each: len(str(each)))
        for start in range(0, len(smaller), CANDIDATES):
            pairs = [renamed(each, index) for index, each in enumerate(smaller[start : start + CANDIDATES])]
            found = compare(binaries, Batch([each[0] for each in pairs], [each[1] for each in pairs]), Counter())
            if same := [each for each in found if each.kind == finding.kind]:
                finding = min(same, key=lambda each: len(str((each.policy, each.resource))))
                break
        else:
            return finding
