"""Seeded random objects of the kinds that a server serves, and random custom kinds."""

import random
from dataclasses import dataclass
from typing import Any

from api_server import Json, named
from server_table import Types

DIGEST = "sha256:" + "5" * 64
IMAGES = ["web", "web:1", "web:latest", "r.example:5000/web", "Web", "a" * 64, "a b"]
IMAGES += [f"web@{DIGEST}", f"web:latest@{DIGEST}", "localhost/a_b", "Reg/web"]
# The words that decide a conditional default, by the name of their field.
WORDS = {
    "type": ["RollingUpdate", "Recreate", "OnDelete", "Container", "Pod", "Resource"],
    "ServiceSpec.type": ["ClusterIP", "NodePort", "LoadBalancer", "ExternalName"],
    "kind": ["User", "Group", "ServiceAccount"],
    "sessionAffinity": ["None", "ClientIP"],
    "restartPolicy": ["Always", "Never"],
    "allocationMode": ["ExactCount", "All"],
    "strategy": ["None", "Webhook"],
    "image": IMAGES,
    "reference": IMAGES,
    "mountPath": ["/a", "/var/run/secrets/kubernetes.io/serviceaccount"],
    "Volume.name": ["a", "kube-api-access-own"],
    "serviceAccount": ["quiet", "puller"],
    "serviceAccountName": ["quiet", "puller", "plain"],
}
QUANTITIES: list[Any] = [0, 1, 0.5, 1000, 1e-7, 2.5e9, "0.1", "1.500", "+2", "5.", " 1"]
QUANTITIES += [
    "1500u",
    "1n",
    "-1500u",
    "2000m",
    "1e3",
    "12E4",
    "1.5Gi",
    "1024Mi",
    "007",
]
QUANTITIES += ["0.1Ki", "100Mi", "8Gi", "1000M", "9Ei", "1.0001", "250m", "0Gi", "1e-4"]
SCALARS: dict[str, list[Any]] = {
    "string": ["", "a", "b", "Some Text"],
    "boolean": [True, False],
    "integer": [0, 1, 7, -3, 2**40],
    "int32": [0, 1, 7, -3, 8080],
    "number": [0, 1, 2.5],
    "int-or-string": [0, 8, "", "http", "10%"],
    "bytes": ["", "YQ==", "YR==", "YWJj\nZGVm"],
    "time": ["2020-01-02T03:04:05Z", "2020-01-02T03:04:05.678+02:00"],
    "micro-time": ["2020-01-02T03:04:05.000000Z", "2020-01-02T03:04:05.123456-07:00"],
    "quantity": QUANTITIES,
    "any": [{}, {"a": [None, {}], "b": ""}],
    "subschema": [{}, {"type": "string", "description": "", "other": 1}],
}
WRONG: list[Any] = ["text", 1, 1.5, 2**31, True, ["a"], {"a": "b"}]
RESOURCES = ["cpu", "memory", "hugepages-2Mi", "example.com/gpu"]
# What the loader insists on, or the server sets, is left to `metadata_of`.
OWN_METADATA = {"name", "namespace", "managedFields"}
# The annotations that the server reads.
ANNOTATIONS = {
    "kubernetes.io/config.mirror": ["a"],
    "pod.beta.kubernetes.io/init-containers": ["[]"],
    "deprecated.daemonset.template.generation": ["3", "+04"],
    "deprecated.deployment.rollback.to": ["3", "+04", ""],
    "autoscaling.alpha.kubernetes.io/metrics": [
        "[]",
        "a",
        '[{"type":"Resource","resource":{"name":"memory","targetAverageUtilization":7}}]',
    ],
}
ACCOUNTS = [
    named("v1", "ServiceAccount", "quiet") | {"automountServiceAccountToken": False},
    named("v1", "ServiceAccount", "puller") | {"imagePullSecrets": [{"name": "a"}, {}]},
]


@dataclass
class Maker:
    """Makes objects that decode, most of the time. They need not be valid."""

    types: Types
    dice: random.Random
    wrong_share: float = 0

    def chance(self, share: float) -> bool:
        """Return true that share of the time."""
        return self.dice.random() < share

    def built_in(self, label: str, name: str) -> Json:
        """Return an object of a kind such as `Pod@v1`."""
        kind, api_version = label.split("@")
        self.wrong_share = 0.02 if self.chance(0.1) else 0
        made = self.struct(label, 0) | named(api_version, kind, name)
        self.wrong_share = 0
        more = self.struct("ObjectMeta@meta.v1", 3)
        if self.chance(0.2):
            more["annotations"] = {
                key: self.dice.choice(texts) for key, texts in ANNOTATIONS.items()
            }
        made["metadata"] |= {key: more[key] for key in more if key not in OWN_METADATA}
        return made

    def struct(self, label: str, depth: int) -> Json:
        """Return some of a struct's fields, and now and then one that it lacks."""
        fields, owner = self.types.fields[label], label.split("@")[0]
        share = self.dice.choice([0.2, 0.5, 0.9]) * 16 / max(16, len(fields))
        made: Json = {"unheardOf": 1} if self.chance(0.05) else {}
        for key, written in fields.items():
            is_trunk = key in ("spec", "template", "containers", "resources")
            if depth < 10 and self.chance(0.9 if is_trunk else share):
                words = WORDS.get(f"{owner}.{key}") or WORDS.get(key)
                if words and written == "string" and self.chance(0.9):
                    made[key] = self.dice.choice(words)
                else:
                    step = 3 if owner == "JSONSchemaProps" else 1
                    made[key] = self.value(written, depth + step)
        return made

    def value(self, written: str, depth: int) -> object:
        """Return a value of a type as `Types` writes it."""
        if self.chance(0.04):
            return None
        if self.chance(self.wrong_share):
            return self.dice.choice(WRONG)
        count = self.dice.choice([0, 1, 1, 2, 3])
        if written.startswith("[]"):
            return [self.value(written[2:], depth) for _ in range(min(count, 2))]
        if written.startswith("{}"):
            keys = self.dice.sample(RESOURCES, count)
            return {key: self.value(written[2:], depth) for key in keys}
        if written in SCALARS:
            return self.dice.choice(SCALARS[written])
        return self.struct(written, depth)

    def definition(self, number: int) -> Json:
        """Return a CustomResourceDefinition with a random structural schema."""
        kind, plural = f"Sample{number}", f"sample{number}s"
        schema = {"type": "object", "properties": {"spec": self.schema(0)}}
        version = {"name": "v1", "served": True, "storage": True}
        spec = {
            "group": "random.example",
            "scope": self.dice.choice(["Namespaced", "Cluster"]),
            "names": {"kind": kind, "plural": plural},
            "versions": [version | {"schema": {"openAPIV3Schema": schema}}],
        }
        name = f"{plural}.random.example"
        made = named("apiextensions.k8s.io/v1", "CustomResourceDefinition", name)
        return made | {"spec": spec}

    def schema(self, depth: int) -> Json:
        """Return one node of a structural schema."""
        shapes = ["string", "integer", "boolean", "free", "object", "map", "array"]
        shape = self.dice.choice(shapes[: 4 if depth > 3 else 7]) if depth else "object"
        made: Json = {"type": "object" if shape == "map" else shape}
        if shape == "free":
            made = {"x-kubernetes-preserve-unknown-fields": True}
        elif shape == "array":
            made["items"] = self.schema(depth + 1)
        elif shape == "map":
            inner = self.chance(0.2) or self.schema(depth + 1)
            made["additionalProperties"] = inner
        elif shape == "object":
            made["properties"] = {key: self.schema(depth + 1) for key in "abcd"}
            made |= {"x-kubernetes-embedded-resource": True} if self.chance(0.1) else {}
        if shape in ("object", "array") and self.chance(0.25):
            made["x-kubernetes-preserve-unknown-fields"] = True
        if self.chance(0.25):
            made["nullable"] = True
        if self.chance(0.4) and "x-kubernetes-embedded-resource" not in made:
            defaults = {"string": "x", "integer": 3, "boolean": True, "array": []}
            made["default"] = defaults.get(shape, {})
        return made

    def custom(self, definition: Json, name: str) -> Json:
        """Return an object of the kind that `definition` declares."""
        spec = definition["spec"]
        made = self.fitting(spec["versions"][0]["schema"]["openAPIV3Schema"])
        identity = named(
            "random.example/v1", spec["names"]["kind"], name, namespace="a"
        )
        return (made if isinstance(made, dict) else {}) | identity

    def fitting(self, schema: Json) -> object:
        """Return a value of a schema's type, with nulls and undeclared fields."""
        shape, count = schema.get("type", "any"), self.dice.randrange(3)
        if self.chance(0.12):
            return None
        if shape == "array":
            return [self.fitting(schema["items"]) for _ in range(count)]
        if shape != "object":
            return self.dice.choice(SCALARS[shape])
        if inner := schema.get("additionalProperties"):
            return {
                k: self.fitting({} if inner is True else inner) for k in "xy"[:count]
            }
        declared = schema["properties"] | {"other": {}}
        made = {
            key: self.fitting(it) for key, it in declared.items() if self.chance(0.7)
        }
        if "x-kubernetes-embedded-resource" in schema:
            made |= named("v1", "Inner", "a", generateName="", other="b")
        return made
