"""What XML cannot hold."""

import re

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def xml_text(text: str) -> str:
    """Spells out each character that XML forbids, as JSON would."""
    return NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
