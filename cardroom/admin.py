from django.contrib import admin

from cardroom.models import BotSeat
from jobs.admin import JobAdmin


@admin.register(BotSeat)
class BotSeatAdmin(JobAdmin):
    exclude = ["log"]  # What a bot prints may give away its cards.
