import click

from felix.cli.output import Json, call, json_option, plain, show


@click.command()
@json_option
def models(as_json: bool) -> None:
    """List the models that you can choose, of every runtime that is ready."""
    show(call("list_models"), as_json, lambda names: plain("\n".join(names)))


@click.command()
@json_option
def runtimes(as_json: bool) -> None:
    """Show which runtimes are ready, with their models, and what the others lack."""
    show(call("list_runtimes"), as_json, lambda found: plain("\n".join(map(_describe, found))))


def _describe(runtime: Json) -> str:
    def line(offer: Json) -> str:
        context = f", up to {offer['context_tokens']:,} tokens" if offer["context_tokens"] else ""
        return f"  {offer['model']}{context}" + (f": {offer['problem']}" if offer["problem"] else "")

    state = f"not ready. {runtime['problem']}" if runtime["problem"] else "ready"
    return "\n".join([f"{runtime['name']}: {state}", *map(line, runtime["models"])])


COMMANDS = (models, runtimes)
