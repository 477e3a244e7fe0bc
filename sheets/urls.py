from django.urls import path

from sheets.views import exports, imports

app_name = "sheets"
urlpatterns = [
    path("leagues/<slug:slug>/import/", imports.choose, name="import"),
    path("leagues/<slug:slug>/import/<int:pk>/", imports.preview, name="preview"),
    path("leagues/<slug:slug>/imports/<int:pk>/undo/", imports.undo, name="undo"),
    path("leagues/<slug:slug>/export/", exports.exports, name="exports"),
    path("leagues/<slug:slug>/export/<slug:what>.<slug:extension>", exports.table, name="table"),
]
