"""Seeded `match` and `exclude` clauses and exceptions, on objects of many kinds, names and labels."""

from random import Random

from compare import Batch
from documents import Json, pod
from rules import policy

NAMESPACES = ["dev", "prod", "prod-eu"]
KINDS = """Pod Pod Pod Pod Deployment CronJob ConfigMap Namespace Widget v1/Pod apps/v1/Deployment apps/*/Deployment
example.com/v1/Widget v2/Widget Pod/exec Pod/* Config*"""
SUBJECTS = [
    {"kind": "User", "name": "system:serviceaccount:dev:robot"},
    {"kind": "User", "name": "ada"},
    {"kind": "Group", "name": "team*"},
    {"kind": "ServiceAccount", "name": "robot", "namespace": "dev"},
    {"kind": "ServiceAccount", "name": "*", "namespace": "prod"},
]


def some(rng: Random, choices: list[Json]) -> list[Json]:
    return rng.sample(choices, rng.choice([1, 1, 2]))


def labels(rng: Random) -> Json:
    return {key: rng.choice(["a", "b", "ab", ""]) for key in ("app", "tier", "x.io/team") if rng.random() < 0.5}


def selector(rng: Random) -> Json:
    # A wildcard key fits one label at most, since the reference picks among several at random.
    wanted = {rng.choice(["app", "tier", "x.io/*"]): rng.choice(["a", "b", "", "a*", "*", "?*"])}
    operator = rng.choice(["In", "NotIn", "Exists", "DoesNotExist"])
    values = {"values": some(rng, ["a", "b", "ab"])} if "In" in operator else {}
    tests = [{"key": rng.choice(["app", "tier"]), "operator": operator, **values}]
    by_label, by_test = {"matchLabels": wanted}, {"matchExpressions": tests}
    return rng.choice([by_label, by_label, by_test, by_test, by_label | by_test])


def resource_filter(rng: Random, has_kinds: bool, has_users: bool) -> Json:
    fields = {
        "names": some(rng, ["web*", "db-?", "*1", "web-2", "prod*"]),
        "namespaces": some(rng, [*NAMESPACES, "prod*", "*", "?*"]),
        "annotations": {rng.choice(["app", "x.io/*", "*"]): rng.choice(["a", "a*", "*", "?*", ""])},
        "selector": selector(rng),
        "namespaceSelector": selector(rng) if rng.random() < 0.9 else {},
        "operations": some(rng, ["CREATE", "UPDATE", "DELETE"]),
    }
    resources = {key: fields[key] for key in rng.sample(list(fields), rng.choice([0, 1, 1, 2] if has_kinds else [1, 2]))}
    result: Json = {"resources": resources | ({"kinds": rng.sample(KINDS.split(), rng.randint(1, 4))} if has_kinds else {})}
    if has_users and rng.random() < 0.2:
        users = {"subjects": some(rng, SUBJECTS), "roles": ["dev:edit"], "clusterRoles": some(rng, ["view", "admin"])}
        result |= dict(some(rng, list(users.items())))
    return result


def clause(rng: Random, needs_kinds: bool, forms: list[str]) -> Json:
    """The form `""` is a lone filter, without `any` or `all`."""
    count, form = rng.choice([1, 1, 2]), rng.choice(forms)
    filters = [resource_filter(rng, needs_kinds or rng.random() < 0.4, "" in forms) for _ in range(count)]
    return {form: filters} if form else filters[0]


def objects(rng: Random) -> tuple[list[Json], dict[str, list[Json]]]:
    """Resources, and the files that describe their namespaces and the request."""
    resources = []
    for index in range(30):
        body = pod(rng, "")["spec"]
        template = {"template": {"metadata": {"labels": labels(rng)}, "spec": body}}
        version, kind, rest = rng.choice(
            [("v1", "Pod", {"spec": body})] * 3
            + [
                ("apps/v1", "Deployment", {"spec": template}),
                ("batch/v1", "CronJob", {"spec": {"jobTemplate": {"spec": template}}}),
                ("v1", "ConfigMap", {}),
                ("example.com/v1", "Widget", {}),
                ("example.com/v2", "Widget", {}),
            ]
        )
        metadata = {"name": f"{rng.choice(['web', 'db'])}-{index}", "namespace": rng.choice(NAMESPACES)}
        marks = {key: found for key in ("labels", "annotations") if (found := labels(rng))}
        resources.append({"apiVersion": version, "kind": kind, "metadata": metadata | marks, **rest})
    spaces = [{"name": name, "labels": labels(rng)} for name in NAMESPACES]
    resources += [{"apiVersion": "v1", "kind": "Namespace", "metadata": space} for space in spaces]
    header = {"apiVersion": "cli.kyverno.io/v1alpha1", "metadata": {"name": "request"}}
    operation = {"request.operation": rng.choice(["CREATE", "CREATE", "UPDATE", "DELETE"])}
    files = {"-f": [header | {"kind": "Values", "namespaceSelector": spaces, "globalValues": operation}]}
    if rng.random() < 0.7:
        user = {"username": rng.choice(["ada", "system:serviceaccount:dev:robot"]), "groups": some(rng, ["team-a", "x"])}
        roles = {"roles": some(rng, ["dev:edit", "dev:view"]), "clusterRoles": some(rng, ["view", "admin"])}
        files["-u"] = [header | {"kind": "UserInfo", "userInfo": user, **roles}]
    return resources, files


def denial(name: str, selection: Json) -> Json:
    return {"name": name, **selection, "validate": {"message": "no", "deny": {}}}


def match(rng: Random) -> Batch:
    policies = []
    for index in range(60):
        selection = {"match": clause(rng, True, ["any", "any", "all", ""])}
        if rng.random() < 0.6:
            selection["exclude"] = clause(rng, False, ["any", "any", "all", ""])
        # The second rule always gives a result, which tells a policy that matches nothing from one that is refused.
        witness = denial("witness", {"match": {"any": [{"resources": {"kinds": ["Namespace"]}}]}})
        policies.append(policy(f"p{index}", [denial("rule", selection), witness], autogen=rng.random() < 0.7))
    return Batch(policies, *objects(rng))


def exception(rng: Random) -> Batch:
    policies, exceptions = [], []
    for index in range(20):
        kinds = rng.choice([["Pod"], ["Pod"], ["Deployment", "ConfigMap", "Namespace", "Widget"]])
        selection = {"match": {"any": [{"resources": {"kinds": kinds}}]}}
        restricted = {"name": "other", **selection, "validate": {"podSecurity": {"level": "baseline", "version": "latest"}}}
        is_standard = kinds == ["Pod"] and rng.random() < 0.5
        rules = [denial("rule", selection), restricted if is_standard else denial("other", selection)]
        policies.append(policy(f"p{index}", rules, autogen=True))
        count = rng.randint(1, 3)
        for copy in range(count):
            names = some(rng, ["rule", "other", "autogen-rule", "autogen-*", "*rule", "*", "*"])
            body = {"exceptions": [{"policyName": f"p{index}", "ruleNames": names}]}
            body["match"] = clause(rng, True, ["any", "any", "all"])
            exceptions.append(waiver(rng, f"e{index}-{copy}", body, is_standard, is_alone=count == 1))
    resources, files = objects(rng)
    return Batch(policies, resources, files | {"-e": exceptions})


def waiver(rng: Random, name: str, body: Json, is_standard: bool, is_alone: bool) -> Json:
    if rng.random() < 0.4:
        # In 1.17 a condition that cannot be evaluated also voids the rule's other exceptions.
        key = "{{ request.object.metadata.labels.app" + ("" if is_alone else " || ''") + " }}"
        tests = [{"key": key, "operator": rng.choice(["Equals", "NotEquals"]), "value": value} for value in ("a", "b*")]
        body["conditions"] = {block: some(rng, tests) for block in some(rng, ["any", "all"])}
    if is_standard and rng.random() < 0.6:
        control = rng.choice(["Privileged Containers", "Privileged Containers", "Capabilities"])
        body["podSecurity"] = [{"controlName": control, "images": some(rng, ["*", "a*", "ghcr.io/*", "b"])}]
    metadata = {"name": name, "namespace": rng.choice(NAMESPACES)}
    return {"apiVersion": "kyverno.io/v2", "kind": "PolicyException", "metadata": metadata, "spec": body}


def waived(rng: Random, kind: str, bodies: list[Json]) -> tuple[list[Json], list[Json]]:
    """A policy for each body of a rule for `kind`, and exceptions to it."""
    policies, exceptions = [], []
    for index, body in enumerate(bodies):
        rule = {"name": f"rule{index}", "match": {"any": [{"resources": {"kinds": [kind]}}]}, **body}
        if rng.random() < 0.3:
            rule["preconditions"] = {
                "all": [{"key": "{{ request.object.metadata.labels.tier || '' }}", "operator": "NotEquals", "value": "a*"}]
            }
        policies.append(policy(f"p{index}", [rule], autogen=True))
        count = rng.randint(1, 3)
        for copy in range(count):
            names = some(rng, [rule["name"], "other", f"autogen-rule{index}", "autogen-*", "rule*", "*", "*"])
            terms = {
                "exceptions": [{"policyName": f"p{index}", "ruleNames": names}],
                "match": clause(rng, True, ["any", "any", "all"]),
            }
            for each in next(iter(terms["match"].values())):
                each["resources"]["kinds"] += [kind] * (rng.random() < 0.5)
            exceptions.append(waiver(rng, f"e{index}-{copy}", terms, is_standard=False, is_alone=count == 1))
    return policies, exceptions


def mutate_exception(rng: Random) -> Batch:
    def mutation(key: str) -> Json:
        each = {
            "list": "request.object.spec.containers",
            "patchStrategicMerge": {"spec": {"containers": [{"name": "{{ element.name }}", "workingDir": key}]}},
        }
        return rng.choice(
            [
                {"patchStrategicMerge": {"spec": {"nodeSelector": {key: "set"}}}},
                # Later exceptions select by this label.
                {"patchStrategicMerge": {"metadata": {"labels": {"app": rng.choice("ab")}}}},
                {"patchesJson6902": f"- {{op: add, path: /spec/nodeSelector/{key}, value: set}}"},
                {"foreach": [each]},
            ]
        )

    policies, exceptions = waived(rng, "Pod", [{"mutate": mutation(f"k{index}")} for index in range(12)])
    resources, files = objects(rng)
    del files["-f"][0]["globalValues"]
    return Batch(policies, resources, files | {"-e": exceptions}, is_accepted=True)


def generate_exception(rng: Random) -> Batch:
    made = {"apiVersion": "v1", "kind": "ConfigMap", "namespace": "other", "data": {"data": {"a": "b"}}}
    bodies = [{"generate": made | {"name": f"rule{index}-{{{{ request.object.metadata.name }}}}-0"}} for index in range(12)]
    policies, exceptions = waived(rng, "Namespace", bodies)
    resources, files = objects(rng)
    # The reference crashes on a trigger in a namespace, and puts even a Namespace in `default` unless the values undo that.
    files["-f"][0]["globalValues"] = {"request.object.metadata.namespace": ""}
    triggers = [{"apiVersion": "v1", "kind": "Namespace", "metadata": each["metadata"]} for each in resources]
    for trigger in triggers:
        trigger["metadata"].pop("namespace", None)
    return Batch(policies, triggers, files | {"-e": exceptions}, is_accepted=True)
