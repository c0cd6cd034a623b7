import os

import pytest
from hypothesis import settings

# The arrays in the tests are small, and the test processes already share the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture
def hardwire_cli(tmp_path, monkeypatch):
    """Run the command in an empty folder. Any traceback fails the test."""
    from click.testing import CliRunner

    from hardwire.cli import FAULT, main

    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, stdin=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code != FAULT, result.stderr
        return result

    return invoke
