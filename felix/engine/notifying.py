"""Tell people who are not looking that a ticket needs them."""

import logging
import queue
import re
import threading
from typing import TYPE_CHECKING

from felix.domain.errors import FelixError
from felix.domain.tickets import Need, Ticket

if TYPE_CHECKING:
    from felix.engine.engine import Engine

CLOSING_SECONDS = 3
LONGEST_REASON = 300
HEADLINES = {
    Need.APPROVAL: "needs approval",
    Need.QUESTION: "has a question",
    Need.BLOCK: "is blocked",
    Need.REVIEW: "is ready for review",
}

logger = logging.getLogger(__name__)


class Notifier:
    """On a thread of its own, so that a slow service holds up no run."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._waiting: queue.SimpleQueue[tuple[str, str] | None] = queue.SimpleQueue()
        self._sender = threading.Thread(target=self._send_all, name="felix-notifier", daemon=True)
        self.problem: str | None = None

    def tell_of(self, ticket: Ticket) -> None:
        """Called under the board's lock."""
        assert ticket.needs is not None
        url = self._engine.store.settings().url
        reason = (ticket.blocked_reason or "").partition("\n\n")[0][:LONGEST_REASON]
        lines = (ticket.title, reason or ticket.pr_url, url and f"{url}/#open={ticket.id}")
        is_pick = (ticket.needs, ticket.stage) == (Need.APPROVAL, "race")
        headline = "needs a winner picked" if is_pick else HEADLINES[ticket.needs]
        self._waiting.put((f"Felix: #{ticket.id} {headline}", "\n".join(filter(None, lines))))
        if self._sender.ident is None:
            self._sender.start()

    def close(self) -> None:
        if self._sender.ident is not None:
            self._waiting.put(None)
            self._sender.join(CLOSING_SECONDS)

    def _send_all(self) -> None:
        from felix.engine.commands.settings import publish_status

        while message := self._waiting.get():
            problem = None
            try:
                if addresses := self._engine.keys.get("notify"):
                    send(addresses, *map(self._engine.redact, message))
            except FelixError as error:
                logger.warning("%s", problem := f"“{message[0]}” was not sent. {error}")
            if self.problem != problem and not self._engine.closing.is_set():
                self.problem = problem
                publish_status(self._engine)


def send(addresses: str, title: str, body: str) -> None:
    """`addresses` are Apprise's URLs, joined by commas. Any other web address is posted JSON."""
    import apprise

    # Its log would hold the addresses, which are secrets.
    logging.getLogger("apprise").disabled = True
    services = apprise.Apprise(
        asset=apprise.AppriseAsset(app_id="Felix", image_url_mask="", image_url_logo="")
    )
    for address in re.split(r",(?=\w+://)", addresses):
        if not (services.add(address) or services.add(re.sub(r"^http", "json", address))):
            raise FelixError(
                "That is no address of Slack, ntfy, a webhook or another service that Apprise knows."
            )
    if not services.notify(body, title, body_format=apprise.NotifyFormat.TEXT):
        raise FelixError("The notification service could not be reached, or refused the message.")
