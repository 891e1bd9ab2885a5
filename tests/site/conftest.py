import subprocess

import pytest

from operations.postgres import install


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=natmem -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([install.programs() / "openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    return folder
