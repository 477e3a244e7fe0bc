"""The bots that an author starts from, in each language."""

from pathlib import Path

STARTERS = {"python": "bot.py", "javascript": "bot.js", "java": "Bot.java"}


def starter(language: str) -> bytes:
    return (Path(__file__).parent / language / STARTERS[language]).read_bytes()
