"""Tiny images, made of this machine's own shell and a few of its programs. They hold no Python."""

import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import tarfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from tests.site import free_port

PROGRAMS = ("sh", "cat", "head", "mkdir", "dirname", "tr", "rm")
SHOUT = "#!/bin/sh\ntr a-z A-Z\n"
ARCHITECTURE = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]


def digest_of(content):
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def tar_of(files, links=None):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        for name, target in (links or {}).items():
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, str(target)
            tar.addfile(entry)
        for name, content in files.items():
            content = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(content), 0o700
            tar.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


@cache
def base_layer():
    programs = {f"bin/{name}": shutil.which(name) for name in PROGRAMS}
    listed = subprocess.run(["ldd", *programs.values()], capture_output=True, text=True, check=True).stdout
    libraries = {path[1:]: path for path in re.findall(r"(/\S+) \(0x", listed)}
    return tar_of({name: Path(path).read_bytes() for name, path in (programs | libraries).items()})


def build_image(path, *layers, environment=("PATH=/opt/shout/bin:/bin",), kind="docker", architecture=ARCHITECTURE):
    """Writes the archive, and returns the image's digest. By default the image has the program `shout`."""
    layers = [base_layer(), *(layers or [tar_of({"opt/shout/bin/shout": SHOUT})])]
    rootfs = {"type": "layers", "diff_ids": [digest_of(layer) for layer in layers]}
    settings = {"os": "linux", "architecture": architecture, "config": {"Env": list(environment)}, "rootfs": rootfs}
    configuration = json.dumps(settings).encode()
    path.write_bytes(tar_of({"docker": _docker_files, "oci": _oci_files}[kind](configuration, layers)))
    return digest_of(configuration)


def _docker_files(configuration, layers):
    named = {f"{number}/layer.tar": layer for number, layer in enumerate(layers)}
    manifest = [{"Config": "config.json", "RepoTags": ["shout:latest"], "Layers": list(named)}]
    return named | {"config.json": configuration, "manifest.json": json.dumps(manifest)}


def _oci_files(configuration, layers):
    files = {"oci-layout": '{"imageLayoutVersion": "1.0.0"}'}

    def blob(content, kind):
        files[f"blobs/{digest_of(content).replace(':', '/')}"] = content
        return {"mediaType": f"application/vnd.oci.image.{kind}", "digest": digest_of(content), "size": len(content)}

    parts = {"config": blob(configuration, "config.v1+json"), "layers": [blob(each, "layer.v1.tar") for each in layers]}
    manifest = blob(json.dumps({"schemaVersion": 2} | parts).encode(), "manifest.v1+json")
    return files | {"index.json": json.dumps({"schemaVersion": 2, "manifests": [manifest]})}


@contextmanager
def registry(folder):
    """Debian's docker-registry on loopback. Gives its address."""
    address = f"127.0.0.1:{free_port()}"
    settings = {"version": 0.1, "storage": {"filesystem": {"rootdirectory": str(folder)}}, "http": {"addr": address}}
    folder.mkdir()
    (folder / "config.yml").write_text(json.dumps(settings))
    command = ["docker-registry", "serve", folder / "config.yml"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert any("listening on" in line for line in server.stderr)
            yield address
        finally:
            server.kill()


def push(archive, reference):
    options = ["--insecure-policy", "--dest-tls-verify=false", "--quiet"]
    subprocess.run(["skopeo", "copy", *options, archive, f"docker://{reference}"], check=True)
