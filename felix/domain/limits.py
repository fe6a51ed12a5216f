"""Limits that both a door and the engine hold. Free of heavy imports: the CLI's help reads it."""

LARGEST_UPLOAD_BYTES = 5_000_000  # An attachment, a file of tickets, or a compressed run record.
LARGEST_RECORD_BYTES = 100_000_000


LARGEST_REQUEST_BYTES = 8 * 1024 * 1024
