"""Fill in what each stored version plays, and tell its author if Upcard chose another file than they may have meant.

The warning goes at the top of the version's log, and by mail unless one has been sent. Packages are read with the
kit, in a child process, as an upload is.
"""

import io
import logging
import re
import zipfile
from functools import partial

from django.conf import settings
from django.core.mail import send_mail
from django.db import migrations, transaction
from django.db.models import TextField, Value
from django.db.models.functions import Concat

from upcard_kit.arena.faults import PackageError
from upcard_kit.arena.packaging.entry_points import contenders, entries_in
from upcard_kit.arena.packaging.java_types import declared_in
from upcard_kit.arena.packaging.packages import read_safely

logger = logging.getLogger(__name__)

MOST_NAMED = 5
DIRECT_BOT = re.compile(rb"^[ \t]{0,8}class[ \t]+\w+[ \t]*\([^)]{0,200}\bBot\b", re.MULTILINE)


def read_package(package, name):
    """What plays, and what the documented rule would have played or asked about instead."""
    archive = zipfile.ZipFile(io.BytesIO(package))
    files = {path: partial(archive.read, path) for path in archive.namelist()}
    entries = entries_in(files, declared_in(files))
    entry = next((entry for entry in entries if entry.name == name), None)
    others = [str(other) for other in contenders(entries) if other != entry]
    if entry is None:  # A library.
        return name, others
    return str(entry), others if was_chosen_unasked(files, entries, entry) else []


def was_chosen_unasked(files, entries, entry):
    """The rule under which these versions were uploaded."""
    if players := [each for each in entries if each.runtime == "eaai"]:
        return entry in players and not any(each != entry for each in contenders(players))
    bots = [each for each in entries if each.runtime != "python" or DIRECT_BOT.search(files[each.path]())]
    usual = [each for each in entries if each.has_usual_name and not each.depth]
    found = [each for each in usual if each in bots] or bots or usual or entries
    found = [each for each in found if each.path.endswith(".jar") or each.runtime == "executable"] or found
    return ([each for each in found if not each.depth] or found) == [entry]


def warning(version):
    return (
        f"{version.bot.name} v{version.number} plays {version.plays}, which Upcard chose without asking you. "
        f"If you meant {version.passed_over}, upload its files again: that makes a new version, "
        "and you are asked where there is a choice."
    )


def mail_author(version):
    subject = f"{version.bot.name} v{version.number} may be playing the wrong code"
    text = f"{warning(version)}\n\n{settings.UPCARD_URL}/bots/{version.bot_id}/v{version.number}/\n"
    try:
        send_mail(subject, text, None, [version.bot.owner.email])
    except (OSError, ValueError) as error:
        logger.warning("mail.not_sent", extra={"version": version.pk, "error": str(error)})


def tell_authors(apps, schema_editor):
    versions, files = (apps.get_model("bots", name).objects for name in ("Version", "BotFile"))
    told = set(versions.exclude(passed_over="").values_list("bot", flat=True))
    for version in versions.filter(plays="", file__isnull=False).select_related("bot__owner").order_by("-pk"):
        package = bytes(files.get(pk=version.file_id).data)  # One at a time, since each can be 50 MB.
        try:
            plays, others = read_safely("This bot", len(package), partial(read_package, package, version.entry))
        except (PackageError, RuntimeError, zipfile.BadZipFile) as error:
            logger.warning("version.not_read", extra={"version": version.pk, "error": str(error)})
            plays, others = version.entry, []
        version.plays, version.passed_over = plays, " or ".join(others[:MOST_NAMED])
        version.save(update_fields=["plays", "passed_over"])
        if others and version.bot_id not in told:
            told.add(version.bot_id)
            if settings.UPCARD_SENDS_MAIL and version.bot.owner and version.bot.owner.email:
                transaction.on_commit(partial(mail_author, version))

    for version in versions.exclude(passed_over="").select_related("bot"):
        log = Concat(Value(f"Upcard: {warning(version)}\n\n"), "log", output_field=TextField())
        apps.get_model("bots", "Validation").objects.filter(version=version).update(log=log)


class Migration(migrations.Migration):
    dependencies = [("bots", "0014_stored_bots_keep_their_imports")]

    operations = [migrations.RunPython(tell_authors, migrations.RunPython.noop)]
