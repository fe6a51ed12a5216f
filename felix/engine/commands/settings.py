from typing import Annotated, Any

from pydantic import AfterValidator

from felix.domain.errors import FelixError
from felix.domain.models import Readiness
from felix.domain.people import Role
from felix.domain.settings import Settings
from felix.engine.acting import caller
from felix.engine.commands.moves import end_pause
from felix.engine.engine import Engine
from felix.engine.notifying import send
from felix.home.keys import VARIABLES, Service


def _key(text: str) -> str:
    key = text.strip()
    if not key or not key.isascii() or not key.isprintable() or " " in key or len(key) > 1000:
        raise ValueError("That cannot be a key: paste it whole, with no spaces or quotes.")
    return key


def status(engine: Engine) -> dict[str, Any]:
    """The settings, and which keys are in use. Only an admin is told how a key ends."""
    shared = shared_status(engine)
    is_admin = caller().is_at_least(Role.ADMIN)
    return (
        shared | {"keys": {service: engine.keys.status(service) for service in VARIABLES}}
        if is_admin
        else shared
    )


def shared_status(engine: Engine) -> dict[str, Any]:
    return {
        "keys": {service: engine.keys.status(service) | {"ends_with": ""} for service in VARIABLES},
        "settings": engine.store.settings().model_dump(),
        "sandbox_problem": engine.sandbox_problem(),
        "notify_problem": engine.notifier.problem,
        "queue_paused_until": engine.scheduler.held_until or None,
        "data": str(engine.home.data),
    }


def set_key(engine: Engine, service: Service, key: Annotated[str, AfterValidator(_key)]) -> dict[str, Any]:
    """Saved only once its service has accepted it."""
    if service == "anthropic":
        from felix.agents.anthropic_key import check_key

        check_key(key)
    elif service == "openai":
        from felix.agents.providers import openai_models

        openai_models(key)
    elif service == "notify":
        send(key, "Felix", "Felix will write here when a ticket needs you.")
        engine.notifier.problem = None
    else:
        from felix.github.access import check_token

        check_token(key)
    engine.redact.learn(key)
    engine.keys.save(service, key)
    return publish_status(engine)


def forget_key(engine: Engine, service: Service) -> dict[str, Any]:
    engine.keys.save(service, None)
    return publish_status(engine)


def list_runtimes(engine: Engine) -> list[Readiness]:
    """Whether each runtime is ready, and its models. Those that are chosen anywhere are tried as well."""
    from felix.agents.readiness import chosen_models, survey

    settings = engine.store.settings()
    return survey(engine.home, engine.keys, settings, chosen_models(settings, engine.store.projects.all()))


def list_models(engine: Engine) -> list[str]:
    """Of every runtime that is ready. A runtime's name alone stands for its default model."""
    from felix.agents.readiness import survey

    found = survey(engine.home, engine.keys, engine.store.settings(), chosen=[])
    ready = [each for each in found if not each.problem]
    names = [offer.model for each in ready for offer in each.models if not offer.problem]
    if not (names := names + [each.name for each in ready if each.name in ("codex", "aider")]):
        raise FelixError(found[0].problem or "The account has no models.")
    return names


def edit_settings(engine: Engine, changes: Settings) -> dict[str, Any]:
    if changes.use_cli_login:
        from felix.agents.claude.account import require_sign_in

        require_sign_in(engine.home)
    with engine.board.lock:
        before = engine.store.settings()
        engine.store.save_settings(changes)
        after = engine.store.settings()
        is_raised = after.day_cap_usd > before.day_cap_usd or after.day_cap_tokens > before.day_cap_tokens
        for ticket in engine.store.tickets.active() if is_raised else ():
            if ticket.paused_until:
                end_pause(engine, ticket.id)
    engine.watcher.wake()
    return publish_status(engine)


def publish_status(engine: Engine) -> dict[str, Any]:
    engine.feed.publish("status", status=shared_status(engine))
    return status(engine)
