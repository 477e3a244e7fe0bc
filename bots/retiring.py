"""Taking a bot away for good. Its results stay, since they are its opponents' results too."""

from django.db import transaction

from accounts.models import User
from bots.competitions import duels
from bots.courses import roster
from bots.models import Bot, BotFile, Duel, Fault, Log, Pick, Validation, Version
from games import actions
from league import members
from league.draw import entries
from league.models import Event, Player
from league.validators import save_checked
from upcard_kit.arena.blocks import GAVE_UP


@transaction.atomic
def retire(bot: Bot) -> None:
    """Delete all that it printed, and its files but for those handed in. It forfeits what an event has left for it."""
    for player in Player.objects.filter(entrant__bot=bot).select_related("league").order_by("league_id"):
        _leave(player)
    for duel in Duel.objects.of(bot).in_play().filter(event=None):
        _end_unrated(duel)
    for seat, side in enumerate(("home", "away")):
        own = {"seat": seat, f"duel__{side}__bot": bot}
        Log.objects.filter(**own).delete()
        Fault.objects.filter(**own).exclude(reason__in=[GAVE_UP, Fault.RETIRED]).update(reason="")
    Validation.objects.filter(version__bot=bot).update(done=True, lease=None, problem="", log="")
    bot.versions.filter(status=Version.Status.PENDING).update(status=Version.Status.FAILED)
    bot.versions.update(filename="")
    bot.retired = True
    bot.save(update_fields=["retired"])
    delete_unwanted_files()


def _leave(player: Player) -> None:
    player.league.lock()
    save_checked(player, {"active": False}, ["active"])
    for event in Event.objects.filter(finished=False, entries__player=player):
        # Where all play all, leaving would hand one opponent a win and spare the bot its other losses.
        if not (event.system.schedules_ahead and event.picks.filter(player=player).exists()):
            entries.withdraw(event, player)


def _end_unrated(duel: Duel) -> None:
    with duels.changing(duel.pk) as now:
        if not now.match.over:
            (actions.stop_match if now.match.game_count else actions.void_match)(now.match, "A bot was retired")


def delete_unwanted_files() -> None:
    """Those of retired bots. One that was handed in goes only when its event does."""
    unwanted = Version.objects.filter(bot__retired=True, file__isnull=False)
    unwanted = unwanted.exclude(pk__in=Pick.objects.handed_in().values("version"))
    if files := list(unwanted.values_list("file", flat=True)):
        with transaction.atomic():
            unwanted.update(file=None, entry="", plays="", passed_over="")
            BotFile.objects.filter(pk__in=files, versions=None).only("pk").delete()


def forget_author(user: User) -> None:
    """A bot's name may be its author's own, so that goes with the account."""
    for bot in user.bots.all():
        retire(bot)
        bot.name = f"Retired bot {bot.pk}"
        bot.save(update_fields=["name"])
        for player in Player.objects.filter(entrant__bot=bot):
            members.change_player(player, name=bot.name, user=None)
            Player.history.filter(id=player.pk).delete()
    roster.forget_account(user)
