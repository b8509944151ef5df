"""HTML pages, from the templates beside this file. All text put into one is escaped."""

from functools import cache
from typing import TYPE_CHECKING

from geophys_core.reports.tables import as_unicode

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(
        loader=PackageLoader("geophys_core.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render_page(template: str, **content: object) -> str:
    return as_unicode(_templates().get_template(template).render(content))
