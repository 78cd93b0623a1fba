"""Shows HTML that was drawn in Python, and hands the clicks on it back."""

from collections.abc import Callable

from rulerec.ui.common import components

# What a clicked element holds in its `data-click` attribute, such as {"item": "593"}.
Click = dict[str, str]

_MARKUP = '<div class="rr-clickable"></div>'


def show(html: str, key: str, on_click: Callable[[Click], None] | None = None) -> Click | None:
    """Show markup whose text is already escaped, and return the click that started this run, if any.

    `on_click` is called before the run, so what it changes is drawn at once. One such element paints much
    sooner than a row of Streamlit's buttons, and a click names what was clicked, not its position.
    """
    events = components.show(
        "clickable", _MARKUP, key=key, data={"html": str(html)}, on={"clicked": on_click}
    )
    return events.get("clicked")
