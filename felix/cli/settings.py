import sys
from typing import Any

import click

from felix.cli.model_options import prices_option, stage_models_option
from felix.cli.output import call, fields, json_option, show

above_zero = click.FloatRange(0, min_open=True)
service_argument = click.argument(
    "service", type=click.Choice(["anthropic", "openai", "github", "notify"], case_sensitive=False)
)


@click.group()
def keys() -> None:
    """The Anthropic and OpenAI keys, the GitHub token, and the address for notifications."""


@keys.command("set")
@service_argument
@json_option
def set_key(service: str, as_json: bool) -> None:
    """Check a key with its service and save it. It is asked for, or read from standard input."""
    key = click.prompt("Key", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.read()
    show(call("set_key", service=service, key=key)["keys"], as_json, _describe_keys)


@keys.command()
@service_argument
@json_option
def forget(service: str, as_json: bool) -> None:
    """Delete a saved key. One in the environment then applies."""
    show(call("forget_key", service=service)["keys"], as_json, _describe_keys)


@keys.command("list")
@json_option
def list_keys(as_json: bool) -> None:
    """Show which keys are in use, and where they come from."""
    show(call("status")["keys"], as_json, _describe_keys)


@click.command()
@click.option("--model", help="MODEL or RUNTIME:MODEL. '' for the Claude CLI's default.")
@stage_models_option
@click.option("--stronger-model", help="The model for the cycles after one that failed. '' for none.")
@click.option(
    "--use-cli-login/--use-key",
    default=None,
    help="Run on your own sign-in to the Claude CLI, or on the API key.",
)
@click.option(
    "--ticket-cap",
    "ticket_cap_usd",
    type=above_zero,
    metavar="USD",
    help="A ticket blocks when it has spent this.",
)
@click.option(
    "--token-cap",
    "ticket_cap_tokens",
    type=click.IntRange(1),
    metavar="N",
    help="A ticket blocks when it has used this many tokens at an unknown price.",
)
@prices_option
@click.option(
    "--least-context",
    "least_context_tokens",
    type=click.IntRange(1),
    metavar="N",
    help="The tokens of context that a local model must have.",
)
@click.option(
    "--day-cap",
    "day_cap_usd",
    type=above_zero,
    metavar="USD",
    help="The queue pauses when a day has cost this.",
)
@click.option(
    "--day-token-cap",
    "day_cap_tokens",
    type=click.IntRange(1),
    metavar="N",
    help="The queue pauses when a day has used this many tokens at an unknown price.",
)
@click.option(
    "--command-seconds",
    type=above_zero,
    metavar="N",
    help="The time limit of the agent's commands.",
)
@click.option(
    "--silence-seconds",
    type=above_zero,
    metavar="N",
    help="How long the agent may say nothing.",
)
@click.option(
    "--watch-seconds",
    type=above_zero,
    metavar="N",
    help="The time between looks at open pull requests.",
)
@click.option("--url", help="Where people reach the board, for links. '' for nowhere.")
@click.option(
    "--allow-unsandboxed/--require-sandbox",
    default=None,
    help="Whether commands may run unconfined where no sandbox works.",
)
@json_option
def settings(as_json: bool, **options: Any) -> None:
    """Show or change the settings."""
    changes = {name: None if value == "" else value for name, value in options.items() if value is not None}
    status = call("edit_settings", changes=changes) if changes else call("status")
    problem, chosen = status["sandbox_problem"], status["settings"]
    without = "OFF: commands run unconfined" if chosen["allow_unsandboxed"] else "missing, so tickets block"
    text = fields(
        model=chosen["model"] or "the Claude CLI's default",
        stage_models=", ".join(map("=".join, chosen["stage_models"].items())),
        stronger_model=chosen["stronger_model"],
        billed_to="the Claude CLI's sign-in" if chosen["use_cli_login"] else "the API key",
        caps=f"${chosen['ticket_cap_usd']:.2f} a ticket, ${chosen['day_cap_usd']:.2f} a day",
        token_caps=(
            f"{chosen['ticket_cap_tokens']:,} a ticket, {chosen['day_cap_tokens']:,} a day, if unpriced"
        ),
        prices="\n".join(f"{model}: {_describe_price(price)}" for model, price in chosen["prices"].items()),
        least_context=f"{chosen['least_context_tokens']:,} tokens, for a local model",
        time_limits=f"{chosen['command_seconds']:g} s a command, {chosen['silence_seconds']:g} s of silence",
        watching=f"every {chosen['watch_seconds']:g} s",
        sandbox=f"{without}. {problem}" if problem else "on",
        address=chosen["url"],
        notifications=status["notify_problem"],
        data=status["data"],
    )
    show(chosen, as_json, lambda _: text)


def _describe_price(price: dict[str, float | None]) -> str:
    parts = (f"${dollars:g} {name}" for name, dollars in price.items() if dollars is not None)
    return f"{', '.join(parts)}, a million tokens"


def _describe_keys(statuses: dict[str, Any]) -> str:
    def describe(key: dict[str, Any]) -> str:
        if not key["source"]:
            return "none"
        source = "saved" if key["source"] == "settings" else "from the environment"
        source += ", in place of the environment's" if key["overrides_environment"] else ""
        return f"…{key['ends_with']}, {source}"

    return "\n".join(f"{service + ':':11}{describe(key)}" for service, key in statuses.items())
