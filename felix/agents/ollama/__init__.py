"""Local models. Ollama speaks the Messages API, so they work through the Claude CLI and its tools."""
