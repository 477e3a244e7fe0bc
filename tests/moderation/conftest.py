import pytest
from django.urls import reverse

from tests.league.confirming import go_on, notes


@pytest.fixture
def act(admin_client):
    """Run one of the admin's actions on a row, and confirm it if asked."""

    def act(action, row):
        address = reverse(f"admin:{row._meta.app_label}_{row._meta.model_name}_changelist")
        page = admin_client.post(address, {"action": action, "_selected_action": row.pk}, follow=True)
        page = go_on(page) if notes(page) else page
        row.refresh_from_db()
        return page

    return act
