import nbformat
from nbclient import NotebookClient

from rulerec.core.home import HOME


def test_the_tour_runs_and_stores_no_outputs():
    tour = nbformat.read(HOME / "docs" / "tour.ipynb", as_version=4)
    code = [cell for cell in tour.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    NotebookClient(tour, timeout=300, resources={"metadata": {"path": str(HOME)}}).execute()
    for cell in code:
        shown = [output["data"]["text/plain"] for output in cell.outputs if "data" in output]
        assert cell.outputs and not any(" object at 0x" in text for text in shown), cell.source
