"""Taking a bot away for good. Its results stay, since they are its opponents' results too."""

from django.db import transaction

from accounts.models import User
from bots.competitions import duelling
from bots.models import Bot, BotFile, Duel, Fault, Log, Validation, Version
from league import members
from league.models import Player


@transaction.atomic
def retire(bot: Bot) -> None:
    """Delete its files and all that it printed. A league match that it has not finished is forfeited."""
    for player in Player.objects.filter(entrant__bot=bot).order_by("league_id"):
        members.change_player(player, active=False)
    for duel in Duel.objects.of(bot).in_play().exclude(kind=Duel.Kind.FIXTURE):
        duelling.void(duel, by=None)
    for seat, side in enumerate(("home", "away")):
        Log.objects.filter(seat=seat, **{f"duel__{side}__bot": bot}).delete()
        Fault.objects.filter(seat=seat, **{f"duel__{side}__bot": bot}).update(reason="")
    Validation.objects.filter(version__bot=bot).update(done=True, lease=None, problem="", log="")
    bot.versions.filter(status=Version.Status.PENDING).update(status=Version.Status.FAILED)
    bot.versions.update(file=None, filename="", entry="")
    BotFile.objects.filter(owner=bot.owner_id, versions=None).only("pk").delete()
    bot.retired = True
    bot.save(update_fields=["retired"])


def forget_author(user: User) -> None:
    """A bot's name may be its author's own, so that goes with the account."""
    for bot in user.bots.all():
        retire(bot)
        bot.name = f"Retired bot {bot.pk}"
        bot.save(update_fields=["name"])
        for player in Player.objects.filter(entrant__bot=bot):
            members.change_player(player, name=bot.name, user=None)
            Player.history.filter(id=player.pk).delete()
