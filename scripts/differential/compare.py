"""Runs both binaries on one batch, and lists where they disagree."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from documents import Json

import yaml

CEL_ERROR = re.compile("resulted in error|program instantiation failed")


class Loader(yaml.CSafeLoader):
    """Dates and a bare `=` stay strings, as for kubectl."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: str(node.value))


@dataclass
class Outcome:
    results: dict[tuple[str, str, str], tuple[str, str]] = field(default_factory=dict)
    """Verdict and message, by policy, rule and resource."""
    documents: dict[str, Json] = field(default_factory=dict)


@dataclass
class Finding:
    kind: str
    policy: Json
    resource: Json
    ours: Json
    reference: Json


def observe(command: list[str], folder: Path, output: str) -> Outcome | None:
    """None if the binary gave no report."""
    (folder / output).mkdir()
    arguments = ["apply", "policies", "-r", "resources.yaml", "-p", "--output-format", "json", "-o", output]
    done = subprocess.run([*command, *arguments], cwd=folder, capture_output=True, text=True, check=False)
    start = done.stdout.find('{"kind"')
    if start < 0:
        print(f"no report from {command[-1]}: {done.stderr[:300]!r}", file=sys.stderr)
        return None
    outcome = Outcome()
    for result in json.JSONDecoder().raw_decode(done.stdout, start)[0].get("results") or []:
        for resource in result["resources"]:
            key = (result["policy"], result.get("rule", ""), resource["name"])
            outcome.results[key] = (result["result"], result.get("message", ""))
    for path in (folder / output).iterdir():
        for document in filter(None, yaml.load_all(path.read_text(), Loader)):
            outcome.documents[document["metadata"]["name"]] = document
    return outcome


def stable(message: str) -> str:
    """A failure's text, less what the reference leaves to the order of a Go map."""
    return " ".join(re.sub(r"at path /\S*|violates PodSecurity.*", "", message, flags=re.DOTALL).split())


def is_documented(finding: Finding) -> bool:
    """Whether docs/compatibility.md lists the difference."""
    rule = finding.policy["spec"]["rules"][0]
    if "foreach" in rule.get("validate", {}):
        # 1.17 reports an element's error, also one in its preconditions, only for the last element.
        dropped = finding.kind in ("error for pass", "error for none")
        return dropped or "validation failure: failed to evaluate preconditions" in str(finding.reference)
    if finding.kind == "message" and re.sub(r"-0\b(?!\.)", "0", finding.reference) == finding.ours:
        return True
    # Both failed to evaluate a CEL expression, and word the cause differently.
    return finding.kind == "message" and all(CEL_ERROR.search(text) for text in (finding.ours, finding.reference))


def compare(
    binaries: tuple[list[str], list[str]], policies: list[Json], resources: list[Json], counts: Counter[str]
) -> list[Finding]:
    """Policies and resources need distinct names. Mutations chain, in the order of `policies`."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "policies").mkdir()
        for index, policy in enumerate(policies):
            (folder / "policies" / f"{index:03}.yaml").write_text(json.dumps(policy))
        (folder / "resources.yaml").write_text("\n---\n".join(map(json.dumps, resources)))
        ours, theirs = observe(binaries[0], folder, "ours"), observe(binaries[1], folder, "reference")
    if ours is None or theirs is None:
        if len(policies) == 1:
            counts["policies that end the reference" if ours else "policies that end kyverno-rs"] += 1
            return []
        halves = policies[: len(policies) // 2], policies[len(policies) // 2 :]
        return [finding for half in halves for finding in compare(binaries, half, resources, counts)]
    named = {item["metadata"]["name"]: item for item in policies + resources}
    ran = [{key[0] for key in outcome.results} for outcome in (ours, theirs)]
    counts["policies with results from us alone"] += len(ran[0] - ran[1])
    findings = []
    for key in sorted(ours.results.keys() | theirs.results.keys()):
        name, rule, subject = key
        if name not in ran[1]:
            continue
        left, right = ours.results.get(key, ("none", "")), theirs.results.get(key, ("none", ""))
        policy = named[name]
        rules = [each for each in policy["spec"]["rules"] if each["name"] == rule] or policy["spec"]["rules"]
        documents = [outcome.documents.get(subject) for outcome in (ours, theirs)]
        mutated = left[0] == right[0] == "pass" and "mutate" in rules[0]
        counts.update({"verdicts": 1, f"reference {right[0]}": 1, "documents": mutated})
        found: tuple[str, Json, Json]
        if left[0] != right[0]:
            found = (f"{left[0]} for {right[0]}", left[1], right[1])
        elif left[0] == "fail" and stable(left[1]) != stable(right[1]):
            found = ("message", left[1], right[1])
        elif mutated and documents[0] != documents[1]:
            found = ("document", documents[0], documents[1])
        else:
            continue
        alone = policy | {"spec": policy["spec"] | {"rules": rules}}
        finding = Finding(found[0], alone, named[subject], found[1], found[2])
        if is_documented(finding):
            counts["documented differences"] += 1
        else:
            findings.append(finding)
    return findings
