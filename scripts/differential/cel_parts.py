"""What the policies of the CEL kinds are made of: constraints, conditions and variables, and built-in objects to meet."""

import re
from random import Random

from documents import Json, pod
from expressions import Grammar, grammar
from selection import NAMESPACES, labels, some

# All of these pass the type check, since one policy that does not ends the reference's run. Some read a field that may be absent.
TERMS = grammar(
    key="'app'; 'tier'; 'x.io/team'",
    word="'a'; 'a'; 'b'; 'ab'; ''",
    label="string(request.name); string(object.?metadata.?labels[?<key>].orValue(''))",
    text="""<word>; string(object.kind); string(object.spec.hostname); string(object.metadata.labels[<key>]);
    string(object.metadata.?labels[?<key>].orValue('none')); string(object.spec.containers[0].image);
    string(object.spec.?nodeSelector.a.orValue('')); object.spec.containers.map(c, string(c.name)).join('-');
    string(size(object.spec.containers)); <context>""",
    context="""string(request.operation); string(request.kind.kind); string(request.resource.resource); string(request.namespace);
    string(request.name); string(request.userInfo.username); string(namespaceObject.metadata.name)""",
    fact="""<text> == <word>; <text> != <word>; <text> != <word>; <text> > <word>; has(object.metadata.labels);
    <key> in object.metadata.?labels.orValue({}); object.metadata.?annotations[?<key>].hasValue();
    size(object.spec.containers) > 1;
    object.spec.containers.all(c, c.name != <word>); object.spec.containers.exists(c, has(c.env)); object.kind == 'Pod';
    object.spec.containers.exists(c, c.securityContext.privileged); object.spec.containers.all(c, c.image != <word>);
    <surrounding>""",
    surrounding="""oldObject == null; has(oldObject.kind); 'team-a' in request.userInfo.groups;
    <key> in namespaceObject.metadata.labels""",
    test="<fact>; <fact>; <fact>; !(<fact>); <fact> || <fact>; <fact> || <fact>; <fact> && <fact>",
)
WITHOUT_REQUEST = TERMS | grammar(
    context="string(namespaceObject.metadata.name)", surrounding="<key> in namespaceObject.metadata.labels"
)
OBJECT_ALONE = TERMS | grammar(context="string(object.apiVersion)", surrounding="has(object.spec.securityContext)")
CONTROLLERS = {
    "Deployment": "apps",
    "DaemonSet": "apps",
    "StatefulSet": "apps",
    "ReplicaSet": "apps",
    "Job": "batch",
    "CronJob": "batch",
}
PLURALS = [f"{kind.lower()}s" for kind in CONTROLLERS]
WORKLOADS = ["Pod"] * 6 + ["Deployment", "CronJob", *CONTROLLERS]


def fill(rng: Random, terms: Grammar, kind: str) -> str:
    return re.sub(r"<([a-z_]+)>", lambda hole: fill(rng, terms, hole[1]), rng.choice(terms[kind]))


def sometimes(rng: Random, chance: float, **fields: Json) -> Json:
    return {key: value for key, value in fields.items() if rng.random() < chance}


def named_tests(rng: Random, terms: Grammar) -> list[Json]:
    return [{"name": f"c{index}", "expression": fill(rng, terms, "test")} for index in range(rng.choice([1, 1, 2]))]


def with_variables(rng: Random, terms: Grammar) -> tuple[list[Json], Grammar]:
    """Variables, of which each may read the earlier ones, and the terms that read them."""
    variables = []
    for index in range(rng.randint(0, 3)):
        kind = rng.choice(["text", "fact"])
        variables.append({"name": f"v{index}", "expression": fill(rng, terms, kind)})
        terms = terms | {kind: terms[kind] + [f"variables.v{index}"] * 6}
    return variables, terms


def resource_rule(group: str, *resources: str) -> Json:
    return {"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": list(resources)}


def label_selector(rng: Random) -> Json:
    key, operator = rng.choice(["app", "tier", "x.io/team"]), rng.choice(["In", "NotIn", "NotIn", "Exists", "DoesNotExist"])
    values = {"values": some(rng, ["a", "b", "ab", ""])} if "In" in operator else {}
    by_test = {"matchExpressions": [{"key": key, "operator": operator, **values}]}
    by_label = {"matchLabels": {rng.choice(["app", "tier"]): rng.choice(["a", "b", ""])}}
    return rng.choice([by_test] * 4 + [by_label, by_label | by_test, {}])


def any_rule(rng: Random) -> Json:
    resources = rng.choice(
        [["*"], ["*/*"], ["pods/*"], ["pods/status"]] + [rng.sample(["pods", "configmaps", "namespaces", *PLURALS], 4)] * 4
    )
    rule = {
        "apiGroups": rng.choice([["*"], ["*"], [""], ["", "apps"], ["apps", "batch"]]),
        "apiVersions": rng.choice([["*"], ["v1"], ["v1", "v9"]]),
        "operations": rng.choice([["*"], ["CREATE"], ["CREATE", "DELETE"], ["UPDATE", "CREATE"], ["UPDATE"]]),
        "resources": resources,
    }
    names = [f"r{index}" for index in rng.sample(range(8), 4)]
    return rule | sometimes(rng, 0.2, scope=rng.choice(["*", "Namespaced", "Cluster"]), resourceNames=names)


def any_constraints(rng: Random) -> Json:
    rules = rng.choice([[resource_rule("", "pods")], [any_rule(rng)], [any_rule(rng), any_rule(rng)]])
    selectors = {"objectSelector": label_selector(rng), "namespaceSelector": label_selector(rng)}
    rest = sometimes(
        rng, 0.25, excludeResourceRules=[any_rule(rng)], matchPolicy=rng.choice(["Exact", "Equivalent"]), **selectors
    )
    return {"resourceRules": rules, **rest}


def for_pods(rng: Random, is_selective: bool = True) -> Json:
    """The reference applies some selectors too widely, which in a mutation would spoil the whole chain."""
    selector = sometimes(rng, 0.1 * is_selective, objectSelector=label_selector(rng))
    return {"matchConstraints": {"resourceRules": [resource_rule("", "pods")], **selector}}


def autogen(rng: Random) -> Json:
    return sometimes(rng, 0.3, autogen={"podControllers": {"controllers": rng.sample(PLURALS, rng.randint(0, 4))}})


def cel_policy(kind: str, name: str, body: Json) -> Json:
    version = "policies.kyverno.io/v1"
    if "Admission" in kind:
        version = "admissionregistration.k8s.io/" + ("v1alpha1" if kind.startswith("Mutating") else "v1")
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": body}


def built_in(rng: Random, kind: str, name: str) -> Json:
    def marks() -> Json:
        return {key: found for key in ("labels", "annotations") if (found := labels(rng))}

    metadata = {"name": name, **({} if kind == "Namespace" else {"namespace": rng.choice(NAMESPACES)}), **marks()}
    body = {"spec": pod(rng, name)["spec"]} if kind in WORKLOADS else {}
    if kind in CONTROLLERS:
        body = {"spec": {"template": {"metadata": {"labels": {"of": name}} | marks(), **body}}}
    if kind == "CronJob":
        body = {"spec": {"jobTemplate": body}}
    return {"apiVersion": f"{CONTROLLERS[kind]}/v1" if kind in CONTROLLERS else "v1", "kind": kind, "metadata": metadata, **body}


def surroundings(rng: Random, kinds: list[str], count: int) -> tuple[list[Json], dict[str, list[Json]]]:
    """Resources, and the files that describe their namespaces, the user and the cluster.

    A custom resource would end the reference's run.
    """
    resources = [built_in(rng, rng.choice(kinds), f"r{index}") for index in range(count)]
    spaces = [{"name": name, "labels": labels(rng) | {"kubernetes.io/metadata.name": name}} for name in NAMESPACES]
    header = {"apiVersion": "cli.kyverno.io/v1alpha1", "metadata": {"name": "request"}}
    user = {"username": rng.choice(["ada", "a"]), "groups": some(rng, ["team-a", "x"])}
    sources = [built_in(rng, "ConfigMap", name) | {"data": {"a": name}} for name in "ab"]
    for source in sources:
        source["metadata"]["namespace"] = "shared"
    return resources, {
        "-f": [header | {"kind": "Values", "namespaceSelector": spaces}],
        "-u": [header | {"kind": "UserInfo", "userInfo": user}],
        "--context-file": [header | {"kind": "Context", "spec": {"resources": sources}}],
    }
