import click

from felix.cli.describe import ticket_line
from felix.cli.options import id_argument
from felix.cli.output import Json, call, json_option, plain, show, table
from felix.domain.text import count, spent


@click.command()
@id_argument
@click.option("--diff", "with_diffs", is_flag=True, help="Also print each entrant's diff.")
@json_option
def race(ticket_id: int, with_diffs: bool, as_json: bool) -> None:
    """Show the models in a ticket's race side by side."""
    show(call("show_race", id=ticket_id), as_json, lambda shown: _describe(shown, with_diffs=with_diffs))


@click.command()
@id_argument
@click.argument("entrant")
@json_option
def pick(ticket_id: int, entrant: str, as_json: bool) -> None:
    """Queue a ticket to go on with one ENTRANT's work, named by its id or its model."""
    show(call("pick_winner", id=ticket_id, entrant=entrant), as_json, ticket_line)


def _describe(shown: Json, *, with_diffs: bool) -> str:
    entrants = shown["entrants"]
    rows = [
        (
            *(each["id"], each["model"], each["standing"] + ", won" * (each["id"] == shown["winner"])),
            *(each["cycle"], _size(each["changes"]), f"{each['seconds']:.0f} s"),
            spent(each["cost_usd"], each["unpriced_tokens"]),
        )
        for each in entrants
    ]
    details = ("\n".join(filter(None, _details(each, with_diffs=with_diffs))) for each in entrants)
    ending = shown["outcome"] or f"To go on with one: felix ticket pick {shown['id']} ENTRANT"
    heads = ("ENTRANT", "MODEL", "RESULT", "CYCLES", "CHANGE", "TIME", "COST")
    return "\n\n".join([table(heads, rows), *map(plain, details), plain(ending)])


def _details(entrant: Json, *, with_diffs: bool) -> list[str | None]:
    return [
        f"#{entrant['id']} {entrant['model']}",
        entrant["evidence"] and f"  {entrant['evidence']['headline']}",
        entrant["reason"] and f"  {entrant['reason']}",
        *(f"  {each['severity']}: {each['text']}" for each in entrant["findings"]),
        entrant["diff"] + "\n… cut short" * entrant["is_diff_cut"] if with_diffs else None,
    ]


def _size(changes: list[Json]) -> str:
    added, removed = (sum(each[name] for each in changes) for name in ("added", "removed"))
    return f"{count(len(changes), 'file')} +{added} -{removed}"


COMMANDS = (race, pick)
