import pytest


@pytest.fixture
def bring(command, tmp_path):
    """`turnproof import` on a file with this content."""

    def import_file(content, *options, name="tests.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("import", tmp_path / name, *options)

    return import_file
