"""A real Ollama server with a real model, which is far too small for the job."""

import os
import shutil
import subprocess
import sys

import pytest
import requests

from tests.support.hub import reaching_the_hub
from tests.support.world import PROJECT_ROOT, free_port, wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Its own template does not mention tools, and Ollama would refuse any request that has some.
TEMPLATE = """<|im_start|>system
{{ .System }}{{ range .Tools }}
{{ .Function }}{{ end }}<|im_end|>
{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
DOWNLOAD = (
    "import sys, huggingface_hub as hub; hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], "
    "allow_patterns=['*.json', 'model.safetensors'])"
)


@pytest.fixture
def ollama(quiet_world, outside):
    if not (
        program := shutil.which(
            "ollama", path=f"{outside['PATH']}{os.pathsep}{PROJECT_ROOT}/.tools/ollama/bin"
        )
    ):
        pytest.skip("ollama is not installed.")
    world, weights = quiet_world, quiet_world.root / "weights"
    hub = reaching_the_hub(outside) | {name: outside[name] for name in outside.keys() & {"HF_ENDPOINT"}}
    anonymous = {name: value for name, value in os.environ.items() if name != "HF_ENDPOINT"}
    subprocess.run([sys.executable, "-c", DOWNLOAD, MODEL, weights], env=anonymous | hub, check=True)
    os.environ.update(
        OLLAMA_HOST=f"127.0.0.1:{free_port()}", OLLAMA_NO_CLOUD="1", OLLAMA_CONTEXT_LENGTH="4096"
    )
    server = world.spawn(program, "serve")
    wait_for(lambda: "Listening on" in server.output())

    def create(name, *lines):
        (file := world.root / "Modelfile").write_text("\n".join(lines))
        subprocess.run([program, "create", name, "-f", file], capture_output=True, check=True)

    create("smol", f"FROM {weights}", f'TEMPLATE """{TEMPLATE}"""', "PARAMETER seed 1")
    create("roomy", "FROM smol", "PARAMETER num_ctx 8192")
    yield
    requests.post(
        f"http://{os.environ['OLLAMA_HOST']}/api/generate", json={"model": "roomy", "keep_alive": 0}
    )


@pytest.mark.local_model
@pytest.mark.timeout(900)
def test_a_model_that_cannot_do_the_ticket_ends_in_an_honest_block_and_no_pull_request(world, ollama):
    del os.environ["ANTHROPIC_API_KEY"]
    world.project()
    ticket = world.run(model="ollama:smol")
    assert "smol takes at most 8,192 tokens of context" in ticket["blocked_reason"]
    world.call("edit_settings", changes={"least_context_tokens": 8192})
    assert "a context of 4,096 tokens" in world.resume(ticket)["blocked_reason"]

    world.call("choose_for_ticket", id=1, changes={"model": "ollama:roomy"})
    world.call("resume_ticket", id=1)
    ticket = world.settled(1, 800)
    print(world.log(1))
    assert (ticket["column"], ticket["stage"], ticket["proof"]) == ("blocked", "explore", None)
    assert (world.github.pulls, world.branches(), world.model.requests) == ([], ["main"], [])
    used = world.events(1, "cost")[-1]["data"]
    assert used["input_tokens"] > 1000 and used["output_tokens"] > 0
    assert (used["model"], used["cost_usd"], ticket["cost_usd"]) == ("ollama:roomy", 0, 0)
