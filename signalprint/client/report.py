"""A job's HTML report."""

import html
import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, repr=False)
class Report:
    """One self-contained page. A notebook shows it inline."""

    html: str

    def save(self, path: str | os.PathLike[str]) -> Path:
        (file := Path(path).expanduser()).write_text(self.html, encoding="utf-8")
        return file

    def _repr_html_(self) -> str:
        # Without allow-same-origin, the page's scripts cannot reach the notebook or its kernel.
        return (
            '<iframe sandbox="allow-scripts" title="signalprint report" style="width:100%;height:800px;border:0" '
            f'srcdoc="{html.escape(self.html)}"></iframe>'
        )

    def __repr__(self) -> str:
        return "<Report: show it in a notebook, or call .save(path)>"
