#!/usr/bin/env python3
"""Write src/schema/tables/server.tsv from the kube-apiserver on the PATH.

The types come from its OpenAPI document. What becomes of a field that is left out, or that holds its zero value, is
found by sending both.
"""

import json
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from api_server import ApiServer, Json, started

TABLE = Path(__file__).resolve().parent.parent / "src/schema/tables/server.tsv"
GVK = "x-kubernetes-group-version-kind"
LEAVES = {
    "Quantity": "quantity",
    "IntOrString": "int-or-string",
    "RawExtension": "any",
    "FieldsV1": "any",
    "JSON": "any",
    "Time": "time",
    "MicroTime": "micro-time",
    "JSONSchemaPropsOrArray": "subschema",
    "JSONSchemaPropsOrBool": "subschema",
    "JSONSchemaPropsOrStringArray": "subschema",
}
FORMATS = {"int32": "int32", "byte": "bytes"}
ZEROS = {
    "string": "",
    "bytes": "",
    "integer": 0,
    "int32": 0,
    "number": 0,
    "boolean": False,
    "[]": [],
    "{}": {},
}
# Defaults that depend on other fields. src/schema/server/ has them as code.
CONDITIONAL = """
Container.imagePullPolicy EphemeralContainer.imagePullPolicy ImageVolumeSource.pullPolicy Volume.emptyDir
ServicePort.targetPort ServiceSpec.internalTrafficPolicy NetworkPolicySpec.policyTypes
DeploymentStrategy.rollingUpdate RollingUpdateDeployment.maxSurge RollingUpdateDeployment.maxUnavailable
DaemonSetUpdateStrategy.rollingUpdate RollingUpdateDaemonSet.maxSurge RollingUpdateDaemonSet.maxUnavailable
StatefulSetUpdateStrategy.type StatefulSetUpdateStrategy.rollingUpdate RollingUpdateStatefulSetStrategy.partition
HPAScalingRules.policies HPAScalingRules.stabilizationWindowSeconds
HorizontalPodAutoscalerSpec.targetCPUUtilizationPercentage
PersistentVolumeSpec.volumeMode PersistentVolumeSpec.persistentVolumeReclaimPolicy
SessionAffinityConfig.clientIP ClientIPConfig.timeoutSeconds
ExactDeviceRequest.count DeviceSubRequest.count DeviceTaint.timeAdded WebhookConversion.clientConfig
"""
# These kinds add defaults to types that they share, so those types are probed in other kinds.
PROBED_LAST = ("Pod", "Job")
# What a struct must hold, or the server discards what is below it.
CONTEXT = {"ServiceSpec": {"sessionAffinity": "ClientIP"}}
# What a struct must hold, or the server discards the struct itself.
LEAST: dict[str, Json] = {"WebhookConversion": {"clientConfig": {}}}


@dataclass
class Types:
    """The structs that the served kinds reach, by their names in the table."""

    kinds: list[str]
    fields: dict[str, dict[str, str]]

    @classmethod
    def of(cls, server: ApiServer) -> "Types":
        """Read the server's OpenAPI document."""
        definitions = server.request("GET", "/openapi/v2").body["definitions"]
        served, roots = server.served(), {}
        for name, definition in definitions.items():
            for gvk in definition.get(GVK, []):
                api_version = f"{gvk['group']}/{gvk['version']}".lstrip("/")
                if (api_version, gvk["kind"]) in served:
                    roots[name] = f"{gvk['kind']}@{api_version}"
        fields: dict[str, dict[str, str]] = {}

        def type_of(schema: Json) -> str:
            if "items" in schema:
                return "[]" + type_of(schema["items"])
            if "additionalProperties" in schema:
                return "{}" + type_of(schema["additionalProperties"])
            if "$ref" not in schema:
                return FORMATS.get(schema.get("format", ""), str(schema["type"]))
            name = schema["$ref"].rsplit("/", 1)[-1]
            *_, package, version, short = name.split(".")
            if short in LEAVES:
                return LEAVES[short]
            label = roots.get(name, f"{short}@{package}.{version}")
            if label not in fields:
                fields[label] = {}  # A type may contain itself.
                for key, field in definitions[name].get("properties", {}).items():
                    fields[label][key] = type_of(field)
            return label

        return cls(sorted(type_of({"$ref": name}) for name in roots), fields)


def short_name(label: str) -> str:
    """Return a type's name without its origin."""
    return label.split("@")[0]


@dataclass
class Site:
    """A place where a struct occurs: a kind, and the structs and fields on the way."""

    kind: str
    steps: list[tuple[str, str]]


def sites(types: Types) -> dict[str, Site]:
    """Return one place for each struct."""
    found = {kind: Site(kind, []) for kind in types.kinds}
    for kind in sorted(types.kinds, key=lambda it: short_name(it) in PROBED_LAST):
        queue = deque([kind])
        while queue:
            owner = queue.popleft()
            for key, written in types.fields[owner].items():
                inner = written.lstrip("[]{}")
                if inner in types.fields and inner not in found:
                    found[inner] = Site(kind, [*found[owner].steps, (owner, key)])
                    queue.append(inner)
    return found


def probe(server: ApiServer, types: Types, site: Site, struct: Json) -> Json:
    """Return what the server makes of a struct."""
    sent: Any = struct
    route: list[str | int] = []
    for owner, key in reversed(site.steps):
        if types.fields[owner][key].startswith("[]"):
            sent, route = [sent], [0, *route]
        elif types.fields[owner][key].startswith("{}"):
            sent, route = {"key": sent}, ["key", *route]
        sent, route = CONTEXT.get(short_name(owner), {}) | {key: sent}, [key, *route]
    kind, api_version = site.kind.split("@")
    reply = server.rehearse(sent | {"apiVersion": api_version, "kind": kind})
    seen: Any = server.decoded(reply)
    if seen is None:
        raise ValueError(f"the server cannot decode {sent}: {reply.body}")
    for step in route:
        seen = seen[step]
    return dict(seen)


def line(server: ApiServer, types: Types, label: str, site: Site) -> str:
    """Return the table's line for a struct."""
    fields, least = types.fields[label], LEAST.get(short_name(label), {})
    zeros = {key: ZEROS.get(it, ZEROS.get(it[:2])) for key, it in fields.items()}
    zeros = {key: zero for key, zero in zeros.items() if zero is not None}
    unset = probe(server, types, site, least)
    zeroed = probe(server, types, site, least | zeros)
    cells = [label, "struct"]
    for key, written in fields.items():
        if not site.steps and key in ("apiVersion", "kind"):
            cells.append(f"{key}:{written}")
            continue
        notes = ""
        if key in unset and f"{short_name(label)}.{key}" not in CONDITIONAL.split():
            value = {} if written in types.fields and unset[key] else unset[key]
            notes += f";unset={json.dumps(value, separators=(',', ':'))}"
        if key in zeros and zeroed.get(key) != zeros[key]:
            notes += ";zero=unset"
        if written == "{}quantity":
            seen = probe(server, types, site, {key: {"cpu": "1u"}})
            written = "{}milli-quantity" if seen[key]["cpu"] == "1m" else written
        cells.append(f"{key}:{written}{notes}")
    return "\t".join(cells) + "\n"


def main() -> None:
    """Probe every struct, and write the table."""
    with started() as server:
        types = Types.of(server)
        places = sorted(sites(types).items(), key=lambda it: it[0].split("@"))
        lines = [line(server, types, label, site) for label, site in places]
        version = server.request("GET", "/version").body["gitVersion"]
    TABLE.write_text("".join(lines), encoding="utf-8")
    print(f"{len(types.kinds)} kinds and {len(lines)} types of Kubernetes {version}")


if __name__ == "__main__":
    main()
