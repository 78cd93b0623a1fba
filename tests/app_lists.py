import re
from html import unescape

from app_text import texts_in


def lists_on(app):
    """The titles of each ranked list on an AppTest's page, without those that are marked as gone."""
    markup = "".join(element.proto.body for element in app.main.get("html"))
    lists = re.findall(r'<ol class="rr-list">(.*?)</ol>', markup, re.S)
    return [
        [unescape(title) for title in re.findall(r"<b>\d+</b><span><span [^>]*>(.*?)<", rows)]
        for rows in lists
    ]


def card_titles(app):
    """The titles on the opening page's cards."""
    return texts_in(app, "span", "rr-title")
