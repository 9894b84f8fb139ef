"""Starts a real kube-apiserver on the loopback interface, and asks what it makes of objects.

It needs `etcd`, `kube-apiserver` and `openssl` on the PATH.
"""

import base64
import http.client
import json
import secrets
import signal
import socket
import ssl
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote

Json = dict[str, Any]

LOOPBACK = "127.0.0.1"
# The server calls no webhook for the kinds that configure webhooks.
UNHOOKED = "admissionregistration.k8s.io/v1"
# The audit log has an object from just before these are cleared, and repeated owners dropped.
CLEARED_ON_CREATE = ("selfLink", "deletionTimestamp", "deletionGracePeriodSeconds")
PATIENCE_SECONDS = 120


@dataclass
class Reply:
    """The server's answer to one request."""

    status: int
    body: Json
    audit_id: str
    warnings: list[str]


def until(what: str, is_done: Callable[[], object]) -> None:
    """Poll for something that the server does in its own time."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        if time.monotonic() > deadline:
            raise TimeoutError(f"no sign of {what}")
        time.sleep(0.002)


def named(api_version: str, kind: str, name: str, **metadata: str) -> Json:
    """Return an object that has nothing but its identity."""
    return {
        "apiVersion": api_version,
        "kind": kind,
        "metadata": {"name": name, **metadata},
    }


class Recorder(BaseHTTPRequestHandler):
    """A mutating webhook that only remembers the objects of dry runs."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    objects: ClassVar[list[Json]] = []

    def do_POST(self) -> None:
        """Allow the request."""
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        asked = review["request"]
        if asked["dryRun"]:
            self.objects.append(asked["object"])
        answer = {key: review[key] for key in ("apiVersion", "kind")}
        answer["response"] = {"uid": asked["uid"], "allowed": True}
        payload = json.dumps(answer).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet."""


class Listener(ThreadingHTTPServer):
    """Serves the webhook."""

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignore the connections that the API server drops when it stops."""


class ApiServer:
    """A connection to the server that `started` runs."""

    def __init__(self, folder: Path, port: int, token: str) -> None:
        """Connect on the first request."""
        trust = ssl.create_default_context(cafile=folder / "tls.crt")
        self.connection = http.client.HTTPSConnection(LOOPBACK, port, context=trust)
        self.token = token
        self.audit_log = (folder / "audit.log").open("rb")
        self.audited: dict[str, Json | None] = {}
        self.resources: dict[str, dict[str, Json]] = {}
        self.made: set[str] = set()

    def request(self, method: str, path: str, body: Json | None = None) -> Reply:
        """Send one request."""
        headers = {
            "Authorization": f"Bearer {self.token}",
            "Content-Type": "application/json",
        }
        payload = None if body is None else json.dumps(body)
        self.connection.request(method, path, payload, headers)
        response = self.connection.getresponse()
        text = response.read()
        return Reply(
            response.status,
            json.loads(text) if text.startswith(b"{") else {},
            response.getheader("Audit-Id", ""),
            response.headers.get_all("Warning", []),
        )

    def is_ready(self) -> bool:
        """Tell whether the server answers yet."""
        try:
            return self.request("GET", "/readyz").status == 200
        except (OSError, http.client.HTTPException):
            self.connection.close()
            return False

    def kinds_of(self, api_version: str) -> dict[str, Json]:
        """Return the discovery entry of each kind that can be created."""
        if api_version not in self.resources:
            listed = self.request("GET", prefix(api_version)).body.get("resources", [])
            self.resources[api_version] = {
                entry["kind"]: entry
                for entry in listed
                if "create" in entry["verbs"] and "/" not in entry["name"]
            }
        return self.resources[api_version]

    def served(self) -> list[tuple[str, str]]:
        """Return the apiVersion and kind of all that can be created."""
        groups = self.request("GET", "/apis").body["groups"]
        versions = [it["groupVersion"] for group in groups for it in group["versions"]]
        return [(it, kind) for it in ["v1", *versions] for kind in self.kinds_of(it)]

    def url_for(self, manifest: Json) -> str | None:
        """Return where an object is created, if its kind is served."""
        entry = self.kinds_of(manifest["apiVersion"]).get(manifest["kind"])
        if entry is None:
            return None
        scope = ""
        if entry["namespaced"]:
            scope = f"/namespaces/{quote(namespace_of(manifest), safe='')}"
        return f"{prefix(manifest['apiVersion'])}{scope}/{entry['name']}"

    def store(self, manifest: Json) -> bool:
        """Create an object for good, and tell whether that worked."""
        url = self.url_for(manifest)
        key = f"{url}/{manifest['metadata'].get('name')}"
        if url is None or key in self.made:
            return False
        self.made.add(key)
        if self.request("POST", url, manifest).status >= 300:
            return False
        if manifest["kind"] == "CustomResourceDefinition":
            spec = manifest["spec"]
            for version in spec["versions"]:
                if version["served"]:
                    api_version = f"{spec['group']}/{version['name']}"
                    self.await_kind(api_version, spec["names"]["kind"])
        return True

    def await_kind(self, api_version: str, kind: str) -> None:
        """Wait until discovery lists a kind."""

        def is_listed() -> bool:
            self.resources.pop(api_version, None)
            return kind in self.kinds_of(api_version)

        until(kind, is_listed)

    def rehearse(self, manifest: Json) -> Reply:
        """Create an object of a served kind as a dry run."""
        return self.request("POST", f"{self.url_for(manifest)}?dryRun=All", manifest)

    def decoded(self, reply: Reply) -> Json | None:
        """Return a request's object as the audit log has it: decoded and defaulted, before any plugin."""

        def is_logged() -> bool:
            while (line := self.audit_log.readline()).endswith(b"\n"):
                event = json.loads(line)
                self.audited[event["auditID"]] = event.get("requestObject")
            self.audit_log.seek(-len(line), 1)
            return reply.audit_id in self.audited

        until("the audit event", is_logged)
        return self.audited.pop(reply.audit_id)

    def first_seen(self, manifest: Json) -> tuple[Json | None, Reply]:
        """Return the object that the first webhook gets, if the request comes that far."""
        spec = manifest.get("spec")
        if manifest["kind"] == "Pod" and isinstance(spec, dict):
            account = spec.get("serviceAccountName") or spec.get("serviceAccount")
            namespace = namespace_of(manifest)
            self.store(
                named("v1", "ServiceAccount", account or "default", namespace=namespace)
            )
        Recorder.objects.clear()
        reply = self.rehearse(manifest)
        if manifest["apiVersion"] == UNHOOKED:
            seen = self.decoded(reply)
            if seen is not None:
                for key in CLEARED_ON_CREATE:
                    seen["metadata"].pop(key, None)
                owners = seen["metadata"].get("ownerReferences", [])
                owners[:] = {json.dumps(owner): owner for owner in owners}.values()
            return seen, reply
        return next(iter(Recorder.objects), None), reply


def prefix(api_version: str) -> str:
    """Return the URL of a group's version."""
    return quote(
        f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
    )


def namespace_of(manifest: Json) -> str:
    """Return the namespace that a namespaced object goes to."""
    return str((manifest.get("metadata") or {}).get("namespace") or "default")


def free_ports(count: int) -> list[int]:
    """Return distinct ports that nothing listens on."""
    with ExitStack() as stack:
        held = [socket.create_server((LOOPBACK, 0)) for _ in range(count)]
        return [stack.enter_context(it).getsockname()[1] for it in held]


def prepare(folder: Path, token: str) -> None:
    """Write the key, the token and the audit policy."""
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-nodes",
            "-newkey",
            "rsa:2048",
            "-subj",
            "/CN=test",
        ]
        + ["-addext", f"subjectAltName=IP:{LOOPBACK}"]
        + ["-keyout", "tls.key", "-out", "tls.crt"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    (folder / "tokens.csv").write_text(f"{token},tester,tester,system:masters\n")
    policy = {
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [{"level": "Request", "users": ["tester"], "verbs": ["create"]}],
    }
    (folder / "audit.json").write_text(json.dumps(policy))
    (folder / "audit.log").touch()


def commands(port: int, etcd_port: int, peer_port: int) -> list[list[str]]:
    """Return the command lines of etcd and the API server."""
    etcd = f"http://{LOOPBACK}:{etcd_port}"
    return [
        [
            "etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls=http://{LOOPBACK}:{peer_port}",
        ],
        [
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            f"--bind-address={LOOPBACK}",
            f"--advertise-address={LOOPBACK}",
            f"--secure-port={port}",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/16",
            "--tls-cert-file=tls.crt",
            "--tls-private-key-file=tls.key",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=test",
            "--service-account-key-file=tls.key",
            "--service-account-signing-key-file=tls.key",
            "--admission-control=ServiceAccount,MutatingAdmissionWebhook",
            "--audit-policy-file=audit.json",
            "--audit-log-path=audit.log",
            "--audit-log-maxsize=100000",
        ],
    ]


def register_recorder(server: ApiServer, folder: Path, stack: ExitStack) -> None:
    """Serve the webhook, and wait until the server calls it."""
    listener = Listener((LOOPBACK, 0), Recorder)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(folder / "tls.crt", folder / "tls.key")
    listener.socket = tls.wrap_socket(listener.socket, server_side=True)
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    stack.callback(listener.shutdown)
    everything = {key: ["*"] for key in ("apiGroups", "apiVersions", "resources")}
    webhook = {
        "name": "recorder.test.example",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "rules": [everything | {"operations": ["CREATE"]}],
        "clientConfig": {
            "url": f"https://{LOOPBACK}:{listener.server_port}/",
            "caBundle": base64.b64encode((folder / "tls.crt").read_bytes()).decode(),
        },
    }
    configuration = named(UNHOOKED, "MutatingWebhookConfiguration", "recorder")
    server.store(configuration | {"webhooks": [webhook]})
    until("the webhook", lambda: server.first_seen(named("v1", "ConfigMap", "a"))[0])


@contextmanager
def started() -> Iterator[ApiServer]:
    """Run a server whose only plugins are ServiceAccount and the recording webhook."""
    # Being told to end must unwind too, or the servers would outlive the script.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        token, ports = secrets.token_hex(), free_ports(3)
        prepare(folder, token)
        log = stack.enter_context((folder / "log").open("wb"))
        processes = []
        for command in commands(*ports):
            process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
            processes.append(stack.enter_context(process))
            stack.callback(process.kill)
        server = ApiServer(folder, ports[0], token)
        stack.callback(server.audit_log.close)

        def is_up() -> bool:
            if any(process.poll() is not None for process in processes):
                raise RuntimeError((folder / "log").read_text()[-2000:])
            return server.is_ready()

        until("the API server", is_up)
        register_recorder(server, folder, stack)
        yield server
