from django.contrib.auth import views as auth
from django.urls import path

app_name = "accounts"
urlpatterns = [
    path("", auth.PasswordChangeView.as_view(), name="account"),
    path("login/", auth.LoginView.as_view(template_name="admin/login.html"), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("signup/", auth.LoginView.as_view(template_name="admin/login.html"), name="signup"),
    path("setup/<key>/", auth.LoginView.as_view(), name="setup"),
]
