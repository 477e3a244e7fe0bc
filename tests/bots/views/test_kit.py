import io
import zipfile
from pathlib import Path

from django.urls import reverse

from bots.views.kit import FILENAME


def test_the_download_has_the_example_that_the_manual_names(client, db):
    archive = zipfile.ZipFile(io.BytesIO(client.get(reverse("bots:kit", args=[FILENAME])).content))
    assert b"REINFORCE" in archive.read(f"{Path(FILENAME).stem}/examples/train.py")
    assert b"pyspiel" in archive.read(f"{Path(FILENAME).stem}/examples/openspiel_bot.py")
