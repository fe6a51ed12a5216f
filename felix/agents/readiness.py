"""Which runtimes could take a ticket now, for Settings and the doctor."""

from concurrent.futures import ThreadPoolExecutor

from felix.agents.runtimes import runtime_named
from felix.domain.errors import FelixError
from felix.domain.models import RUNTIMES, Choice, Offer, Readiness, RuntimeName
from felix.domain.projects import Project
from felix.domain.settings import Settings
from felix.home.keys import Keys
from felix.home.paths import Home


def chosen_models(settings: Settings, projects: list[Project]) -> list[str]:
    chosen = [settings.model or "claude", settings.stronger_model, *settings.stage_models.values()]
    for project in projects:
        chosen += [project.policy.model, *project.policy.stage_models.values()]
    return list(filter(None, chosen))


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
