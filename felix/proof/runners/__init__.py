"""Test runners whose per-test results Felix can read. Any other command is judged by its exit status."""
