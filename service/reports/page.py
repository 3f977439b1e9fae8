"""A result as one HTML page that needs, and may fetch, nothing else."""

import hashlib
import json
from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from types import ModuleType
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from service.reports import wording
from service.reports.charts import MOST_ROWS, PALETTE
from service.reports.vega import vega_script

# Vega's tooltips style themselves inline. A style can fetch nothing, since no source is allowed.
_POLICY = (
    "default-src 'none'; script-src {script}; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'none'"
)


@dataclass(frozen=True)
class Page:
    html: str
    policy: str
    """The Content-Security-Policy. The page holds it too, for when it is opened from a file."""


def render(name: str, finding: wording.Finding, *, charts: ModuleType | None, **values: Any) -> Page:
    """`charts` holds the functions that the template draws with."""
    script, source = _drawing_script() if charts else ("", "'none'")
    policy = _POLICY.format(script=source)
    template = _templates().get_template(f"{name}.html")
    return Page(template.render(values, finding=finding, charts=charts, script=script, policy=policy), policy)


@cache
def _drawing_script() -> tuple[Markup, str]:
    """The one script of a page, and the hash by which the policy lets it alone run."""
    script = f"{{{vega_script()}}}\n" + files(__package__).joinpath("templates/draw.js").read_text("utf-8")
    return Markup(script), f"'sha256-{b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("service.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.globals.update(metrics=wording.METRICS, most_rows=MOST_ROWS, most_lines=len(PALETTE))
    templates.filters.update(
        number=wording.number,
        percent=wording.percent,
        counted=wording.count,
        whole="{:,}".format,
        script_json=_script_json,
        json_lines=lambda value: json.dumps(value, indent=2, ensure_ascii=False).split("\n"),
    )
    return templates


def _as_text(value: object) -> object:
    if value is None:
        return wording.UNDEFINED
    return wording.visible(value) if type(value) is str else value


def _script_json(value: object) -> Markup:
    """Without a `<`, nothing in it can end its script element."""
    return Markup(to_json(value, inf_nan_mode="null").decode().replace("<", r"\u003c"))
