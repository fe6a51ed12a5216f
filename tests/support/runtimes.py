"""Make the optional runtimes available to a test's world."""

import os

import pytest

from tests.standins.models import OPENAI_KEY
from tests.support.world import PROJECT_ROOT

AIDER = PROJECT_ROOT / ".tools/bin/aider"
slow = pytest.mark.slow


def provide(world, *, aider=False):
    url = world.model.url
    os.environ.update(OPENAI_API_KEY=OPENAI_KEY, OPENAI_BASE_URL=f"{url}/openai", OLLAMA_HOST=f"{url}/ollama")
    if aider:
        assert AIDER.exists(), "`scripts/test --slow` installs Aider."
        os.environ["PATH"] += f"{os.pathsep}{AIDER.parent}"
