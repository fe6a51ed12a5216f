import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

import click

from felix.cli.output import json_option

port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 2727, or the next that is free."
)
headless_option = click.option("--headless", is_flag=True, help="Print the link, and open no browser.")
# For a Felix that another has started, and that must not outlive it.
until_input_ends_option = click.option("--until-input-ends", is_flag=True, hidden=True)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
@headless_option
@until_input_ends_option
@json_option
def board(host: str, port: int | None, headless: bool, until_input_ends: bool, as_json: bool) -> None:
    """Open the board, and run its queue until Ctrl-C."""
    from felix.ui.serve import serve_board

    with suppress(KeyboardInterrupt):
        if until_input_ends:
            _end_when_input_ends()
        serve_board(host, port, headless=headless, on_serving=_link_printer(as_json))


@click.command()
@port_option
@headless_option
@until_input_ends_option
@json_option
def demo(port: int | None, headless: bool, until_input_ends: bool, as_json: bool) -> None:
    """Try Felix on a throwaway board with a scripted model. Needs no key and no network."""
    from felix.client.shared import board_connection
    from felix.demo.stage import demo_home, start_tickets
    from felix.ui.serve import serve_board

    with suppress(KeyboardInterrupt), demo_home(), board_connection() as connection:
        if until_input_ends:
            _end_when_input_ends()
        start_tickets(connection)
        serve_board("127.0.0.1", port, headless=headless, on_serving=_link_printer(as_json))


def _end_when_input_ends() -> None:
    def wait() -> None:
        while os.read(sys.stdin.fileno(), 1024):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()


def _link_printer(as_json: bool) -> Callable[[str], None]:
    return lambda link: click.echo(json.dumps({"url": link}) if as_json else f"Open the Felix board: {link}")
