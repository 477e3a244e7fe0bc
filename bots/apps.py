from django.apps import AppConfig


class BotsConfig(AppConfig):
    name = "bots"

    def ready(self) -> None:
        from accounts import deletion, invitations
        from bots import access, retiring
        from bots.competitions import ceilings, entering, roster, tallying
        from league import access as league_access
        from league import signals

        deletion.before_deleting(retiring.forget_author)
        league_access.also_admit(access.studied_in)
        invitations.also_accept(roster.is_code)
        signals.league_started.connect(ceilings.sponsor_league)
        signals.terms_set.connect(ceilings.check_terms)
        signals.event_planned.connect(ceilings.check_plan)
        signals.terms_set.connect(entering.check_own_rules)
        signals.event_planned.connect(entering.check_own_rules)
        signals.event_grew.connect(ceilings.check_queue)
        signals.match_rebuilt.connect(tallying.rebuild)
