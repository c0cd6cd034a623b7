from functools import partial

import pytest

from tests.formats.machine_files import read_text


@pytest.fixture
def read(tmp_path):
    """Read text as a file that has no extension."""
    return partial(read_text, tmp_path)
