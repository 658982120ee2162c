"""A Python index and an npm registry in one HTTP server on the loopback address, with faults on request."""

import hashlib
import io
import json
import sys
import tarfile
import threading
import zipfile
from base64 import b64encode
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

SITE = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
SIMPLE_JSON = "application/vnd.pypi.simple.v1+json"


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content.encode())
            archive.addfile(entry, io.BytesIO(content.encode()))
    return data.getvalue()


def distribution(name, version, files, requires=(), python=None):
    """Returns the files of a wheel, which are also those of an install."""
    headers = [f"Requires-Dist: {each}" for each in requires]
    if python:
        headers.append(f"Requires-Python: {python}")
    folder = f"{name}-{version}.dist-info"
    metadata = {
        f"{folder}/METADATA": "\n".join(
            ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *headers, ""]
        ),
        f"{folder}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "".join(f"{each},,\n" for each in (*files, *metadata, f"{folder}/RECORD"))
    return {**files, **metadata, f"{folder}/RECORD": record}


def install(project, name, version, files, site=SITE, **metadata):
    project.write(".venv/pyvenv.cfg", f"version = 3.{sys.version_info.minor}.0\n")
    for path, content in distribution(name, version, files, **metadata).items():
        project.write(f"{site}/{path}", content)


class Index(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.url, self.registry = f"{self.root}/simple", f"{self.root}/npm"
        self.projects, self.packuments, self.archives = {}, {}, {}
        # By path: a body and its content type, to send as they are.
        self.pages = {}
        # Each request's path and Authorization header.
        self.requests = []
        self.authorization = None
        self.speaks_json = True
        # What happens to archives: "cut", "stall", or another `Index` to redirect to.
        self.fault = None
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    @property
    def paths(self):
        return [path for path, _ in self.requests]

    def add(self, name, filename, data, **details):
        self.archives[filename] = data
        entry = {
            "filename": filename,
            "url": f"../../files/{filename}",
            "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
        }
        self.projects.setdefault(name, []).append(entry | details)

    def wheel(self, name, version, files, tag="py3-none-any", requires=(), python=None, **details):
        data = zipped(distribution(name, version, files, requires, python))
        self.add(name, f"{name}-{version}-{tag}.whl", data, **{"requires-python": python}, **details)

    def npm(self, name, version, files, is_latest=True, **manifest):
        files = {"package.json": json.dumps({"name": name, "version": version, **manifest}), **files}
        filename = f"{name.replace('/', '-')}-{version}.tgz"
        data = self.archives[filename] = tarred({f"package/{path}": content for path, content in files.items()})
        integrity = f"sha512-{b64encode(hashlib.sha512(data).digest()).decode()}"
        packument = self.packuments.setdefault(name, {"name": name, "dist-tags": {}, "versions": {}})
        dist = {"tarball": f"{self.registry}/-/{filename}", "integrity": integrity}
        packument["versions"][version] = {"name": name, "version": version, "dist": dist}
        if is_latest:
            packument["dist-tags"]["latest"] = version


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        index, path = self.server, unquote(self.path)
        index.requests.append((path, self.headers["Authorization"]))
        project, package = path.removeprefix("/simple/").removesuffix("/"), path.removeprefix("/npm/")
        if index.authorization and self.headers["Authorization"] != index.authorization:
            self._send(401)
        elif path in index.pages:
            self._send(200, *index.pages[path])
        elif archive := index.archives.get(path.rpartition("/")[2]):
            self._archive(archive)
        elif project in index.projects and index.speaks_json and SIMPLE_JSON in self.headers["Accept"]:
            page = {"meta": {"api-version": "1.0"}, "name": project, "files": index.projects[project]}
            self._send(200, json.dumps(page).encode(), SIMPLE_JSON)
        elif project in index.projects:
            self._send(200, "".join(map(_anchor, index.projects[project])).encode(), "text/html")
        elif package in index.packuments:
            self._send(200, json.dumps(index.packuments[package]).encode(), "application/json")
        else:
            self._send(404)

    def _archive(self, data):
        fault = self.server.fault
        if isinstance(fault, Index):
            self._send(302, Location=f"{fault.root}{self.path}")
        else:
            self._send(200, data, sent=len(data) // 2 if fault else None)
        if fault == "stall":
            self.server.stopped.wait()

    def _send(self, status, body=b"", content_type="application/octet-stream", sent=None, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *arguments):
        pass


def _anchor(file):
    python = f' data-requires-python="{escape(file["requires-python"])}"' if file.get("requires-python") else ""
    yanked = " data-yanked" if file.get("yanked") else ""
    return f'<a href="{file["url"]}#sha256={file["hashes"]["sha256"]}"{python}{yanked}>{file["filename"]}</a>\n'
