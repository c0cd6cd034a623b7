from pathlib import Path

import nbformat
from nbclient import NotebookClient

from tests.pictures.looking import elements, needs_dot

NOTEBOOK = Path(__file__).parents[2] / "examples" / "pictures.ipynb"


@needs_dot
def test_the_notebook_runs_and_every_cell_shows_something_rich(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in notebook.cells:
        if cell.cell_type == "code":
            shown = cell.outputs[-1].data
            if cell.source.endswith("\nverdict"):
                assert "refuted" in shown["text/html"]
            elif "text/html" in shown:
                assert "<img" in shown["text/html"]
            else:
                assert elements(shown["image/svg+xml"].encode())
