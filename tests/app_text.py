"""Reading and clicking what a page shows, in an AppTest."""

import html
import json
import re

from streamlit.components.v2.bidi_component.main import _make_trigger_id


def _is_clickable(element):
    return element.type == "bidi_component" and element.proto.component_name == "rulerec_clickable"


def drawn(app):
    """The markup of the page's own HTML, clickable or not, from top to bottom."""
    bodies = []
    for element in app:
        if element.type == "html":
            bodies.append(element.proto.body)
        elif _is_clickable(element):
            bodies.append(json.loads(element.proto.json)["html"])
    return "\n".join(body for body in bodies if not body.startswith(("<style", "<script")))


def text_of(markup):
    inline = re.sub(r'<span class="rr-item"[^>]*>([^<]*)</span>', r"\1", markup)
    return re.sub(r"\s+", " ", html.unescape(re.sub(r"<[^>]+>", " ", inline))).strip()


def page_text(app):
    """All the words that an AppTest's page shows through our HTML widgets and Streamlit's text elements."""
    words = [element.value for kind in ("markdown", "caption", "text") for element in app.get(kind)]
    return re.sub(r"\s+", " ", " ".join([text_of(drawn(app)), *words]))


def texts_in(app, tag, css_class=""):
    """The words of each element with this tag and class. Such elements must not nest."""
    opening = rf'<{tag} class="{css_class}[^>]*>' if css_class else rf"<{tag}\b[^>]*>"
    return [text_of(inner) for inner in re.findall(rf"{opening}(.*?)</{tag}>", drawn(app), re.DOTALL)]


def button(app, label):
    return next(button for button in app.button if button.label == label)


def click_drawn(app, label):
    """Click the first button with this text in our own HTML, and run. AppTest has no public way to do that."""
    for element in filter(_is_clickable, app):
        markup = json.loads(element.proto.json)["html"]
        if found := re.search(rf"data-click='([^']*)'[^>]*>{re.escape(label)}</button>", markup):
            return _send(app, element, "clicked", json.loads(found[1]))
    raise AssertionError(f"No button says {label!r}.")


def _send(app, element, event, value):
    states = app._tree.get_widget_states()
    events = json.dumps([{"event": event, "value": value}])
    states.widgets.add(id=_make_trigger_id(element.proto.id, "events"), json_trigger_value=events)
    return app._run(states)


def _search_box(app, key):
    return next(one for one in app if one.type == "bidi_component" and one.proto.id.endswith(f"-{key}"))


def search(app, key, query):
    """Type into a search box, and return what it then holds: "found", "suggestions", "covers" and more."""
    _send(app, _search_box(app, key), "query", query)
    return json.loads(_search_box(app, key).proto.json)


def enter(app, key, query):
    """Type into a search box, press Enter for its first match, and run."""
    first = search(app, key, query)["found"][0]
    return _send(app, _search_box(app, key), "picked", first["id"])
