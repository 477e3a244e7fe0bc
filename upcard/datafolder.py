"""The data folder: the one place where an installation writes."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (CHECKOUT / "upcard").is_dir() and (CHECKOUT / "manage.py").is_file()


def locate() -> Path:
    """Find the folder. It never depends on the working directory, so every command sees the same site."""
    if chosen := os.environ.get("UPCARD_DATA"):
        return Path(chosen).expanduser().resolve()
    if IN_CHECKOUT:
        return CHECKOUT / "data"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "upcard"


def secret_key(folder: Path) -> str:
    """Read this installation's key, making one if it has none."""
    path = folder / "secret-key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            # Linking cannot overwrite, so processes that start together agree on one key.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()
