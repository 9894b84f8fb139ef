"""Seeded generate rules, whose targets are made of their trigger's fields."""

from random import Random

from compare import Batch
from documents import Json, anything, widget
from rules import SPEC, conditions, policy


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
