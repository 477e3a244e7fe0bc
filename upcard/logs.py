"""Log lines: an event's name and its fields, as in `logger.info("match.stored", extra={"match": 7})`."""

import json
import logging
import re
from datetime import datetime

NOT_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "request", "data", "server_time"}
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
ONE_WORD = re.compile(r"[\w.:/@+-]+")


def fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name, value in vars(record).items() if name not in NOT_FIELDS}


def timestamp(record: logging.LogRecord) -> str:
    return datetime.fromtimestamp(record.created).astimezone().isoformat(timespec="milliseconds")


def escape_controls(line: str) -> str:
    """Escape what would let a user's text forge a line or drive the terminal."""
    return CONTROLS.sub(lambda found: repr(found[0])[1:-1], line)


class TextFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        words = [timestamp(record), record.levelname, record.name, record.getMessage()]
        for name, value in fields(record).items():
            text = str(value)
            words.append(f"{name}={text if ONE_WORD.fullmatch(text) else repr(text)}")
        lines = [" ".join(words)]
        if record.exc_info:
            lines += [f"  {line}" for line in self.formatException(record.exc_info).split("\n")]
        return "\n".join(map(escape_controls, lines))


class JSONFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = fields(record) | {
            "time": timestamp(record),
            "level": record.levelname,
            "logger": record.name,
            "event": record.getMessage(),
        }
        if record.exc_info:
            entry["traceback"] = self.formatException(record.exc_info)
        return json.dumps(entry, default=str)
