from django import template

from core import idempotency

register = template.Library()


@register.simple_tag
def request_key() -> str:
    """The hidden field that goes beside `{% csrf_token %}` in every form that posts."""
    return idempotency.hidden_input()
