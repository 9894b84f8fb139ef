#!/usr/bin/env python3
"""Write the tables of built-in kinds and their schemas. The README beside each has its format."""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]

SOURCE = Path(__file__).resolve().parent.parent / "src"
GVK = "x-kubernetes-group-version-kind"
NOTES = {
    "x-kubernetes-patch-strategy": "patch",
    "x-kubernetes-patch-merge-key": "key",
    "x-kubernetes-list-type": "list",
    "x-kubernetes-list-map-keys": "keys",
    "x-kubernetes-map-type": "map",
}
SCALARS = {"string", "integer", "number", "boolean"}
SPECIAL_SCALARS = {"Quantity": "quantity", "IntOrString": "int-or-string"}

# Old apiVersions that manifests still use, with the apiVersion whose schema stands in for theirs.
REMOVED = """
admissionregistration.k8s.io/v1beta1 admissionregistration.k8s.io/v1 MutatingWebhookConfiguration
admissionregistration.k8s.io/v1beta1 admissionregistration.k8s.io/v1 ValidatingWebhookConfiguration
apiextensions.k8s.io/v1beta1 apiextensions.k8s.io/v1 CustomResourceDefinition
apiregistration.k8s.io/v1beta1 apiregistration.k8s.io/v1 APIService
apps/v1beta1 apps/v1 ControllerRevision Deployment StatefulSet
apps/v1beta2 apps/v1 ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet
autoscaling/v2beta1 autoscaling/v2 HorizontalPodAutoscaler
autoscaling/v2beta2 autoscaling/v2 HorizontalPodAutoscaler
batch/v1beta1 batch/v1 CronJob
certificates.k8s.io/v1beta1 certificates.k8s.io/v1 CertificateSigningRequest
coordination.k8s.io/v1beta1 coordination.k8s.io/v1 Lease
discovery.k8s.io/v1beta1 discovery.k8s.io/v1 EndpointSlice
events.k8s.io/v1beta1 events.k8s.io/v1 Event
extensions/v1beta1 apps/v1 DaemonSet Deployment ReplicaSet
extensions/v1beta1 networking.k8s.io/v1 Ingress NetworkPolicy
flowcontrol.apiserver.k8s.io/v1beta1 flowcontrol.apiserver.k8s.io/v1 FlowSchema
flowcontrol.apiserver.k8s.io/v1beta1 flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration
networking.k8s.io/v1beta1 networking.k8s.io/v1 Ingress IngressClass
node.k8s.io/v1beta1 node.k8s.io/v1 RuntimeClass
policy/v1beta1 policy/v1 PodDisruptionBudget
rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1 ClusterRole ClusterRoleBinding
rbac.authorization.k8s.io/v1beta1 rbac.authorization.k8s.io/v1 Role RoleBinding
scheduling.k8s.io/v1beta1 scheduling.k8s.io/v1 PriorityClass
storage.k8s.io/v1beta1 storage.k8s.io/v1 CSIDriver CSINode CSIStorageCapacity
storage.k8s.io/v1beta1 storage.k8s.io/v1 StorageClass VolumeAttachment
"""
BARE_OBJECT = (
    "struct\tapiVersion:string\tkind:string\tmetadata:ObjectMeta@meta.v1\tspec:any"
)


@dataclass
class Kind:
    """How the API serves one kind."""

    plural: str
    namespaced: bool = False
    versions: list[str] = field(default_factory=list)

    def add_version(self, version: str) -> None:
        """Append a version, unless it is known."""
        if version not in self.versions:
            self.versions.append(version)


Kinds = dict[tuple[str, str], Kind]


def stability(version: str) -> tuple[bool, bool, list[int]]:
    """Sort versions as Kubernetes prefers them: v2, v1, v1beta2, v1beta1, v1alpha1."""
    numbers = version[1:].replace("alpha", ".").replace("beta", ".").split(".")
    return "alpha" in version, "beta" in version, [-int(number) for number in numbers]


def add_served_kinds(kinds: Kinds, spec: Json) -> None:
    """Add each kind that has a collection path, such as /apis/apps/v1/deployments."""
    for path, item in spec["paths"].items():
        if path.endswith("}") or "{name}" in path or "/watch/" in path:
            continue
        gvk = (item.get("post") or item.get("get") or {}).get(GVK)
        if gvk:
            plural = path.rsplit("/", 1)[1]
            kind = kinds.setdefault((gvk["group"], gvk["kind"]), Kind(plural))
            kind.namespaced |= "{namespace}" in path
            kind.add_version(gvk["version"])


def add_custom_kind(kinds: Kinds, crd: Json) -> None:
    """Add the kind that a CustomResourceDefinition declares."""
    spec = crd["spec"]
    kind = Kind(spec["names"]["plural"], spec["scope"] == "Namespaced")
    for version in spec["versions"]:
        kind.add_version(version["name"])
    kinds[spec["group"], spec["names"]["kind"]] = kind


def kind_lines(kinds: Kinds) -> Iterator[str]:
    """Yield the lines of kinds.txt."""
    for (group, name), kind in sorted(kinds.items(), key=lambda item: item[0][::-1]):
        scope = "namespaced" if kind.namespaced else "cluster"
        versions = ",".join(sorted(kind.versions, key=stability))
        yield f"{name}@{group} {kind.plural} {scope} {versions}"


class Schemas:
    """The struct types that the kinds reach."""

    def __init__(self, definitions: Json) -> None:
        """Walk the definitions from each kind."""
        self.definitions = definitions
        self.lines: dict[tuple[str, str], str] = {}
        for name in definitions:
            if self.api_version(name):
                self.named_type(name)

    def api_version(self, name: str) -> str | None:
        """Return the apiVersion of a definition that is a whole object."""
        definition = self.definitions[name]
        metadata = definition.get("properties", {}).get("metadata", {})
        if GVK not in definition or not metadata.get("$ref", "").endswith(
            ".ObjectMeta"
        ):
            return None
        gvk = definition[GVK][0]
        return f"{gvk['group']}/{gvk['version']}".lstrip("/")

    def named_type(self, name: str) -> str:
        """Return how the table writes a definition, and add its line if it is a struct."""
        definition = self.definitions[name]
        *_, package, version, short = name.split(".")
        if "properties" not in definition:
            return SPECIAL_SCALARS.get(short) or self.type_of(definition)
        origin = self.api_version(name) or f"{package}.{version}"
        reference = f"{short}@{origin}"
        if (short, origin) not in self.lines:
            self.lines[short, origin] = ""  # A type may contain itself.
            fields = [
                f"{key}:{self.type_of(schema)}{notes(schema)}"
                for key, schema in definition["properties"].items()
            ]
            head = f"struct{notes(definition)}"
            self.lines[short, origin] = "\t".join([head, *fields])
        return reference

    def type_of(self, schema: Json) -> str:
        """Return how the table writes the type of a field."""
        if "$ref" in schema:
            return self.named_type(schema["$ref"].rsplit("/", 1)[1])
        if "items" in schema:
            return "[]" + self.type_of(schema["items"])
        if "additionalProperties" in schema:
            return "{}" + self.type_of(schema["additionalProperties"])
        return str(schema["type"]) if schema.get("type") in SCALARS else "any"


def notes(schema: Json) -> str:
    """Return the merge extensions of a field or struct, each as `;name=value`."""
    values = {name: schema[key] for key, name in NOTES.items() if key in schema}
    return "".join(
        f";{name}={','.join(value) if isinstance(value, list) else value}"
        for name, value in values.items()
    )


def add_removed_kinds(kinds: Kinds, schemas: Schemas) -> None:
    """Add what the specifications no longer describe."""
    for line in REMOVED.strip().splitlines():
        old, successor, *names = line.split()
        group, version = old.split("/")
        for name in names:
            current = kinds[successor.split("/")[0], name]
            kind = kinds.setdefault(
                (group, name), Kind(current.plural, current.namespaced)
            )
            kind.add_version(version)
            schemas.lines.setdefault((name, old), schemas.lines[name, successor])
    for group in ("extensions", "policy"):
        kinds[group, "PodSecurityPolicy"] = Kind(
            "podsecuritypolicies", versions=["v1beta1"]
        )
        schemas.lines["PodSecurityPolicy", f"{group}/v1beta1"] = BARE_OBJECT


def write(name: str, lines: Iterable[str]) -> None:
    """Replace one table."""
    (SOURCE / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def main() -> None:
    """Read the specifications and write both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "swagger", nargs="+", type=Path, help="swagger.json files, newest first"
    )
    parser.add_argument(
        "--crds", required=True, type=Path, help="Kyverno's config/crds folder"
    )
    arguments = parser.parse_args()

    kinds: Kinds = {}
    definitions: Json = {}
    for path in arguments.swagger:
        spec = json.loads(path.read_bytes())
        add_served_kinds(kinds, spec)
        definitions = spec["definitions"] | definitions
    for path in sorted(arguments.crds.rglob("*.yaml")):
        add_custom_kind(kinds, yaml.safe_load(path.read_bytes()))

    schemas = Schemas(definitions)
    add_removed_kinds(kinds, schemas)

    write("kube/tables/kinds.txt", kind_lines(kinds))
    lines = sorted(schemas.lines.items())
    write(
        "schema/tables/kubernetes.tsv",
        (f"{name}@{origin}\t{line}" for (name, origin), line in lines),
    )


if __name__ == "__main__":
    main()
