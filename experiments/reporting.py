"""What the experiments share: their arguments, and a one-file HTML report beside a CSV."""

import argparse
import base64
import html
from pathlib import Path

from inkcast.study.saving import save_csv

LOOK = """body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto }
img { max-width: 100% } table { border-collapse: collapse }
td, th { padding: 0.1rem 0.8rem; text-align: right; border-bottom: 1px solid #ddd }"""


def parser_for(name, doc, size):
    parser = argparse.ArgumentParser(description=doc)
    parser.add_argument("--out", type=Path, default=Path("out", name), help="default: %(default)s")
    parser.add_argument("--size", type=int, default=size, help="default: %(default)s")
    return parser


def _markup(part):
    if isinstance(part, str):
        return f"<p>{html.escape(part)}</p>"
    if hasattr(part, "to_html"):
        return part.to_html(float_format="{:.3f}".format, border=0)
    return f'<img src="data:image/png;base64,{base64.b64encode(part._repr_png_()).decode()}">'


def write_report(folder, doc, finding, table, *parts):
    """`doc` is a title and the method. `parts` are text, tables, sheets and plots."""
    title, *method = doc.split("\n\n")
    body = "\n".join(map(_markup, [finding, *method, *parts]))
    head = f'<!doctype html><meta charset="utf-8"><title>{html.escape(title)}</title>'
    folder.mkdir(parents=True, exist_ok=True)
    page = f"{head}<style>{LOOK}</style><h1>{html.escape(title)}</h1>\n{body}"
    (folder / "report.html").write_text(page, "utf-8")
    save_csv(table, folder / "table.csv")
    print(finding, folder / "report.html", sep="\n")
