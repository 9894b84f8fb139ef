#!/usr/bin/env python3
"""Writes src/schema/tables/kyverno.tsv, the fields and types of the kinds that Kyverno reads.

It takes a checkout of a Kyverno release, and api/openapi-spec/swagger.json from a Kubernetes release.
The README beside the table has the format.
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

Schema = dict[str, Any]

TABLE = Path(__file__).resolve().parent.parent / "src/schema/tables/kyverno.tsv"

LIMITS = ("enum", "minimum", "maximum", "minLength", "maxLength", "minItems")

CRD_FILES = (
    "cmd/cli/kubectl-kyverno/data/crds/*.yaml",
    "config/crds/kyverno/kyverno.io_globalcontextentries.yaml",
)

# No API server sees these kinds. Go's YAML decoder reads them, which requires nothing, checks no
# allowed values, ignores the case of keys and turns any scalar into a string.
CLI_GROUP = "cli.kyverno.io"

ADMISSION_KINDS = ("AdmissionPolicy", "AdmissionPolicyBinding")

STRING: Schema = {"type": "string"}
INTEGER: Schema = {"type": "integer"}
STRING_MAP: Schema = {"type": "object", "additionalProperties": STRING}
OBJECT_LIST: Schema = {"type": "array", "items": {"type": "object"}}

# CRDs leave `metadata` to the API server.
OBJECT_META: Schema = {
    "type": "object",
    "properties": {
        "annotations": STRING_MAP,
        "creationTimestamp": STRING,
        "deletionGracePeriodSeconds": INTEGER,
        "deletionTimestamp": STRING,
        "finalizers": {"type": "array", "items": STRING},
        "generateName": STRING,
        "generation": INTEGER,
        "labels": STRING_MAP,
        "managedFields": OBJECT_LIST,
        "name": STRING,
        "namespace": STRING,
        "ownerReferences": OBJECT_LIST,
        "resourceVersion": STRING,
        "selfLink": STRING,
        "uid": STRING,
    },
}


def notes(schema: Schema) -> str:
    """Returns the limits of a schema, each as `;name=value`."""
    text = ""
    for limit in LIMITS:
        if limit in schema:
            words = [str(word) for word in (schema[limit] if limit == "enum" else [schema[limit]])]
            if any(not word or set(word) & set(",;\t\n") for word in words):
                message = f"the table cannot hold {words}"
                raise ValueError(message)
            text += f";{limit}={','.join(words)}"
    return text


class Table:
    """The lines written so far. Equal types share a line, which is named after the first field that has it."""

    def __init__(self, definitions: dict[str, Schema]) -> None:
        self.definitions = definitions
        self.lines: dict[tuple[str, str], str] = {}
        self.references: dict[str, str] = {}
        self.uses: Counter[str] = Counter()

    def add(self, name: str, line: str) -> str:
        """Returns the reference to a line."""
        if line not in self.references:
            self.uses[name] += 1
            self.lines[name, str(self.uses[name])] = line
            self.references[line] = f"{name}@{self.uses[name]}"
        return self.references[line]

    def type_of(self, name: str, schema: Schema, is_loose: bool) -> str:
        """Returns how the table writes a type, and adds a line for a struct or for a type with limits."""
        if "$ref" in schema:
            schema = self.definitions[schema["$ref"].removeprefix("#/definitions/")]
        match schema.get("type"):
            case "string" if is_loose:
                return "scalar"
            case "string" | "integer" | "number" | "boolean":
                written: str = schema["type"]
            case "array":
                written = "[]" + self.type_of(name, schema["items"], is_loose)
            case "object" if "properties" in schema:
                closed = "caseless" if is_loose else "struct"
                head = "open" if schema.get("x-kubernetes-preserve-unknown-fields") else closed
                return self.add(name, "\t".join([head, *self.fields(schema, is_loose)]))
            case "object":
                return "{}" + self.type_of(name, schema.get("additionalProperties", {}), is_loose)
            case _:
                return "any"
        limits = notes(schema)
        return self.add(name, written + limits) if limits else written

    def fields(self, schema: Schema, is_loose: bool) -> Iterator[str]:
        """Yields a cell for each field of an object."""
        for name, field in sorted(schema["properties"].items()):
            # The API server fills in defaults before it looks for what is missing.
            required = not is_loose and name in schema.get("required", ()) and "default" not in field
            yield f"{name}{'!' if required else ''}:{self.type_of(name, field, is_loose)}"

    def write(self) -> None:
        """Replaces the table."""
        lines = (f"{name}@{origin}\t{line}\n" for (name, origin), line in sorted(self.lines.items()))
        TABLE.write_text("".join(lines), encoding="utf-8")

    def add_crd(self, spec: Schema) -> None:
        """Adds each served version of a CustomResourceDefinition."""
        for version in spec["versions"]:
            if version["served"]:
                root = version["schema"]["openAPIV3Schema"]
                self.add_kind(spec["group"], version["name"], spec["names"]["kind"], root)

    def add_admission_policies(self) -> None:
        """Adds the policy kinds that are built into Kubernetes."""
        # Kyverno's CLI embeds an older schema that requires less, and its own tests leave such fields out.
        for definition in self.definitions.values():
            definition.pop("required", None)
        for name, root in sorted(self.definitions.items()):
            if name.endswith(ADMISSION_KINDS):
                (kind,) = root["x-kubernetes-group-version-kind"]
                self.add_kind(kind["group"], kind["version"], kind["kind"], root)

    def add_kind(self, group: str, version: str, kind: str, root: Schema) -> None:
        """Adds one version of a kind."""
        root["properties"]["metadata"] = OBJECT_META
        if "status" in root["properties"]:
            # The API server discards the status of an object that it is asked to create.
            root["properties"]["status"] = {}
        self.lines[kind, f"{group}/{version}"] = self.type_of(kind, root, is_loose=group == CLI_GROUP)


def main() -> None:
    """Writes the table for the checkout named on the command line."""
    parser = argparse.ArgumentParser(description="Write the table of Kyverno's kinds.")
    parser.add_argument("kyverno", type=Path, help="a checkout of github.com/kyverno/kyverno")
    parser.add_argument("swagger", type=Path, help="the OpenAPI v2 document of Kubernetes")
    arguments = parser.parse_args()
    checkout: Path = arguments.kyverno
    table = Table(json.loads(arguments.swagger.read_bytes())["definitions"])
    for pattern in CRD_FILES:
        files = sorted(checkout.glob(pattern))
        if not files:
            parser.error(f"nothing matches {checkout / pattern}")
        for file in files:
            table.add_crd(yaml.safe_load(file.read_text(encoding="utf-8"))["spec"])
    table.add_admission_policies()
    table.write()


if __name__ == "__main__":
    main()
