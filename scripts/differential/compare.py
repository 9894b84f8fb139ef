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
    """The documents of further files, by the flag that takes each. Those of `""` join the policies."""
    is_accepted: bool = False
    """Every policy is valid, so one without a result from the reference has matched nothing."""


@dataclass
class Outcome:
    results: dict[tuple[str, str, str], tuple[str, str]] = field(default_factory=dict)
    """Verdict and message, by policy, rule and resource."""
    properties: dict[tuple[str, str, str], Json] = field(default_factory=dict)
    documents: dict[tuple[str, str], Json] = field(default_factory=dict)
    """By namespace and name."""


@dataclass
class Finding:
    kind: str
    policy: Json
    resource: Json
    ours: Json
    reference: Json
    files: dict[str, list[Json]]


def properties(reported: dict[str, str]) -> Json:
    """The exceptions that applied, in any order, and the audit annotation of the seeded policies."""
    return {"exceptions": sorted(reported.get("exceptions", "").split(",")), "seen": reported.get("seen")}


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
            # A CEL policy has no rules, but some of its results are filed under these names.
            rule = "" if result.get("rule") in (None, "evaluation", "exception", result["policy"]) else result["rule"]
            key = (result["policy"], rule, resource["name"])
            outcome.results[key] = (result["result"], result.get("message", ""))
            outcome.properties[key] = properties(result.get("properties", {}))
    for path in (folder / output).iterdir():
        for document in filter(None, yaml.load_all(path.read_text(), Loader)):
            metadata = document.get("metadata", {})
            outcome.documents[metadata.get("namespace", ""), metadata.get("name", "")] = document
    return outcome


def stable(message: str) -> str:
    """A failure's text, less what the reference leaves to the order of a Go map."""
    return " ".join(re.sub(r"at path /\S*|violates PodSecurity.*", "", message, flags=re.DOTALL).split())


def mutated(outcome: Outcome, subject: str) -> Json:
    return next((made for (_, name), made in reversed(outcome.documents.items()) if name == subject), None)


def documents(outcome: Outcome, rule: Json, subject: str) -> Json:
    """What the rule has mutated or generated. A target's name or namespace is `RULE-TRIGGER-NUMBER`."""
    if "generate" in rule:
        mark = re.compile(re.escape(f"{rule['name']}-{subject}-") + r"\d+")
        return {"/".join(key): made for key, made in outcome.documents.items() if any(map(mark.fullmatch, key))}
    return mutated(outcome, subject) if "mutate" in rule or "mutations" in rule else None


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
    """The line of docs/differences.md that explains the difference."""
    subject = finding.resource["metadata"]["name"]
    if "foreach" in rule.get("validate", {}):
        # 1.17 reports an element's error, also one in its preconditions, only for the last element.
        dropped = finding.kind.startswith("error for") and finding.kind != "error for fail"
        if dropped or "validation failure: failed to evaluate preconditions" in str(finding.reference):
            return "1.17 drops an error in a foreach"
    if finding.kind == "message" and all(CEL_ERROR.search(text) for text in (finding.ours, finding.reference)):
        return "the wording of a CEL error"
    if finding.kind == "properties" and "podSecurity" in rule.get("validate", {}):
        # The one exception that is named is the first, and the orders differ.
        named = [side["exceptions"] for side in (finding.ours, finding.reference)]
        return "the order of exceptions" if all(len(names) == 1 and names[0] for names in named) else None
    if "mutations" in rule:
        # Mutations chain, so one policy's error shows in the document of each.
        messages = " ".join(message for key, (_, message) in theirs.results.items() if key[2] == subject)
        is_alike = finding.kind == "document" and as_stored(finding.ours) == as_stored(finding.reference)
        if is_alike or "got 'types.Null', expected iterable" in messages:
            return "null for an empty list"
    if (
        "generate" in rule
        and finding.kind == "error for pass"
        and re.search("JMESPath query failed|source resource .* not found", finding.ours)
    ):
        return "a target that cannot be made"
    if "mutate" in rule and finding.resource["kind"] != "Widget":
        return faulty_merge_keys(mutated(ours, subject))
    return None if "rules" in finding.policy["spec"] else known_for_cel_kind(finding, rule, documents(theirs, rule, subject))


def selects(selector: Json, labels: dict[str, str]) -> bool:
    def holds(test: Json) -> bool:
        is_there = labels.get(test["key"]) in test["values"] if "values" in test else test["key"] in labels
        return is_there == (test["operator"] in ("In", "Exists"))

    return selector.get("matchLabels", {}).items() <= labels.items() and all(map(holds, selector.get("matchExpressions", [])))


def known_for_cel_kind(finding: Finding, body: Json, made: Json) -> str | None:
    constraints = body.get("matchConstraints") or {}
    selector = constraints.get("objectSelector") or {}
    is_unselected = finding.kind.startswith("none for") and not selects(
        selector, finding.resource["metadata"].get("labels") or {}
    )
    if (
        is_unselected
        and selects(selector, {})
        and finding.policy["kind"] in ("ValidatingPolicy", "MutatingPolicy", "GeneratingPolicy")
    ):
        return "a selector that the empty old object meets"
    takes_every_pod = len(constraints) == 1 and [rule["resources"] for rule in constraints.get("resourceRules", [])] == [["pods"]]
    is_ignored = body.get("failurePolicy") == "Ignore" and "failurePolicy is Ignore" in str(finding.ours)
    match finding.policy["kind"], finding.kind:
        case "ValidatingPolicy" | "ValidatingAdmissionPolicy", "properties" if finding.reference == finding.ours | {"seen": None}:
            return "an audit annotation that is not reported"
        case "GeneratingPolicy", "none for pass" if "matchConditions" in body and not made:
            return "1.17 passes a GeneratingPolicy whose conditions are false"
        case "DeletingPolicy", "skip for fail" if "policy exception" in finding.ours:
            return "an exception on a DeletingPolicy"
        case "DeletingPolicy", "none for fail" if not takes_every_pod or finding.resource["kind"] != "Pod":
            return "1.17 fails what a DeletingPolicy does not select"
        case "ValidatingAdmissionPolicy" | "MutatingAdmissionPolicy", "skip for error" | "skip for none" if is_ignored:
            return "an error under failurePolicy: Ignore"
        case "ValidatingAdmissionPolicy", "fail for error" if body.get("failurePolicy") == "Ignore":
            return "an error under failurePolicy: Ignore"
        case "MutatingAdmissionPolicy", "document" | "pass for none" if made != as_stored(made):
            return "a null that a JSON patch has copied"
        case "MutatingAdmissionPolicy", "error for none":
            return "an error in a MutatingAdmissionPolicy"
    return None


def compare(binaries: tuple[list[str], list[str]], batch: Batch, counts: Counter[str]) -> list[Finding]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "policies").mkdir()
        files = {f"policies/{index:03}": [policy] for index, policy in enumerate(batch.policies)}
        files |= {"resources": batch.resources} | {f"file{flag}": items for flag, items in batch.files.items()}
        for name, items in files.items():
            (folder / f"{name}.yaml").write_text("\n---\n".join(map(json.dumps, items)))
        flags = [word for flag in batch.files for word in (flag, f"file{flag}.yaml") if word]
        # The first error in such a policy would end the reference's run.
        flags += ["--continue-on-fail"] * any("Deleting" in policy["kind"] for policy in batch.policies)
        ours, theirs = observe(binaries[0], folder, flags, "ours"), observe(binaries[1], folder, flags, "reference")
    if ours is not None and theirs is not None:
        return disagreements(batch, ours, theirs, counts)
    if len(batch.policies) == 1 or batch.is_accepted:
        counts["policies that end the reference" if ours else "policies that end kyverno-rs"] += len(batch.policies)
        return []
    middle = len(batch.policies) // 2
    halves = batch.policies[:middle], batch.policies[middle:]
    return [finding for half in halves for finding in compare(binaries, replace(batch, policies=half), counts)]


def disagreements(batch: Batch, ours: Outcome, theirs: Outcome, counts: Counter[str]) -> list[Finding]:
    named = {item["metadata"]["name"]: item for item in batch.policies + batch.resources}
    ran = [{key[0] for key in outcome.results} for outcome in (ours, theirs)]
    if batch.is_accepted:
        ran[1] |= ran[0]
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
        else:
            rule = rule | {"name": name}
        made = [documents(each, rule, subject) if left[0] == right[0] == "pass" else None for each in (ours, theirs)]
        counts.update({"verdicts": 1, f"reference {right[0]}": 1, "documents": any(made)})
        found: tuple[str, Json, Json]
        if left[0] != right[0]:
            found = (f"{left[0]} for {right[0]}", left[1], right[1])
        elif left[0] == "fail" and stable(left[1]) != stable(right[1]):
            found = ("message", left[1], right[1])
        elif made[0] != made[1]:
            found = ("document", made[0], made[1])
        elif ours.properties[key] != theirs.properties[key]:
            found = ("properties", ours.properties[key], theirs.properties[key])
        else:
            continue
        finding = Finding(found[0], policy, named[subject], found[1], found[2], batch.files)
        if cause := known_cause(finding, rule, ours, theirs):
            counts[f"known: {cause}"] += 1
        else:
            findings.append(finding)
    return findings
