"""Codex, through its official SDK. Nothing else imports that SDK."""
