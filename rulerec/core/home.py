"""Where the app's files and the samples are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent

# A wheel carries them inside the package; a checkout has them beside it.
HOME = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
SAMPLES_FOLDER = HOME / "data" / "samples"
