import os
from fnmatch import fnmatchcase

import pytest

from felix.sandbox.environment import CERTIFICATES, INDEXES, PROXIES


@pytest.fixture(autouse=True)
def package_registries(quiet_world, outside):
    """These tests fetch packages, so they keep this machine's way of reaching its registries."""
    del os.environ["UV_DEFAULT_INDEX"]
    wanted = (*CERTIFICATES, *PROXIES, *INDEXES)
    os.environ.update(
        {name: value for name, value in outside.items() if any(fnmatchcase(name, each) for each in wanted)}
    )
    os.environ.update(NO_PROXY="127.0.0.1", no_proxy="127.0.0.1", UV_SYSTEM_CERTS="true")
