"""Just enough of the Hub's API, on loopback, to push a model and load it again."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlparse

from huggingface_hub import ModelCard

COMMIT = "c" * 40
DATASET_ID = re.compile(r"(?:[\w-]+/)?[\w.-]+", re.ASCII)


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), "X-Repo-Commit": COMMIT, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        parts = urlparse(self.path).path.split("/")
        if parts[-1] == "create":
            request = json.loads(body)
            repo_id = f"{request.get('organization') or 'me'}/{request['name']}"
            private = request.get("private") or request.get("visibility") == "private"
            self.server.repos.setdefault(repo_id, {"private": private, "files": {}})
            self.reply({"url": f"{self.server.url}/{repo_id}"})
        elif parts[-1] == "validate-yaml":
            results = ModelCard(json.loads(body)["content"]).data.eval_results or []
            errors = [
                {"message": "bad dataset id"} for result in results if not DATASET_ID.fullmatch(result.dataset_type)
            ]
            self.reply({"errors": errors}, 400 if errors else 200)
        elif self.server.drops_uploads:
            self.close_connection = True
        elif "preupload" in parts:
            files = json.loads(body)["files"]
            self.reply({"files": [{"path": f["path"], "uploadMode": "regular", "shouldIgnore": False} for f in files]})
        elif "commit" in parts:
            repo_id = "/".join(parts[3:5])
            for line in map(json.loads, body.splitlines()):
                if line["key"] == "file":
                    self.server.repos[repo_id]["files"][line["value"]["path"]] = base64.b64decode(
                        line["value"]["content"]
                    )
            self.reply({"commitUrl": f"{self.server.url}/{repo_id}/commit/{COMMIT}", "commitOid": COMMIT})
        else:
            self.reply({})

    def do_GET(self):
        parts = urlparse(self.path).path.split("/")
        repo_id = "/".join(parts[3:5] if parts[1] == "api" else parts[1:3])
        files = self.server.repos.get(repo_id, {}).get("files", {})
        if "auth-check" in parts:
            self.reply({}, 403 if "read-only" in self.headers["Authorization"] else 200)
        elif parts[1] == "api" and "tree" in parts:
            listing = [{"type": "file", "path": name, "size": len(data), "oid": COMMIT} for name, data in files.items()]
            self.reply(listing if len(parts) == 7 else [])
        elif parts[1] == "api":
            private = self.server.repos.get(repo_id, {}).get("private")
            self.reply(
                {"id": repo_id, "sha": COMMIT, "private": private, "siblings": [{"rfilename": name} for name in files]}
            )
        elif (name := "/".join(parts[5:])) in files:
            self.reply(files[name], ETag=f'"{hashlib.sha1(files[name]).hexdigest()}"')
        else:
            self.reply({}, 404, X_Error_Code="EntryNotFound")

    do_HEAD = do_GET


@contextmanager
def running_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repos, server.url = {}, f"http://127.0.0.1:{server.server_port}"
        server.drops_uploads = False
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
