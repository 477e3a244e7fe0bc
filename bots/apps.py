from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "bots"

    def ready(self) -> None:
        from accounts import deletion, invitations
        from bots import access, versions
        from bots.competitions import duels, entries, quotas
        from bots.courses import roster
        from league import access as league_access
        from league import signals

        deletion.before_deleting(versions.forget_author)
        league_access.also_admit(access.studied_in)
        invitations.also_accept(roster.is_code)
        signals.league_started.connect(quotas.sponsor_league)
        signals.terms_set.connect(quotas.check_terms)
        signals.event_planned.connect(quotas.check_plan)
        signals.terms_set.connect(entries.check_own_rules)
        signals.event_planned.connect(entries.check_own_rules)
        signals.event_grew.connect(quotas.check_queue)
        signals.match_rebuilt.connect(duels.rebuild)
