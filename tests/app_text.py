import html
import re


def page_text(app):
    """All the words that an AppTest's page shows through our HTML widgets and Streamlit's text elements."""
    drawn = [element.proto.body for element in app.get("html") if not element.proto.body.startswith("<style")]
    words = [html.unescape(re.sub(r"<[^>]+>", " ", body)) for body in drawn]
    words += [element.value for kind in ("markdown", "caption", "text") for element in app.get(kind)]
    return re.sub(r"\s+", " ", " ".join(words))
