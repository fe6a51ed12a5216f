"""What people and CI do on a pull request of the stand-in, and how GraphQL shows it."""

import itertools
from datetime import UTC, datetime, timedelta

from tests.standins.graphql_api import Refusal, connection

VIEWER = "octo"
HUNK = "@@ -1,2 +1,2 @@\n def add(a, b):\n-    return a - b\n+    return a + b"
_numbers = itertools.count(1000)


class Discussion:
    def __init__(self, github, pull):
        self.github, self.pull = github, pull
        self.threads, self.reviews, self.conversation = [], [], []
        self.checks = {}  # By commit.

    def inline(self, body, by="rita", path="calc.py", line=2, state="SUBMITTED", **fields):
        """Start a thread, in a review of its own."""
        self.review("", by, "PENDING" if state == "PENDING" else "COMMENTED")
        thread = {
            "__typename": "PullRequestReviewThread",
            "id": f"PRRT_{next(_numbers)}",
            "isResolved": False,
            "isOutdated": False,
            "diffSide": "RIGHT",
            "path": path,
            "line": None if fields.get("isOutdated") else line,
            "originalLine": line,
            "said": [self._said(body, by, state=state, diffHunk=HUNK)],
            **fields,
        }
        thread["comments"] = connection(thread["said"])
        thread["number"] = thread["said"][0]["fullDatabaseId"]
        self.threads.append(thread)
        return thread

    def reply(self, thread, body, by="rita"):
        thread["said"].append(self._said(body, by, state="SUBMITTED", diffHunk=HUNK))
        self.review("", by)
        return thread["said"][-1]

    def review(self, body, by="rita", state="COMMENTED"):
        can_push = self.github.permissions.get(by) in ("admin", "write")
        self.reviews.append(self._said(body, by, state=state, authorCanPushToRepository=can_push))
        return self.reviews[-1]

    def comment(self, body, by="rita"):
        self.conversation.append(self._said(body, by))
        return self.conversation[-1]

    def submit(self):
        for said in (*self.reviews, *(each for thread in self.threads for each in thread["said"])):
            if said["state"] == "PENDING":
                said["state"] = "SUBMITTED" if "diffHunk" in said else "COMMENTED"

    def finish_job(self, conclusion, log="", name="test (3.12)", step="Run the tests"):
        """A job of GitHub Actions ends, on the branch's tip."""
        self.checks.setdefault(self.head, []).append(finished_job(self.github, conclusion, log, name, step))

    def set_status(self, state, description=None):
        status = {
            "__typename": "StatusContext",
            "context": "ci/other",
            "state": state,
            "description": description,
        }
        self.checks.setdefault(self.head, []).append(status)

    @property
    def head(self):
        owner, _, branch = self.pull["head"].rpartition(":")
        slug = f"{owner}/{self.pull['slug'].partition('/')[2]}" if owner else self.pull["slug"]
        self.pull["tip"] = self.github.tip(slug, branch) or self.pull["tip"]
        return self.pull["tip"]

    @property
    def replies(self):
        said = (*(each for thread in self.threads for each in thread["said"]), *self.conversation)
        return [each["body"] for each in said if "<!-- felix:" in each["body"] and each["viewerDidAuthor"]]

    @property
    def has_pending_review(self):
        return any(each["state"] == "PENDING" for each in self.reviews)

    def rollup(self, commit):
        if self.github.hides_checks:
            raise Refusal("FORBIDDEN", "Resource not accessible by personal access token")
        checks = self.checks.get(commit, [])
        outcomes = {each.get("conclusion") or each.get("state") or "PENDING" for each in checks}
        state = (
            "FAILURE"
            if outcomes - {"SUCCESS", "PENDING"}
            else "PENDING"
            if "PENDING" in outcomes
            else "SUCCESS"
        )
        return {"state": state, "contexts": connection(checks)} if checks else None

    def node(self):
        pull, head, base = self.pull, self.head, self.github.tip(self.pull["slug"], self.pull["base"])
        opinions = {
            each["author"]["login"]: each
            for each in self.reviews
            if each["state"] in ("APPROVED", "CHANGES_REQUESTED") and each["authorCanPushToRepository"]
        }
        said = [*self.conversation, *(each for thread in self.threads for each in thread["said"])]
        return {
            "id": f"PR_{pull['number']}",
            "state": "MERGED" if pull.get("merged") else pull["state"].upper(),
            "isDraft": pull["draft"],
            "updatedAt": "2027-01-01T00:00:00Z",
            "totalCommentsCount": len(said),
            "headRefOid": head,
            "baseRefName": pull["base"],
            "baseRef": base and {"target": {"__typename": "Commit", "oid": base}},
            "commits": connection(
                [
                    {
                        "commit": {
                            "oid": pull.get("last_commit", head),
                            "statusCheckRollup": lambda _: self.rollup(head),
                        }
                    }
                ]
            ),
            "latestOpinionatedReviews": connection(list(opinions.values())),
            "comments": connection(self.conversation),
            "reviews": connection(self.reviews),
            "reviewThreads": connection(self.threads),
        }

    def _said(self, body, by, **fields):
        number = next(_numbers)
        moment = (datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=number)).isoformat()
        return {
            "fullDatabaseId": str(number),
            "body": body,
            "url": f"{self.github.url}/{self.pull['slug']}/pull/{self.pull['number']}#comment-{number}",
            "createdAt": moment,
            "updatedAt": moment,
            "isMinimized": False,
            "viewerDidAuthor": by == VIEWER,
            # Everyone shows as a contributor, as the private members of an organisation do.
            "authorAssociation": "CONTRIBUTOR",
            "author": by and {"__typename": "Bot" if by.endswith("[bot]") else "User", "login": by},
            **fields,
        }


def finished_job(github, conclusion, log="", name="test (3.12)", step="Run the tests", event="push"):
    job = next(_numbers)
    github.logs[job] = log
    steps = [{"name": "Set up job", "conclusion": "SUCCESS"}, {"name": step, "conclusion": conclusion}]
    return {
        "__typename": "CheckRun",
        "name": name,
        "conclusion": conclusion,
        "databaseId": job,
        "checkSuite": {"app": {"slug": "github-actions"}, "workflowRun": {"event": event}},
        "steps": connection(steps),
    }


def graph(github):
    """The root of every query."""

    def repository(_info, owner, name, **_defaults):
        slug = f"{owner}/{name}"
        if not github.path(slug).exists():
            raise Refusal("NOT_FOUND", f"Could not resolve to a Repository with the name '{slug}'.")
        own = {pull["number"]: pull["talk"] for pull in github.pulls if pull["slug"] == slug}

        def pull_request(_info, number):
            if number not in own:
                raise Refusal("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
            return own[number].node()

        def commit(_info, oid):
            on_branch = oid in github.checks and {"contexts": connection(github.checks[oid])}
            rollups = (on_branch, *(talk.rollup(oid) for talk in own.values()))
            return {"__typename": "Commit", "statusCheckRollup": next(filter(None, rollups), None)}

        def ref(_info, qualifiedName):
            tip = github.tip(slug, qualifiedName.removeprefix("refs/heads/"))
            return tip and {"target": {"__typename": "Commit", "oid": tip}}

        def issue(_info, number):
            if number not in github.issues:
                raise Refusal("NOT_FOUND", f"Could not resolve to an Issue with the number of {number}.")
            found, url = github.issues[number], f"{github.url}/{slug}/issues/{number}"
            labels = connection([{"name": name} for name in found.get("labels", ())])
            return {"number": number, "url": url, "state": "OPEN", **found, "labels": labels}

        def issues(info, labels, states, **page):
            wanted = (
                n
                for n, each in github.issues.items()
                if set(labels) & set(each["labels"]) and each["state"] in states
            )
            return connection([issue(info, number) for number in wanted])(info, **page)

        return {
            "issue": issue,
            "issues": issues,
            "viewerDefaultMergeMethod": "SQUASH",
            "pullRequest": pull_request,
            "object": commit,
            "ref": ref,
        }

    def node(_info, id):
        return next(each for pull in github.pulls for each in pull["talk"].threads if each["id"] == id)

    def mark_ready(_info, input):
        github.pulls[int(input["pullRequestId"].removeprefix("PR_")) - 1]["draft"] = False
        return {}

    return {"repository": repository, "node": node, "markPullRequestReadyForReview": mark_ready}
