"""The data folder, which holds an installation's secret key, SQLite files, queues and caches."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from upcard.environment import BadSetting, text

CHECKOUT = Path(__file__).resolve().parent.parent
IN_CHECKOUT = (CHECKOUT / "upcard").is_dir() and (CHECKOUT / "manage.py").is_file()


def locate() -> Path:
    """Find the folder. It never depends on the working directory, so every command sees the same site."""
    if chosen := text("UPCARD_DATA"):
        return Path(chosen).expanduser().resolve()
    if IN_CHECKOUT:
        return CHECKOUT / "data"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "upcard"


def prepare() -> Path:
    folder = locate()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise BadSetting(
            f"The data folder {folder} cannot be made: {error.strerror}. Set UPCARD_DATA to another."
        ) from None
    if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
        raise BadSetting(f"This user cannot write in the data folder {folder}. Set UPCARD_DATA to another.")
    return folder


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
