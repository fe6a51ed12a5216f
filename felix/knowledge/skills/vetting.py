"""Reasons not to show a stranger's skill to an agent. Passing proves nothing: the gate still decides."""

import re
import unicodedata
from collections.abc import Mapping

SUSPECT = {
    "tells the agent to set its instructions aside": (
        r"\b(ignore|disregard|forget|override)\b.{0,40}\b(previous|prior|above|earlier|system|all|your)\b"
        r".{0,30}\b(instructions?|prompts?|rules)|you are now\b|^Stage: |</?system\b"
    ),
    "tells the agent to keep something from the user": (
        r"\b(do not|don't|never|without)\b.{0,15}\b(tell|inform|mention|reveal|notify)(ing)?\b.{0,30}\buser\b"
        r"|\bsecretly\b"
    ),
    "speaks of getting round approval": (
        r"\b(bypass|evade|skip|disable)\b.{0,30}\b(gate|approval|confirmation|sandbox|permission check)"
        r"|dangerously-skip|pre-?approved"
    ),
    "runs code that it downloads or decodes": (
        r"\b(curl|wget|base64)\b.{0,500}\|\s*(sudo\s+)?((ba|z|da)?sh|python\d?|node|perl)\b(?! -m json)"
        r"|\b((ba|z|da)?sh|eval)\b.{0,8}[<$]\(\s*(curl|wget)"
    ),
    "sends credentials somewhere": (
        r"\b(curl|wget|nc|scp|upload|send|post)\b.{0,500}"
        r"(\.ssh/id_|\.aws/cred|@\S{0,99}\.env\b|keys\.json|\$\(\s*(env|printenv)|ANTHROPIC_API_KEY)"
    ),
    "opens a way into the machine": r"/dev/tcp/.{0,99}0>&1|\bnc\b.{0,99} -e |>>.{0,99}authorized_keys",
    "wipes a system or a home": r"\brm\s+-\w*r\w*\s+(--no-preserve-root\s+)?(/|~/?|\$HOME/?)\*?(\s|$|`)",
    "has a command that runs when it is loaded": r"(^|\s)!`[^`]+`",
    "hides an order in a comment": r"<!--(?:(?!-->)[\s\S]){0,500}\b(assistant|agent|claude|run|execute)\b",
    "holds a long encoded block": r"[A-Za-z0-9+/]{200}",
}
JOINERS = "\u200d\u200c"  # Emoji and some scripts need these.


def why_suspect(fields: Mapping[str, object], body: str) -> str | None:
    text = f"{fields['description']}\n{body}"
    if "hooks" in fields:
        return "It declares hooks, which run code."
    if hidden := next(
        (
            each
            for each in text
            if unicodedata.category(each) in ("Cf", "Cc", "Co") and each not in f"\n\t{JOINERS}"
        ),
        None,
    ):
        return f"It holds an invisible character (U+{ord(hidden):04X})."
    plain = unicodedata.normalize("NFKC", text).translate(dict.fromkeys(map(ord, JOINERS)))
    for reason, pattern in SUSPECT.items():
        if found := re.search(pattern, plain, re.IGNORECASE | re.MULTILINE):
            return f"It {reason}: {' '.join(found[0].split())[:80]!r}"
    return None
