from django.contrib.auth.views import LogoutView
from django.urls import path

from accounts.lockouts import RESET_REQUESTS, SIGN_INS, SIGN_UPS, by_address
from accounts.views import account, oidc, passwords, signup

app_name = "accounts"
urlpatterns = [
    path("", account.account, name="account"),
    path("email/", account.change_email, name="email"),
    path("password/", account.change_password, name="password"),
    path("tokens/", account.api_tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", account.revoke_token, name="revoke_token"),
    path("delete/", account.delete_account, name="delete"),
    path("login/", by_address(SIGN_INS, signup.sign_in), name="login"),
    path("oidc/", oidc.start, name="oidc"),
    path("oidc/callback/", oidc.callback, name="oidc_callback"),
    path("oidc/connect/", oidc.connect, name="oidc_connect"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("signup/", by_address(SIGN_UPS, signup.sign_up), name="signup"),
    path("setup/<key>/", signup.set_up, name="setup"),
    path("forgotten/", by_address(RESET_REQUESTS, passwords.forgotten), name="forgotten"),
    path("reset/<uidb64>/<token>/", passwords.NewPasswordView.as_view(), name="new_password"),
]
