"""An item's name as a way to the Items page."""

from markupsafe import Markup

from rulerec.core.arrays import Id


def item_link(item_id: Id, label: str) -> Markup:
    """The label, escaped. In the app, a click on it opens that item on the Items page.

    It is no `<a>`, since loading another address would start a new session and lose an upload.
    """
    return Markup('<span class="rr-item" role="link" tabindex="0" data-item="{}">{}</span>').format(
        item_id, label
    )
