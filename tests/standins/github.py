"""A stateful GitHub on loopback: the calls that Felix makes, and real git over authenticated HTTP."""

import subprocess
import threading
from dataclasses import dataclass
from http.server import ThreadingHTTPServer

from tests.standins.github_http import Handler
from tests.standins.reviews import VIEWER, Discussion

TOKEN = "stand-in-token-that-can-push"


@dataclass
class Token:
    scopes: str | None = "repo"  # None: a fine-grained token.
    can_push: bool = True
    is_app: bool = False  # As a job's own is: it has no account, and is told of no permissions.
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
        self.failures_after = {}  # The same, but the request has had its effect.
        self.permissions = {VIEWER: "admin", "rita": "write", "reader": "read"}
        self.issues = {}  # By number: title, body, labels and state.
        self.logs = {}  # By job.
        self.checks = {}  # By commit, for those that are on no pull request.
        self.hides_checks = False
        self.requests = []  # Their names.
        self.points = 0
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

    def tip(self, slug, branch):
        return self.git(slug, "rev-parse", "-q", "--verify", f"refs/heads/{branch}") or None

    def talk(self, number=1):
        return self.pulls[number - 1]["talk"]

    def merge(self, number=1, method="squash"):
        pull = self.pulls[number - 1]
        slug, head, base = pull["slug"], pull["talk"].head, pull["base"]
        tree, *conflicts = self.git(slug, "merge-tree", "--write-tree", base, head).splitlines()
        if conflicts or pull["draft"] or pull["state"] != "open":
            return False
        parents = ["-p", base, *(["-p", head] if method == "merge" else [])]
        identity = ["-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"]
        commit = self.git(slug, *identity, "commit-tree", *parents, "-m", pull["title"], tree)
        self.git(slug, "update-ref", f"refs/heads/{base}", commit)
        pull.update(state="closed", merged=method, last_commit=head)
        return True

    def get_user(self, token):
        if token.is_app:
            return 403, {"message": "Resource not accessible by integration"}
        return 200, {"login": "octo", "user_view_type": "private"}

    def get_repo(self, token, slug):
        permissions = {"admin": False, "pull": True, "push": token.may_push(slug) and not token.is_app}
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
        self.pulls[-1]["talk"] = Discussion(self, self.pulls[-1])
        assert self.pulls[-1]["talk"].head
        return 201, self._shown(self.pulls[-1])

    def put_merge(self, token, slug, number, body):
        if body["sha"] != self.talk(int(number)).head:
            return 409, {"message": "Head branch was modified. Review and try the merge again."}
        if not self.merge(int(number), body["merge_method"]):
            return 405, {"message": "Pull Request is not mergeable"}
        return 200, {"merged": True, "message": "Pull Request successfully merged"}

    def post_reply(self, token, slug, number, comment, body):
        talk = self.talk(int(number))
        if talk.has_pending_review:
            error = {"code": "custom", "message": "user_id can only have one pending review per pull request"}
            return 422, {"message": "Validation Failed", "errors": [error]}
        [thread] = [each for each in talk.threads if each["said"][0]["fullDatabaseId"] == comment]
        return 201, {"id": int(talk.reply(thread, body["body"], VIEWER)["fullDatabaseId"])}

    def post_comment(self, token, slug, number, body):
        if int(number) > len(self.pulls):
            self.issues[int(number)]["answer"] = body["body"]
            return 201, {"id": 1}
        return 201, {"id": int(self.talk(int(number)).comment(body["body"], VIEWER)["fullDatabaseId"])}

    def get_permission(self, token, slug, login):
        if not token.may_push(slug):
            return 403, {"message": "Must have push access to view collaborator permission."}
        return 200, {"permission": self.permissions.get(login, "none")}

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
