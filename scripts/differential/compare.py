"""Runs both binaries on one batch, and lists where they disagree."""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from documents import Json, at, paths

import yaml

CEL_ERROR = re.compile("resulted in error|program instantiation failed")
MERGE_KEYS = dict.fromkeys(["containers", "initContainers", "env", "volumes"], "name") | {"volumeMounts": "mountPath"}


class Loader(yaml.CSafeLoader):
    """Dates and a bare `=` stay strings, as for kubectl."""


for tag in ("timestamp", "value"):
    Loader.add_constructor(f"tag:yaml.org,2002:{tag}", lambda _, node: str(node.value))


@dataclass
class Batch:
    """Policies and resources need distinct names. Mutations chain, in the order of `policies`."""

    policies: list[Json]
    resources: list[Json]
    files: dict[str, list[Json]] = field(default_factory=dict)
    """The documents of further files, by the flag that takes each."""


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
    files: dict[str, list[Json]]


def observe(command: list[str], folder: Path, flags: list[str], output: str) -> Outcome | None:
    """None if the binary gave no report."""
    (folder / output).mkdir()
    arguments = ["apply", "policies", "-r", "resources.yaml", "-p", "--output-format", "json", "-o", output]
    done = subprocess.run([*command, *arguments, *flags], cwd=folder, capture_output=True, text=True, check=False)
    start = done.stdout.find('{"kind"')
    if start < 0:
        print(f"no report from {command[-1]}: {done.stderr[:300]!r}", file=sys.stderr)
        return None
    outcome = Outcome()
    for result in json.JSONDecoder().raw_decode(done.stdout, start)[0].get("results") or []:
        for resource in result["resources"]:
            # A CEL policy has no rules, but the reference files some of its errors under this name.
            key = (result["policy"], re.sub("^evaluation$", "", result.get("rule", "")), resource["name"])
            outcome.results[key] = (result["result"], result.get("message", ""))
    for path in (folder / output).iterdir():
        for document in filter(None, yaml.load_all(path.read_text(), Loader)):
            outcome.documents[document.get("metadata", {}).get("name", "")] = document
    return outcome


def stable(message: str) -> str:
    """A failure's text, less what the reference leaves to the order of a Go map."""
    return " ".join(re.sub(r"at path /\S*|violates PodSecurity.*", "", message, flags=re.DOTALL).split())


def documents(outcome: Outcome, rule: Json, subject: str) -> Json:
    """What the rule has mutated or generated. The name of a target starts with those of its rule and its trigger."""
    if "generate" in rule:
        return {name: made for name, made in outcome.documents.items() if name.startswith(f"{rule['name']}-{subject}-")}
    return outcome.documents.get(subject) if "mutate" in rule or "mutations" in rule else None


def as_stored(value: Json) -> Json:
    """Without null fields and empty lists, which the API server drops."""
    if isinstance(value, dict):
        return {key: as_stored(item) for key, item in value.items() if item not in (None, [])}
    return [as_stored(item) for item in value] if isinstance(value, list) else value


def faulty_merge_keys(document: Json) -> str | None:
    """The reference drops items from such a list in any merge, and with a container's name it loses later rules too."""
    for path in paths(document):
        if path[-1] in MERGE_KEYS and isinstance(items := at(document, path), list):
            keys = [item.get(MERGE_KEYS[str(path[-1])]) for item in items]
            if not all(keys):
                return "a list item without its merge key"
            if len(set(keys)) < len(keys):
                return "a repeated merge key"
    return None


def known_cause(finding: Finding, rule: Json, ours: Outcome, theirs: Outcome) -> str | None:
    """The line of docs/compatibility.md that explains the difference."""
    subject = finding.resource["metadata"]["name"]
    if "foreach" in rule.get("validate", {}):
        # 1.17 reports an element's error, also one in its preconditions, only for the last element.
        dropped = finding.kind.startswith("error for") and finding.kind != "error for fail"
        if dropped or "validation failure: failed to evaluate preconditions" in str(finding.reference):
            return "1.17 drops an error in a foreach"
    if finding.kind == "message" and all(CEL_ERROR.search(text) for text in (finding.ours, finding.reference)):
        return "the wording of a CEL error"
    if "mutations" in rule:
        # Mutations chain, so one policy's error shows in the document of each.
        messages = " ".join(message for key, (_, message) in theirs.results.items() if key[2] == subject)
        is_alike = finding.kind == "document" and as_stored(finding.ours) == as_stored(finding.reference)
        if is_alike or "got 'types.Null', expected iterable" in messages:
            return "null for an empty list"
    if "generate" in rule and finding.kind == "error for pass" and "JMESPath query failed" in finding.ours:
        return "a target that cannot be made"
    if "mutate" in rule and finding.resource["kind"] != "Widget":
        return faulty_merge_keys(ours.documents.get(subject))
    return None


def compare(binaries: tuple[list[str], list[str]], batch: Batch, counts: Counter[str]) -> list[Finding]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "policies").mkdir()
        files = {f"policies/{index:03}": [policy] for index, policy in enumerate(batch.policies)}
        files |= {"resources": batch.resources} | {f"file{flag}": items for flag, items in batch.files.items()}
        for name, items in files.items():
            (folder / f"{name}.yaml").write_text("\n---\n".join(map(json.dumps, items)))
        flags = [word for flag in batch.files for word in (flag, f"file{flag}.yaml")]
        ours, theirs = observe(binaries[0], folder, flags, "ours"), observe(binaries[1], folder, flags, "reference")
    if ours is not None and theirs is not None:
        return disagreements(batch, ours, theirs, counts)
    if len(batch.policies) == 1:
        counts["policies that end the reference" if ours else "policies that end kyverno-rs"] += 1
        return []
    middle = len(batch.policies) // 2
    halves = batch.policies[:middle], batch.policies[middle:]
    return [finding for half in halves for finding in compare(binaries, replace(batch, policies=half), counts)]


def disagreements(batch: Batch, ours: Outcome, theirs: Outcome, counts: Counter[str]) -> list[Finding]:
    named = {item["metadata"]["name"]: item for item in batch.policies + batch.resources}
    ran = [{key[0] for key in outcome.results} for outcome in (ours, theirs)]
    counts["policies with results from us alone"] += len(ran[0] - ran[1])
    findings = []
    for key in sorted(ours.results.keys() | theirs.results.keys()):
        name, rule_name, subject = key
        if name not in ran[1]:
            continue
        left, right = ours.results.get(key, ("none", "")), theirs.results.get(key, ("none", ""))
        policy = named[name]
        rule = policy["spec"]
        if "rules" in rule:
            written = re.sub("^autogen-(cronjob-)?", "", rule_name)
            rules = [each for each in rule["rules"] if each["name"] in (rule_name, written)] or rule["rules"]
            policy, rule = policy | {"spec": rule | {"rules": rules}}, rules[0]
        made = [documents(each, rule, subject) if left[0] == right[0] == "pass" else None for each in (ours, theirs)]
        counts.update({"verdicts": 1, f"reference {right[0]}": 1, "documents": any(made)})
        found: tuple[str, Json, Json]
        if left[0] != right[0]:
            found = (f"{left[0]} for {right[0]}", left[1], right[1])
        elif left[0] == "fail" and stable(left[1]) != stable(right[1]):
            found = ("message", left[1], right[1])
        elif made[0] != made[1]:
            found = ("document", made[0], made[1])
        else:
            continue
        finding = Finding(found[0], policy, named[subject], found[1], found[2], batch.files)
        if cause := known_cause(finding, rule, ours, theirs):
            counts[f"known: {cause}"] += 1
        else:
            findings.append(finding)
    return findings
