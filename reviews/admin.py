from django.contrib import admin

from jobs.admin import JobAdmin
from reviews.models import Review

admin.site.register(Review, JobAdmin)
