import pytest

from schemas.problems import Refusal
from schemas.reading import ReadOptions
from workers.tables.reading.upload import read_file


@pytest.fixture
def read(tmp_path):
    """Reads text or bytes; gives the columns as lists, with times as ISO text, and the notes as one string."""

    def read(content, **options):
        (path := tmp_path / "upload").write_bytes(content.encode() if isinstance(content, str) else content)
        table, annotations = read_file(path, ReadOptions(**options))
        columns = {name: [_plain(cell) for cell in cells] for name, cells in table.to_pydict().items()}
        return columns, " ".join(annotations.notes)

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, **options):
        with pytest.raises(Refusal) as caught:
            read(content, **options)
        return caught.value.detail

    return refusal


@pytest.fixture
def column(read):
    """Reads cells as one column of a table with semicolons."""

    def column(cells, name="x", **options):
        return read(f"id;{name}\n" + "".join(f"{row};{cell}\n" for row, cell in enumerate(cells)), **options)[0][name]

    return column


def _plain(cell):
    return cell.isoformat().removesuffix("T00:00:00") if hasattr(cell, "isoformat") else cell
