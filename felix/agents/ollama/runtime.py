from dataclasses import replace

from claude_agent_sdk import ClaudeAgentOptions

from felix.agents.claude.conversation import ClaudeConversation
from felix.agents.claude.runtime import ClaudeRuntime
from felix.agents.ollama.server import describe, offers, usable_context
from felix.agents.providers import ollama_url
from felix.agents.runtime import Workplace
from felix.domain.models import Choice, Offer
from felix.domain.spending import Usage
from felix.home.paths import Home

# No bill ends a local model that goes round in circles.
MOST_REQUESTS_IN_A_TURN = 200
LONGEST_ANSWER_TOKENS = 16_384
# The CLI summarises a conversation well before it is full. In less than this, it would do nothing else.
SMALLEST_COMPACTED_CONTEXT = 32_768


class OllamaRuntime(ClaudeRuntime):
    def __init__(self, home: Home, least_context: int) -> None:
        super().__init__(home, key="ollama")  # Ollama ignores the key, and the CLI wants one.
        self._least_context = least_context

    def offers(self) -> list[Offer]:
        return offers(self._least_context)

    def check(self, model: str | None) -> None:
        usable_context(describe(str(model)), self._least_context)

    def _converse(
        self, options: ClaudeAgentOptions, workplace: Workplace, counted_usd: float
    ) -> ClaudeConversation:
        model = describe(str(workplace.model))
        context = usable_context(model, self._least_context) or self._least_context
        answer = min(context // 8, LONGEST_ANSWER_TOKENS)
        local = {
            "ANTHROPIC_BASE_URL": ollama_url(),
            "ANTHROPIC_DEFAULT_HAIKU_MODEL": model.name,
            "CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(context),
            "CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(answer),
            # It differs from request to request, and would spoil Ollama's cache of the prompt's start.
            "CLAUDE_CODE_ATTRIBUTION_HEADER": "0",
        }
        if context < SMALLEST_COMPACTED_CONTEXT:
            local |= {
                "DISABLE_AUTO_COMPACT": "1",
                "CLAUDE_CODE_BLOCKING_LIMIT_OVERRIDE": str(context - answer),
            }
        options = replace(
            options, env=options.env | local, max_budget_usd=None, max_turns=MOST_REQUESTS_IN_A_TURN
        )

        def billed(usage: Usage) -> Usage:
            """The CLI prices a model that it does not know as if it were one of Anthropic's."""
            name = str(Choice("ollama", model.name))
            return workplace.budget.priced(
                replace(usage, model=name, cost_usd=None if model.is_remote else 0)
            )

        return ClaudeConversation(options, workplace, counted_usd, provider="Ollama", billed=billed)
