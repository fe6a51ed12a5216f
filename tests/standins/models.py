"""The scripted model behind more wires: OpenAI's Responses and Chat Completions, and Ollama.

One script serves every runtime. Each wire says a reply as a real model would have to say it there.
"""

import json
import re
import shlex
import uuid
from dataclasses import dataclass, replace

from felix.demo.model import Handler, ScriptedModel, understand
from felix.demo.script import Failure

OPENAI_KEY = "scripted-key-for-the-other-service"
MARK = re.compile(r"<!-- reply (\d+) -->")


@dataclass
class Local:
    longest_context: int = 131_072
    loaded_context: int = 65_536
    has_tools: bool = True


class MoreWires(Handler):
    def do_GET(self):
        if self.path == "/openai/models":
            return self.has_openai_key() and self.reply({"data": [{"id": "gpt-scripted"}]})
        if self.path == "/ollama/api/tags":
            return self.reply({"models": [{"name": name} for name in self.model.local]})
        if self.path == "/ollama/api/ps":
            loaded = (
                {"name": name, "context_length": self.model.local[name].loaded_context}
                for name in self.model.loaded
            )
            return self.reply({"models": list(loaded)})
        return super().do_GET()

    def answer(self, raw):
        body = json.loads(raw)
        if self.path.startswith("/ollama/api/"):
            return self.answer_ollama(body["model"])
        if self.path == "/openai/responses":
            return self.has_openai_key() and self.answer_codex(body, raw)
        if self.path.endswith("/chat/completions"):
            return (self.path.startswith("/ollama/") or self.has_openai_key()) and self.answer_aider(
                body, raw
            )
        if not body.get("stream"):
            return self.is_authorised() and self.answer_aider(body, raw)
        return super().answer(raw)

    def is_authorised(self):
        return self.path.startswith("/ollama/") or super().is_authorised()

    def has_openai_key(self):
        if not (is_right := self.headers["authorization"] == f"Bearer {OPENAI_KEY}"):
            self.fail(Failure(401, "Incorrect API key provided."))
        return is_right

    def reply(self, value):
        self.send(200, json.dumps(value))

    def answer_ollama(self, name):
        name = name if ":" in name else f"{name}:latest"
        if not (local := self.model.local.get(name)):
            return self.send(404, json.dumps({"error": f"model '{name}' not found"}))
        if self.path.endswith("/generate"):
            self.model.loaded.add(name)
            return self.reply({"done": True, "done_reason": "load"})
        facts = {"general.architecture": "llama", "llama.context_length": local.longest_context}
        return self.reply({"model_info": facts, "capabilities": ["completion", *["tools"] * local.has_tools]})

    def scripted(self, request):
        answer = self.model.answer(request)
        if isinstance(answer, Failure):
            return self.fail(answer)
        if self.has_hung_up():
            return None
        self.model.delivered(request, answer)
        return answer

    def tokens(self, raw):
        return self.model.tokens_per_reply or len(raw) // 4

    def answer_codex(self, body, raw):
        _require_strict(body["text"]["format"]["schema"])
        messages, seen = [], set()
        for item in body["input"]:
            if item.get("role") == "user":
                messages.append(item)
            elif (reply := item.get("call_id", "").partition("_")[0]) and reply not in seen:
                seen.add(reply)
                messages.append({"role": "assistant", "content": ""})
        if (reply := self.scripted(understand(body, messages, len(raw)))) is None:
            return
        usage = {"input_tokens": self.tokens(raw), "output_tokens": 0, "total_tokens": self.tokens(raw)}
        events = [
            {"type": "response.created", "response": {"id": "resp"}},
            *(
                {"type": "response.output_item.done", "item": item}
                for item in _items(reply, by_script="tools" not in body)
            ),
            {"type": "response.completed", "response": {"id": "resp", "usage": usage}},
        ]
        self.send(
            200,
            "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events),
            "text/event-stream",
        )

    def answer_aider(self, body, raw):
        """Aider puts words of its own in the model's mouth, so the script's replies carry a mark."""
        texts = [(each["role"], _text_of(each["content"])) for each in body["messages"]]
        messages, latest = [], ""
        for role, text in texts:
            if role == "user":
                messages.append({"role": role, "content": text})
            elif found := MARK.search(text):
                begun = max(at for at, each in enumerate(messages) if each["content"].startswith("Stage: "))
                messages[begun + 1 :] = [{"role": "assistant", "content": ""}] * int(found[1])
                latest = text
        if "I added these files to the chat" in texts[-1][1] and "<<<<<<< SEARCH" in latest:
            text = latest  # Aider drops the edits of a reply that names a file, and asks for them again.
        else:
            request = understand(body, messages, len(raw))
            if (reply := self.scripted(request)) is None:
                return None
            text = "\n\n".join([*map(_in_words, reply), f"<!-- reply {request.replies_so_far + 1} -->"])
        shared = {"id": "answer", "model": body["model"]}
        if self.path.endswith("/messages"):
            usage = {"input_tokens": self.tokens(raw), "output_tokens": 0}
            message = {"type": "message", "role": "assistant", "stop_reason": "end_turn", "usage": usage}
            return self.reply(shared | message | {"content": [{"type": "text", "text": text}]})
        usage = {"prompt_tokens": self.tokens(raw), "completion_tokens": 0, "total_tokens": self.tokens(raw)}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}
        return self.reply(
            shared | {"object": "chat.completion", "created": 0, "choices": [choice], "usage": usage}
        )


class EveryModel(ScriptedModel):
    def __init__(self):
        super().__init__(handler=MoreWires)
        self.local = {"coder:latest": Local()}
        self.loaded = set()

    def answer(self, request):
        return super().answer(self._own(request))

    def delivered(self, request, reply):
        super().delivered(self._own(request), reply)

    def _own(self, request):
        """In a race, each model may have a script of its own."""
        title = f"{request.title}, by {request.body['model']}"
        return replace(request, title=title) if request.stage in self.scripts.get(title, ()) else request


def _text_of(content):
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


def _require_strict(schema):
    for each in (schema, *schema.get("$defs", {}).values()):
        assert each["additionalProperties"] is False and set(each["required"]) == set(each["properties"])
        assert not any("default" in field for field in each["properties"].values())


def _call_of(block):
    name, arguments = block["name"].removeprefix("mcp__felix__"), block["input"]
    if name == "Grep":
        return "shell", {"command": f"git grep -nE {shlex.quote(arguments['pattern'])}"}
    return name, arguments


def _items(reply, *, by_script):
    """Codex gives its newer models one tool, `exec`, whose JavaScript calls the others."""
    key, calls = uuid.uuid4().hex, []
    for block in reply:
        if block["type"] == "thinking":
            summary = [{"type": "summary_text", "text": block["thinking"]}]
            yield {"type": "reasoning", "id": f"rs_{uuid.uuid4().hex}", "summary": summary}
        elif block["type"] == "text" or block["name"] == "StructuredOutput":
            content = [{"type": "output_text", "text": block.get("text") or json.dumps(block["input"])}]
            yield {
                "type": "message",
                "id": f"msg_{uuid.uuid4().hex}",
                "role": "assistant",
                "content": content,
            }
        else:
            calls.append(_call_of(block))
    if by_script and calls:
        lines = (
            f"try {{ text(await tools.{name}({json.dumps(given.get('raw', given))})) }} catch (error) "
            f"{{ text(String(error)) }}"
            for name, given in calls
        )
        yield {"type": "custom_tool_call", "call_id": key, "name": "exec", "input": "\n".join(lines)}
    for number, (name, given) in enumerate([] if by_script else calls):
        yield {
            "type": "function_call",
            "call_id": f"{key}_{number}",
            "name": name,
            "arguments": json.dumps(given),
        }


def _in_words(block):
    if block["type"] != "tool_use":
        return block[block["type"]]
    match _call_of(block):
        case "StructuredOutput", report:
            return f"<report>{json.dumps(report)}</report>"
        case "shell", {"command": command}:
            return f"<shell>\n{command}\n</shell>"
        case "setup", _:
            return "<setup/>"
        case "Read", {"file_path": path}:
            return f"Please add {path} to the chat."
        case _, {"file_path": path, **edit}:
            old, new = (edit.get("old_string", ""), edit.get("new_string") or edit["content"])
            lines = ["<<<<<<< SEARCH", *old.splitlines(), "=======", *new.splitlines(), ">>>>>>> REPLACE"]
            return "\n".join([path, "```", *lines, "```"])
