import os

from mcp import Client, StdioServerParameters

from tests.support.world import BIN


def mcp_client(**variables):
    """The official client, on `felix mcp`."""
    return Client(StdioServerParameters(command=str(BIN / "felix"), args=["mcp"], env=os.environ | variables))
