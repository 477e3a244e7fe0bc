from collections.abc import Iterable
from typing import Any

from axes.admin import AccessAttemptAdmin
from axes.models import AccessAttempt
from django.contrib import admin, messages
from django.contrib.auth import admin as auth
from django.contrib.auth.forms import UserChangeForm
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse

from accounts import administrators, deletion, invitations, passwords
from accounts.models import Identity, Invitation, Token, User
from core.http import public_url


class AccountForm(UserChangeForm):  # type: ignore[type-arg]
    def clean(self) -> None:
        super().clean()
        if not all(self.cleaned_data.get(flag, True) for flag in ("is_active", "is_staff", "is_superuser")):
            administrators.check_not_the_last(self.instance)


class IdentityInline(admin.TabularInline[Identity, User]):
    """Deleting a row disconnects the provider. Only the account's owner can connect one."""

    model = Identity
    readonly_fields = ["issuer", "subject", "address"]
    max_num = 0


@admin.register(User)
class UserAdmin(auth.UserAdmin):  # type: ignore[type-arg]
    form = AccountForm
    list_display = ["username", "email", "is_superuser", "is_active", "date_joined", "last_login"]
    list_filter = ["is_superuser", "is_active"]
    search_fields = [f"{name}__plain_contains" for name in ("username", "first_name", "last_name", "email")]
    actions = ["make_password_links"]

    @admin.action(description="Make one-time links that set a new password", permissions=["take_over"])
    def make_password_links(self, request: HttpRequest, users: QuerySet[User]) -> TemplateResponse:
        links = [(user, public_url(request, passwords.reset_path(user))) for user in users]
        context = self.admin_site.each_context(request) | {"title": "Password links", "links": links}
        return TemplateResponse(request, "accounts/password_links.html", context)

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return [IdentityInline] if obj and obj.identities.exists() else []

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if "is_active" in form.changed_data and not obj.is_active:
            for warning in deletion.warnings(obj):
                messages.warning(request, warning)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:
        response = super().user_change_password(request, id, form_url)
        if request.method == "POST" and response.status_code == 302 and Token.objects.filter(user=int(id)).exists():
            messages.warning(
                request, "This account's API tokens still work. To revoke them, delete them under API tokens."
            )
        return response

    def has_take_over_permission(self, request: HttpRequest) -> bool:
        return request.user.is_superuser

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        """Not oneself, which has its own page, and so never the last administrator."""
        return request.user.is_superuser and obj != request.user

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would ask for the right to delete each dependent row, which the read-only admins withhold.
        users = list(objs)
        protected = {"user (your own account)"} if request.user in users else set()
        lines = [f"{user}, with their tokens and their bots' files. Results stay." for user in users]
        lines += [warning for user in users for warning in deletion.warnings(user)]
        return lines, {"users": len(users)}, protected, []

    def log_deletions(self, request: HttpRequest, queryset: Any) -> list[Any]:
        """A log entry would keep the name that is being removed."""
        return []

    def delete_model(self, request: HttpRequest, obj: User) -> None:
        deletion.delete_account(obj)

    def delete_queryset(self, request: HttpRequest, queryset: Iterable[User]) -> None:
        for user in queryset:
            deletion.delete_account(user)


admin.site.unregister([Group, AccessAttempt])


@admin.register(Group)
class GroupAdmin(auth.GroupAdmin):
    search_fields = ["name__plain_contains"]


@admin.register(AccessAttempt)
class LockoutAdmin(AccessAttemptAdmin):
    search_fields = ["ip_address", "username__plain_contains", "user_agent", "path_info"]


@admin.register(Invitation)
class InvitationAdmin(admin.ModelAdmin[Invitation]):
    list_display = ["code", "note", "uses_left", "expires_at"]
    search_fields = ["code__plain_contains", "note__plain_contains"]

    def save_model(self, request: HttpRequest, obj: Invitation, form: Any, change: bool) -> None:
        obj.code = obj.code or invitations.new_code()
        obj.save()
        messages.info(request, f"Hand out the code, or this link: {public_url(request, obj.get_absolute_url())}")


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin[Token]):
    """Deleting a token revokes it. Only its owner can make one."""

    list_display = ["name", "user", "ending", "made_at", "used_on"]
    search_fields = ["name__plain_contains", "user__username__plain_contains"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return False
