"""Seeded generate rules, whose targets are made of their trigger's fields or cloned."""

from random import Random

from cel_parts import label_selector
from compare import Batch
from documents import WORDS, Json, anything, widget
from rules import SPEC, conditions, policy
from selection import labels


def target(rng: Random, name: str, fields: list[str]) -> Json:
    def value() -> Json:
        variable = "{{ " + rng.choice(fields) + rng.choice(["", " || 'none'", " || 'none'"]) + " }}"
        return rng.choice([variable, variable, f"is {variable}", [variable], anything(rng)])

    data: Json = {"spec": {key: value() for key in rng.sample(["a", "b", "{{ request.object.kind }}"], 2)}}
    if rng.random() < 0.4:
        own = {"labels": {"of": "{{ request.object.metadata.name }}"}, "annotations": {"a": "b"}, "name": "other"}
        data["metadata"] = dict(rng.sample(list(own.items()), rng.randint(1, 2)))
    namespace = rng.choice(["other", "{{ request.object.metadata.namespace }}", "{{ request.namespace }}"])
    return {"apiVersion": "example.com/v1", "kind": "Gadget", "name": name, "namespace": namespace, "data": data}


def generate(rng: Random) -> Batch:
    policies = []
    fields = [f"{SPEC}.{name}" for name in ("text", "size", "count", "flag", "tags", "conf.a", "conf.sub")]
    for index in range(30):
        name = f"rule{index}-{{{{ request.object.metadata.name }}}}-"
        rule: Json = {"name": f"rule{index}", "match": {"any": [{"resources": {"kinds": ["Widget"]}}]}}
        if rng.random() < 0.3:
            rule["preconditions"] = conditions(rng, fields)
        if rng.random() < 0.3:
            rule["context"] = [{"name": "found", "variable": {"jmesPath": rng.choice(fields), "default": "none"}}]
        visible = fields + ["found"] * 4 * ("context" in rule)
        if rng.random() < 0.3:
            loop = {"list": f"{SPEC}.{rng.choice(['tags', 'containers'])}"}
            loop |= target(rng, name + "{{ elementIndex }}", ["element", "element.name", "elementIndex", visible[-1]])
            if rng.random() < 0.3:
                loop["preconditions"] = conditions(rng, ["element", "elementIndex"])
            body: Json = {"foreach": [loop]}
        else:
            body = target(rng, name + "0", visible)
        policies.append(policy(f"p{index}", [rule | {"generate": body | {"synchronize": rng.random() < 0.5}}]))
    return Batch(policies, [widget(rng, f"r{index}", 6) for index in range(10)])


def source(rng: Random, index: int) -> Json:
    served = {
        "uid": f"00000000-0000-4000-8000-{index:012}",
        "resourceVersion": "7",
        "creationTimestamp": "2024-01-02T03:04:05Z",
        "finalizers": ["example.com/hold"],
        "ownerReferences": [{"apiVersion": "v1", "kind": "Pod", "name": "owner", "uid": "1"}],
        "managedFields": [{"manager": "kubectl", "operation": "Update"}],
        "annotations": labels(rng) | {"note": "a"},
        "labels": labels(rng)
        | rng.choice([{"a": "b"}, {"app.kubernetes.io/managed-by": "Helm"}, {"generate.kyverno.io/rule-name": "old"}]),
    }
    content = rng.choice(
        [
            {"apiVersion": "v1", "kind": "ConfigMap", "data": {"a": rng.choice(WORDS)}},
            {"apiVersion": "v1", "kind": "Secret", "type": "Opaque", "data": {"a": "YQ=="}},
            widget(rng, "", 3) | {"status": {"ready": True}},
        ]
    )
    marks = {key: value for key, value in served.items() if rng.random() < 0.6}
    return content | {"metadata": {"name": f"r{index}", "namespace": f"home{index}", **marks}}


def clone(rng: Random) -> Batch:
    """The reference's cluster holds the trigger alone. So each trigger is the source, and has a namespace of its own."""
    policies, sources = [], [source(rng, index) for index in range(12)]
    for index, trigger in enumerate(sources * 4):
        name, home = trigger["metadata"]["name"], trigger["metadata"]["namespace"]
        mark = f"rule{index}-{name}-0"
        if rng.random() < 0.5:
            body = {key: trigger[key] for key in ("apiVersion", "kind")}
            body["clone"] = {"namespace": home, "name": name if rng.random() < 0.9 else "absent"}
            place = rng.choice([(mark, name), ("other", mark), (home, mark), ("{{ request.namespace }}", mark), (home, name)])
            body |= {"namespace": place[0], "name": place[1]}
        else:
            # The reference crashes on a custom kind that its cluster lacks.
            own = f"{trigger['apiVersion']}/{trigger['kind']}"
            kinds = rng.sample(sorted({"v1/ConfigMap", "v1/Secret", "apps/v1/Deployment", own}), 3)
            # And on an empty selector.
            wanted = {"selector": selector} if rng.random() < 0.6 and (selector := label_selector(rng)) else {}
            body = {"namespace": rng.choice([mark] * 5 + [home]), "cloneList": {"namespace": home, "kinds": kinds, **wanted}}
        # It also crashes on a list under `foreach`.
        if rng.random() < 0.3 and "clone" in body:
            body = {"foreach": [{"list": "['a']", **body}]}
        rule = {"name": f"rule{index}", "match": {"any": [{"resources": {"kinds": [trigger["kind"]], "names": [name]}}]}}
        if rng.random() < 0.2:
            rule["preconditions"] = {
                "all": [{"key": "{{ request.object.metadata.labels.app || '' }}", "operator": "Equals", "value": "a*"}]
            }
        policies.append(policy(f"p{index}", [rule | {"generate": body | {"synchronize": rng.random() < 0.5}}]))
    # Only our lists would find what an earlier policy has cloned.
    policies.sort(key=lambda each: "cloneList" not in each["spec"]["rules"][0]["generate"])
    return Batch(policies, sources, is_accepted=True)
