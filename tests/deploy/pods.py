"""A stand-in for Kubernetes, which runs the containers of a rendered chart with their own commands, users and mounts."""

import base64
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from image import Image
from sandbox import Argument, Sandbox, run, wait_for

API_HOST = "kubernetes.default.svc"
API_ADDRESS = "127.0.0.3"
TOKEN = "the-service-accounts-token"


class Pods:
    def __init__(self, sandbox: Sandbox, image: Image, namespace: str, objects: list[Any]) -> None:
        self._sandbox, self._image, self._namespace = sandbox, image, namespace
        self._objects = {(item["kind"], item["metadata"]["name"]): item for item in objects}
        self._serve_api()

    def close(self) -> None:
        self._api.shutdown()
        self._api.server_close()

    def _serve_api(self) -> None:
        """It takes only what the chart's Role allows."""
        self._certificate, key = self._sandbox.folder / "api.crt", self._sandbox.folder / "api.key"
        run("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", f"/CN={API_HOST}",
            "-addext", f"subjectAltName=DNS:{API_HOST}", "-keyout", key, "-out", self._certificate)
        allowed = {f"/api/v1/namespaces/{self._namespace}/secrets/{name}": self._objects["Secret", name]
                   for (kind, _), role in self._objects.items() if kind == "Role"
                   for rule in role["rules"] if "patch" in rule["verbs"] for name in rule["resourceNames"]}

        class Handler(BaseHTTPRequestHandler):
            def do_PATCH(self) -> None:
                granted = self.headers["Authorization"] == f"Bearer {TOKEN}" and self.path in allowed
                if granted:
                    allowed[self.path].update(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.send_response_only(200 if granted else 403)
                self.send_header("Content-Length", "0")
                self.end_headers()

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self._certificate, key)
        self._api = HTTPServer((API_ADDRESS, 443), Handler)
        self._api.socket = tls.wrap_socket(self._api.socket, server_side=True)
        threading.Thread(target=self._api.serve_forever, daemon=True).start()

    def _volume(self, deployment: str, volume: Any, fs_group: int | None) -> Path:
        name: str = volume.get("persistentVolumeClaim", {}).get("claimName", f"{deployment}-{volume['name']}")
        folder = self._sandbox.folder / name
        if folder.exists():
            return folder
        folder.mkdir()
        files = {}
        if "emptyDir" in volume:
            folder.chmod(0o777)
        elif "configMap" in volume:
            files = self._objects["ConfigMap", volume["configMap"]["name"]]["data"]
        elif "projected" in volume:
            files = {"token": TOKEN, "ca.crt": self._certificate.read_text()}
        elif "secret" in volume:
            secret = self._objects["Secret", volume["secret"]["secretName"]]
            wait_for("the Secret", lambda: "data" in secret)
            files = {item["path"]: base64.b64decode(secret["data"][item["key"]]).decode() for item in volume["secret"]["items"]}
        elif fs_group is not None:
            run("install", "-d", "-m", "2775", "-g", str(fs_group), folder)
        for file, text in files.items():
            (folder / file).write_text(text)
        return folder

    def command(self, deployment: str, *command: str, index: int = 0) -> list[Argument]:
        """That of a container, or else `command` as `kubectl exec` would run it."""
        pod = self._objects["Deployment", deployment]["spec"]["template"]["spec"]
        container, security = pod["containers"][index], pod["securityContext"]
        volumes = {volume["name"]: self._volume(deployment, volume, security.get("fsGroup")) for volume in pod["volumes"]}
        return self._image.container(
            command or container.get("command", self._image.entrypoint) + container["args"],
            hostname=pod.get("hostname", f"{deployment}-abcde"),
            mounts=[(volumes[mount["name"]], mount["mountPath"], mount.get("readOnly", False)) for mount in container["volumeMounts"]],
            environment={variable["name"]: variable["value"] for variable in container.get("env", [])},
            user=f"{security['runAsUser']}:{security['runAsGroup']}", groups=security["supplementalGroups"])

    def start(self, deployment: str) -> None:
        """Returns once all its probes pass."""
        for index, container in enumerate(self._objects["Deployment", deployment]["spec"]["template"]["spec"]["containers"]):
            self._sandbox.start(container["name"], *self.command(deployment, index=index))
            ports = {port["name"]: port["containerPort"] for port in container.get("ports", [])}
            for probe in (value["httpGet"] for name, value in container.items() if name.endswith("Probe")):
                url = f"http://127.0.0.2:{ports[probe['port']]}{probe['path']}"
                wait_for(url, lambda: run("curl", "--fail", "--noproxy", "*", url, status=None).returncode == 0)
