"""Sphinx's settings for the site and the slides. Neither loads anything from another host."""

from docutils import nodes
from latex2mathml.converter import convert
from reference import as_rst

project = html_title = "Automated audio captioning"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx_revealjs"]
default_role = "literal"  # what docstrings have between backticks
nb_execution_mode = "off"  # the committed outputs are shown
nb_mime_priority_overrides = [
    ("revealjs", kind, rank) for rank, kind in enumerate(["image/png", "text/html", "text/plain"])
]
myst_enable_extensions = ["dollarmath", "html_image"]
myst_heading_anchors = 3
myst_update_mathjax = False
suppress_warnings = ["misc.highlighting_failure"]  # the docs have CSV, which has no colours

html_theme = "furo"
copyright = "the aac-helpers authors. The text is CC BY 4.0, and the code MIT"
html_copy_source = False
html_static_path = revealjs_static_path = ["static"]
html_css_files = ["site.css"]
html_math_renderer = "mathml"

revealjs_style_theme = "white"
revealjs_css_files = ["slides.css"]
revealjs_script_conf = {"width": 1280, "height": 720, "hash": True, "navigationMode": "linear"}
revealjs_script_conf |= {"slideNumber": "c/t", "transition": "none", "center": False}
revealjs_script_plugins = [{"name": "RevealNotes", "src": "revealjs/plugin/notes/notes.js"}]


def write_mathml(writer, node):
    """Browsers draw MathML by themselves, where MathJax would need the network."""
    latex = node.astext().replace("{aligned}", "{align*}")  # its name in this library
    display = "block" if isinstance(node, nodes.math_block) else "inline"
    writer.body.append(convert(latex, display=display))
    raise nodes.SkipNode


def format_docstring(app, what, name, obj, options, lines):
    lines[:] = as_rst(lines)


def setup(app):
    app.add_html_math_renderer("mathml", (write_mathml, None), (write_mathml, None))
    app.connect("autodoc-process-docstring", format_docstring)
