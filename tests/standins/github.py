"""A stateful GitHub on loopback: the REST calls that Felix makes, and real git over authenticated HTTP."""

import base64
import json
import os
import re
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tests.standins import openapi

TOKEN = "stand-in-token-that-can-push"


@dataclass
class Token:
    scopes: str | None = "repo"  # None: a fine-grained token.
    can_push: bool = True
    only_to: str = ""  # An owner, or any.

    def may_push(self, slug):
        return self.can_push and slug.startswith(self.only_to)


class GitHub:
    def __init__(self, root):
        self.root = root
        self.tokens = {TOKEN: Token()}
        self.private = set()
        self.forks = {}  # Each fork's parent.
        self.pulls = []
        self.failures = {}  # By "POST pulls", "fetch" or "push": the statuses to answer with first.
        self.before = {}  # The same names: called as such a request arrives.
        self.faults = []  # What broke the published description.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), lambda *arguments: Handler(self, *arguments))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def path(self, slug):
        return self.root / f"{slug}.git"

    def host(self, slug, checkout):
        """Publish a copy of a repository, and return its URL."""
        subprocess.run(["git", "clone", "-q", "--bare", checkout, self.path(slug)], check=True)
        return f"{self.url}/{slug}"

    def git(self, slug, *arguments):
        run = subprocess.run(
            ["git", "-C", self.path(slug), *arguments], capture_output=True, text=True, check=False
        )
        return run.stdout.strip()

    def get_user(self, token):
        return 200, {"login": "octo", "user_view_type": "private"}

    def get_repo(self, token, slug):
        permissions = {"admin": False, "pull": True, "push": token.may_push(slug)}
        shown = {"full_name": slug, "url": f"{self.url}/repos/{slug}", "permissions": permissions}
        parent = self.forks.get(slug)
        return 200, shown | ({"fork": True, "parent": {"full_name": parent}} if parent else {})

    def get_pulls(self, token, slug, query):
        def label(head):
            return head if ":" in head else f"{slug.partition('/')[0]}:{head}"

        return 200, [
            self._shown(pull)
            for pull in self.pulls
            if pull["slug"] == slug
            and query.get("state", ["open"])[0] in (pull["state"], "all")
            and label(pull["head"]) in query.get("head", [label(pull["head"])])
        ]

    def post_pulls(self, token, slug, body):
        if not token.can_push:
            return 403, {"message": "Resource not accessible by personal access token"}
        if error := self._why_invalid(slug, body):
            errors = [{"resource": "PullRequest", "code": "custom", **error}]
            return 422, {"message": "Validation Failed", "errors": errors}
        self.pulls.append(
            {"draft": False, **body, "slug": slug, "number": len(self.pulls) + 1, "state": "open"}
        )
        return 201, self._shown(self.pulls[-1])

    def patch_pull(self, token, slug, number, body):
        self.pulls[int(number) - 1].update(body)
        return 200, self._shown(self.pulls[int(number) - 1])

    def _why_invalid(self, slug, body):
        base, head = body["base"], body["head"]
        owner, _, branch = head.rpartition(":")
        source = f"{owner}/{slug.partition('/')[2]}" if owner else slug
        for field, where, name in (("base", slug, base), ("head", source, branch)):
            if not self.git(where, "rev-parse", "-q", "--verify", f"refs/heads/{name}"):
                return {"field": field, "code": "invalid"}
        if any((pull["slug"], pull["head"], pull["state"]) == (slug, head, "open") for pull in self.pulls):
            return {"message": f"A pull request already exists for {head}."}
        if not self.git(source, "rev-list", f"{base}..{branch}"):
            return {"message": f"No commits between {base} and {head}"}
        for field, limit in (("title", 256), ("body", 65_536)):
            if len(body[field]) > limit:
                return {"message": f"{field} is too long (maximum is {limit} characters)"}
        return None

    def _shown(self, pull):
        return {name: pull[name] for name in ("number", "state", "title", "body", "draft")} | {
            "url": f"{self.url}/repos/{pull['slug']}/pulls/{pull['number']}",
            "html_url": f"{self.url}/{pull['slug']}/pull/{pull['number']}",
            "head": {"ref": pull["head"]},
            "base": {"ref": pull["base"]},
        }


ROUTES = {
    "/user": "user",
    "/repos/{owner}/{repo}": "repo",
    "/repos/{owner}/{repo}/pulls": "pulls",
    "/repos/{owner}/{repo}/pulls/{pull_number}": "pull",
}


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def __init__(self, github, *arguments):
        self.github = github
        with suppress(ConnectionError):
            super().__init__(*arguments)

    def log_message(self, *_):
        pass

    def answer(self):
        address, body = urlsplit(self.path), self.body()
        try:
            if found := re.fullmatch(r"/([^/]+/[^/]+)\.git(/.*)", address.path):
                self.answer_git(found[1], found[2], address.query, body)
            else:
                self.answer_api(address, body)
        except ConnectionError:
            raise
        except Exception as fault:
            self.github.faults.append(fault)
            self.send(500, b"{}")

    do_GET = do_POST = do_PATCH = answer

    def answer_api(self, address, body):
        route, found = next(
            (route, found)
            for route in ROUTES
            if (found := re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", route), address.path))
        )
        method, token = (
            self.command.lower(),
            self.github.tokens.get(self.headers["Authorization"].split()[-1]),
        )
        if self.was_made_to_fail(f"{self.command} {ROUTES[route]}"):
            return None
        if token is None:
            return self.send(401, b'{"message": "Bad credentials"}')
        arguments = ["/".join(found.groups()[:2]), *found.groups()[2:]] if found.groups() else []
        if arguments and not self.github.path(arguments[0]).exists():
            return self.send(404, b'{"message": "Not Found"}')
        if body:
            arguments.append(json.loads(body))
            openapi.check_request(method, route, arguments[-1])
        elif ROUTES[route] == "pulls":
            arguments.append(parse_qs(address.query))
        status, value = getattr(self.github, f"{method}_{ROUTES[route]}")(token, *arguments)
        scopes = {} if token.scopes is None else {"X-OAuth-Scopes": token.scopes}
        return self.send(status, json.dumps(openapi.reply(method, route, status, value)).encode(), scopes)

    def answer_git(self, slug, path, query, body):
        is_push = "git-receive-pack" in path + query
        if self.was_made_to_fail("push" if is_push else "fetch"):
            return None
        basic = self.headers.get("Authorization", "Basic ").removeprefix("Basic ")
        token = self.github.tokens.get(base64.b64decode(basic).decode().partition(":")[2])
        exists = self.github.path(slug).exists()
        if token is None and (is_push or basic or slug in self.github.private or not exists):
            return self.send(401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if is_push and not token.may_push(slug):
            return self.send(
                403, f"Permission to {slug}.git denied to octo.".encode(), {"Content-Type": "text/plain"}
            )
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.github.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": f"/{slug}.git{path}",
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "REMOTE_USER": "octo",
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "HTTP_GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        backend = subprocess.run(
            ["git", "http-backend"], input=body, env=variables, capture_output=True, check=False
        )
        head, _, content = backend.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.send(int(headers.pop("Status", "200")[:3]), content, headers)

    def was_made_to_fail(self, name):
        self.github.before.get(name, lambda: None)()
        if statuses := self.github.failures.get(name):
            self.send(statuses.pop(0), b'{"message": "Made to fail"}')
            return True
        return False

    def body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def send(self, status, content, headers=None):
        self.send_response(status)
        for name, value in {
            "Content-Type": "application/json",
            **(headers or {}),
            "Content-Length": len(content),
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)
