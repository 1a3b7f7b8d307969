import os
from pathlib import Path

import pytest


def _folder(variable):
    if not os.environ.get(variable) or not Path(os.environ[variable]).is_dir():
        pytest.skip(f"{variable} does not name a folder")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def data_folder():
    """The recordings of data_manifests/, already downloaded."""
    return _folder("SEPKIT_DATA")


@pytest.fixture(scope="session")
def reference_folder():
    """Mixtures with the scores that Loizou's programs give them."""
    return _folder("SEPKIT_REFERENCE")
