from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse

from core import outbox, site_settings
from core.models import Mail, MailQuerySet, SiteSettings


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """Rows that no form writes. Actions are the way to change them."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(Mail)
class MailAdmin(ReadOnlyAdmin):
    """It leaves out each mail's text and links, which would let a reader act as the recipient."""

    list_display = fields = ("address", "subject", "quota", "queued_at", "sent_at", "due_at", "attempts", "error")
    list_filter = [("sent_at", admin.EmptyFieldListFilter), "invitation"]
    search_fields = ["address__plain_contains", "quota__plain_contains"]
    actions = ["retry", "withdraw"]

    @admin.action(description="Try again now", permissions=["change"])
    def retry(self, request: HttpRequest, queryset: MailQuerySet) -> None:
        self.message_user(request, f"Waiting mails that will be tried now: {outbox.retry(queryset):,}.")

    @admin.action(description="Do not send", permissions=["change"])
    def withdraw(self, request: HttpRequest, queryset: MailQuerySet) -> None:
        self.message_user(request, f"Waiting mails that will not be sent: {outbox.withdraw(queryset):,}.")


class SiteSettingsForm(forms.ModelForm[SiteSettings]):
    new_logo = forms.FileField(
        label="Logo",
        required=False,
        help_text="A PNG, JPEG or WebP picture of up to 1 MB, shown beside the name.",
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/webp"}),
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)

    def clean_new_logo(self) -> None:
        if file := self.cleaned_data["new_logo"]:
            site_settings.set_logo(self.instance, file.read(site_settings.MAX_LOGO + 1))

    def clean_remove_logo(self) -> None:
        if self.cleaned_data["remove_logo"] and "new_logo" not in self.files:
            site_settings.set_logo(self.instance, b"")


@admin.register(SiteSettings)
class SiteSettingsAdmin(admin.ModelAdmin[SiteSettings]):
    """There is one row, so its form stands in for the list."""

    form = SiteSettingsForm
    autocomplete_fields = ["home_league"]

    def get_fields(self, request: HttpRequest, obj: SiteSettings | None = None) -> list[Any]:
        logo = ["new_logo", "remove_logo"] if obj and obj.logo_digest else ["new_logo"]
        return ["name", *logo, "contact", "notice", "home_league", "hide_bots"]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.is_relation:  # Without Django's icons, whose cross would delete the league and not the choice.
            return self.formfield_for_foreignkey(db_field, request, **kwargs)
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        if not self.has_view_or_change_permission(request):
            raise PermissionDenied
        return self.change_view(request, str(SiteSettings.objects.get_or_create(pk=1)[0].pk))

    def save_model(self, request: HttpRequest, obj: SiteSettings, form: Any, change: bool) -> None:
        site_settings.save(obj)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: SiteSettings | None = None) -> bool:
        return False
