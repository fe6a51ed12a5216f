"""Which runtimes could take a ticket now, for Settings and the doctor."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from felix.agents.runtime import Offer
from felix.agents.runtimes import runtime_named
from felix.domain.errors import FelixError
from felix.domain.models import RUNTIMES, Choice, RuntimeName
from felix.domain.settings import Settings
from felix.home.keys import Keys
from felix.home.paths import Home


@dataclass(frozen=True)
class Readiness:
    name: RuntimeName
    is_chosen: bool  # By the board or a project.
    problem: str | None
    models: list[Offer]


def survey(home: Home, keys: Keys, settings: Settings, chosen: list[str]) -> list[Readiness]:
    def examine(name: RuntimeName) -> Readiness:
        wanted = [each.model for each in map(Choice.of, dict.fromkeys(chosen)) if each.runtime == name]
        offers: list[Offer] = []
        try:
            runtime = runtime_named(name, home, keys, settings)
            offers = runtime.offers()
            for model in wanted:
                runtime.check(model)
        except FelixError as error:
            return Readiness(name, bool(wanted), str(error), offers)
        return Readiness(name, bool(wanted), None, offers)

    with ThreadPoolExecutor(len(RUNTIMES)) as pool:
        return list(pool.map(examine, RUNTIMES))
