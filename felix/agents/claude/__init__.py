"""Claude, through claude-agent-sdk and its bundled CLI. Nothing else imports that SDK."""
