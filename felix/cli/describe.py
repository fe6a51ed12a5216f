"""Tickets, as text for a terminal."""

from felix.cli.output import Json, clock, fields, plain, table
from felix.domain.columns import Column
from felix.domain.text import count, spent

PROOFS = {
    "partly": "partly proven",
    "unproven": "not proven",
    "by_status": "proven by exit status",
    "stale": "edited since its run",
}
PULL_STATES = {"ready": "waits for `felix ticket pr`", "closed": "closed", "merged": "merged"}
RACE_STATES = {"waiting": "racing", "approval": "waits for your pick"}


def state(ticket: Json) -> str:
    if ticket["cancelled"]:
        return "cancelled"
    if ticket["taken_by"]:
        return f"with {ticket['taken_by']}"
    if ticket["activity"] == "paused":
        return f"paused until {clock(ticket['paused_until'])}" if ticket["paused_until"] else "paused"
    if ticket["stage"] == "race" and ticket["activity"] in RACE_STATES:
        return RACE_STATES[ticket["activity"]]
    if ticket["activity"] == "approval":
        return f"{ticket['stage']} needs approval"
    if ticket["activity"] == "waiting":
        return f"waits for {_numbers(ticket['waits_for']) or 'a merge'}"
    if ticket["activity"] == "queued":
        return "queued"
    if ticket["stage"]:
        return (
            f"{ticket['stage']} {ticket['cycle']}" if ticket["stage"] == "implement" else str(ticket["stage"])
        )
    return ", ".join(filter(None, [PROOFS.get(ticket["proof"], ticket["proof"]), *_review(ticket["review"])]))


def _review(review: Json | None) -> list[str | None]:
    if review is None:
        return []
    return [
        PULL_STATES.get(review["state"]),
        review["draft"] and "draft",
        review["approval"] and review["approval"].replace("_", " "),
        review["ci"] and f"CI {review['ci']}",
        review["waiting"] and count(review["waiting"], "comment"),
        review["from_strangers"] and f"{review['from_strangers']} from outside",
        review["unsubmitted"] and "your review is not submitted",
        review["conflicts"] and f"conflicts with {review['base']}",
        *(f"conflicts with #{other}" for other in review["collides_with"]),
        review["head"] != review["proven"] and review["state"] != "merged" and "has unproven commits",
        review["problem"] and "may be out of date",
    ]


def ticket_table(tickets: list[Json]) -> str:
    rows = [
        (each["id"], each["column"], state(each), _brief_cost(each), each["project"], each["title"])
        for each in tickets
    ]
    return (
        table(("ID", "COLUMN", "STATE", "COST", "PROJECT", "TITLE"), rows)
        if rows
        else "There are no tickets."
    )


def _brief_cost(ticket: Json) -> str:
    known = f"${ticket['cost_usd']:.2f}"
    return (f"over {known}" if ticket["cost_usd"] else "unknown") if ticket["unpriced_tokens"] else known


def ticket_line(ticket: Json) -> str:
    where = (
        "cancelled" if ticket["cancelled"] else ticket["activity"] or f"in {Column(ticket['column']).label}"
    )
    where = "merged" if (ticket["review"] or {}).get("state") == "merged" else where
    if ticket["taken_by"]:
        where = f"with {ticket['taken_by']} (felix ticket hand-back {ticket['id']})"
    elif (ticket["activity"], ticket["stage"]) == ("approval", "race"):
        where = f"waiting for your pick (felix ticket race {ticket['id']})"
    elif ticket["activity"] == "approval":
        where = f"waiting for approval (felix ticket show {ticket['id']})"
    detail = (
        ticket["blocked_reason"]
        or ticket["pause_reason"]
        or ticket["notice"]
        or ticket["pr_url"]
        or (ticket["column"] == "dev_complete" and ticket["branch"])
    )
    return plain(f"Ticket {ticket['id']} is {where}: {ticket['title']}" + (f"\n{detail}" if detail else ""))


def ticket_details(ticket: Json) -> str:
    evidence = ticket["evidence"] or {}
    rows = [
        f"{row['number']}. {row['test']}: {row['before']} → {row['after']}"
        if row["test"]
        else f"{row['number']}. no test"
        for row in evidence.get("rows", [])
    ]
    checks = [
        f"{check['label']}: {check['before']} → {check['after']}" for check in evidence.get("checks", [])
    ]
    last_resort = "drop-revision" if ticket["revising"] else "draft"
    return fields(
        ticket=f"{ticket['id']}: {ticket['title']}",
        project=ticket["project"],
        kind=ticket["kind"],
        priority=ticket["priority"] != "normal" and ticket["priority"],
        labels=", ".join(ticket["labels"]),
        revision=ticket["revision"] > 1 and ticket["revision"],
        off_the_board=ticket["shelf"],
        column=", ".join(filter(None, [Column(ticket["column"]).label, state(ticket)])),
        description=ticket["description"].strip(),
        criteria="\n".join(f"{number}. {text}" for number, text in enumerate(ticket["criteria"], start=1)),
        attachments=", ".join(ticket["attachments"]),
        after=_numbers(ticket["after"]),
        chain=ticket["chain"]
        and ticket["chain"] + (f", after #{ticket['follows']}" if ticket["follows"] else ""),
        asks_for=", ".join(name for name in ("spec", "plan", "autopilot") if ticket[name]),
        models=models_of(ticket),
        race=", ".join(ticket["race"]) + f" (felix ticket race {ticket['id']})" * ticket["has_race"],
        to_approve=ticket["gate"] and _gate(ticket),
        **{"waiting" if ticket["activity"] == "waiting" else "paused": ticket["pause_reason"]},
        notice=ticket["notice"] or (ticket["review"] or {}).get("problem"),
        blocked=ticket["blocked_reason"],
        way_on=ticket["way_on"] and f"{ticket['way_on']}\nSee: felix ticket resume, restart, {last_resort}",
        evidence=evidence and "\n".join([evidence["headline"], *rows, *checks]),
        revisions="\n".join(
            f"{each['number']}. {each['commit'][:7]}, {each['cause'].replace('_', ' ')}"
            for each in ticket["published"][1:]
        ),
        lessons_given="\n".join(each["text"] for each in ticket["lessons"]),
        branch=ticket["branch"],
        worktree=ticket["worktree"],
        dev_server=ticket["dev_url"],
        pull_request=ticket["pr_url"],
        cost=(ticket["cost_usd"] or ticket["unpriced_tokens"])
        and spent(ticket["cost_usd"], ticket["unpriced_tokens"]),
    )


def models_of(chosen: Json) -> str:
    return ", ".join(filter(None, [chosen["model"], *map("=".join, chosen["stage_models"].items())]))


def _numbers(ticket_ids: list[int]) -> str:
    return ", ".join(f"#{each}" for each in ticket_ids)


def _gate(ticket: Json) -> str:
    latest = ticket["gate"][-1]
    changes = f"\n\nChanges from the version before:\n{latest['changes']}" if latest["changes"] else ""
    ways = f"felix ticket approve {ticket['id']}, or: felix ticket resume {ticket['id']} FEEDBACK"
    return f"{latest['document']}{changes}\n\n{ways}"
