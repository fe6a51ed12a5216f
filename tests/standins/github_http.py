"""The stand-in's wire: REST checked against GitHub's description, GraphQL, job logs, and git."""

import base64
import json
import os
import re
import subprocess
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qs, urlsplit

from tests.standins import graphql_api, openapi
from tests.standins.reviews import graph

ROUTES = {
    "/user": "user",
    "/repos/{owner}/{repo}": "repo",
    "/repos/{owner}/{repo}/pulls": "pulls",
    "/repos/{owner}/{repo}/pulls/{pull_number}": "pull",
    "/repos/{owner}/{repo}/pulls/{pull_number}/merge": "merge",
    "/repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies": "reply",
    "/repos/{owner}/{repo}/issues/{issue_number}/comments": "comment",
    "/repos/{owner}/{repo}/collaborators/{username}/permission": "permission",
    "/repos/{owner}/{repo}/actions/jobs/{job_id}/logs": "logs",
    "/graphql": "graphql",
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
            elif address.path.startswith("/signed/"):
                assert "Authorization" not in self.headers, "The token must not follow a log's link."
                self.send(200, self.github.logs[int(address.path.removeprefix("/signed/"))].encode())
            else:
                self.answer_api(address, body)
        except ConnectionError:
            raise
        except Exception as fault:
            self.github.faults.append(fault)
            self.send(500, b"{}")

    do_GET = do_POST = do_PATCH = do_PUT = answer

    def answer_api(self, address, body):
        route, found = next(
            (route, found)
            for route in ROUTES
            if (found := re.fullmatch(re.sub(r"\{\w+\}", "([^/]+)", route), address.path))
        )
        method = self.command.lower()
        token = self.github.tokens.get(self.headers["Authorization"].split()[-1])
        if self.was_made_to_fail(f"{self.command} {ROUTES[route]}"):
            return None
        if token is None:
            return self.send(401, b'{"message": "Bad credentials"}')
        if route == "/graphql":
            reply, points = graphql_api.answer(graph(self.github), json.loads(body))
            self.github.points += points
            return self.send(200, json.dumps(reply).encode())
        if ROUTES[route] == "logs":
            return self.send(302, b"", {"Location": f"{self.github.url}/signed/{found[3]}"})
        arguments = ["/".join(found.groups()[:2]), *found.groups()[2:]] if found.groups() else []
        if arguments and not self.github.path(arguments[0]).exists():
            return self.send(404, b'{"message": "Not Found"}')
        if body:
            arguments.append(json.loads(body))
            openapi.check_request(method, route, arguments[-1])
        elif ROUTES[route] == "pulls":
            arguments.append(parse_qs(address.query))
        status, value = getattr(self.github, f"{method}_{ROUTES[route]}")(token, *arguments)
        if statuses := self.github.failures_after.get(f"{self.command} {ROUTES[route]}"):
            return self.send(statuses.pop(0), b'{"message": "Made to fail"}')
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
        self.github.requests.append(name)
        self.github.before.get(name, lambda: None)()
        if statuses := self.github.failures.get(name):
            status, headers = failure if isinstance(failure := statuses.pop(0), tuple) else (failure, {})
            self.send(status, b'{"message": "Made to fail"}', headers)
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
