from django import template
from django.utils.safestring import SafeString

from core.signals import answers, panels_wanted

register = template.Library()


@register.simple_tag(takes_context=True)
def panels(context: template.Context, place: str) -> SafeString:
    """Include the templates that other apps show at this place on a page. They see the page's context."""
    assert context.template is not None
    html = SafeString()
    for names in answers(panels_wanted, None, place=place):
        for name in names:
            with context.push():
                html += context.template.engine.get_template(name).render(context)
    return html
