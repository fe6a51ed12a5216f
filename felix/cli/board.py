import json
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from felix.cli.output import json_option

if TYPE_CHECKING:
    from felix.ui.link import Links

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
url_option = click.option(
    "--url", help="Where a proxy serves it, such as https://felix.example.com. It is remembered."
)
port_option = click.option(
    "--port", type=click.IntRange(0, 65535), help="Default: 2727, or the next that is free."
)
headless_option = click.option("--headless", is_flag=True, help="Print the link, and open no browser.")
# For a Felix that another has started, and that must not outlive it.
until_input_ends_option = click.option("--until-input-ends", is_flag=True, hidden=True)


@click.command()
@host_option
@port_option
@url_option
@headless_option
@until_input_ends_option
@json_option
def board(
    host: str, port: int | None, url: str | None, headless: bool, until_input_ends: bool, as_json: bool
) -> None:
    """Open the board, and run its queue until Ctrl-C. With --host or --url, prints a QR code for a phone."""
    from felix.ui.serve import serve_board

    with suppress(KeyboardInterrupt):
        if until_input_ends:
            _end_when_input_ends()
        serve_board(host, port, url=url, headless=headless, on_serving=_link_printer(as_json))


@click.command()
@host_option
@port_option
@url_option
@json_option
def serve(host: str, port: int | None, url: str | None, as_json: bool) -> None:
    """Run the board on a server, for a team. It opens no browser, and prints no key."""
    from felix.ui.serve import DEFAULT_PORT, serve_board

    def announce(links: Links) -> None:
        origin = links.here.partition("/#")[0]
        hint = (
            f"Felix is serving at {origin}/\nGive people their links with: felix people add NAME --role ROLE"
        )
        click.echo(json.dumps({"url": origin}) if as_json else hint)

    with suppress(KeyboardInterrupt):
        # A proxy knows only one port, so no other is tried.
        serve_board(host, DEFAULT_PORT if port is None else port, url=url, headless=True, on_serving=announce)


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


def _link_printer(as_json: bool) -> Callable[[Links], None]:
    def print_links(links: Links) -> None:
        if as_json:
            click.echo(json.dumps({"url": links.here, "phone_url": links.phone}))
            return
        click.echo(f"Open the Felix board: {links.here}")
        if links.phone:
            import segno

            click.echo(f"On a phone, scan this, or open {links.phone}")
            segno.make(links.phone, error="l").terminal(compact=True, border=2)
            sys.stdout.flush()

    return print_links
