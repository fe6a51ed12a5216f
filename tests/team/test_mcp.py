"""Another agent uses the board through the official client."""

import anyio
import pytest

from felix.home.ownership import Ownership
from tests.support.agents import mcp_client
from tests.support.stories import FIX, story, turn
from tests.support.world import wait_for


@pytest.mark.slow
def test_the_official_client_drives_a_ticket_to_dev_complete_with_no_board(quiet_world):
    world = quiet_world
    world.project()
    world.model.scripts["Fix add"] = story(implement=[turn(blocked="Floats too?"), FIX])

    async def drive():
        async with mcp_client() as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result.content
                return result.structured_content

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools["add_ticket"].input_schema["required"] == ["title"]
            assert {"approve_ticket", "merge_ticket"}.isdisjoint(tools)
            assert (await call("list_projects"))["projects"][0]["name"] == "calc"
            assert (await call("add_ticket", title="Fix add", criteria=["add(2, 3) is 5"]))["id"] == 1

            refused = await client.call_tool("move_ticket", {"id": 1, "column": "dev_complete"})
            assert (refused.is_error, "Only Felix" in refused.content[0].text) == (True, True)
            await call("move_ticket", id=1, column="in_progress")
            assert "Floats too?" in (await call("wait_for_ticket", id=1))["blocked_reason"]
            assert (await call("list_tickets", needs="question"))["total"] == 1

            await call("resume_ticket", id=1, reply="No.")
            done = await call("wait_for_ticket", id=1)
            assert (done["column"], done["proof"]) == ("dev_complete", "proven")
            assert done["evidence"]["rows"][0]["before"] == "failed"
            events = (await call("read_run", id=1, after=0, kinds=["verdict", "published"]))["events"]
            assert [event["text"].split()[0] for event in events] == ["Red:", "Green.", "Review", "The"]
            wait_for(lambda: Ownership(world.home).owner_port() is None)

    anyio.run(drive)
    assert "a + b" in world.pushed(world.show(1), "calc.py")
