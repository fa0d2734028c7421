import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pooch
import pytest

from deap_hc.datasets import load_dataset, load_pgsb, published

HEADER = "@relation r\n@attribute AA numeric\n@attribute c hierarchical 1,1/1,1/1/2\n@data\n"


@pytest.fixture
def source(tmp_path, monkeypatch):
    """Ten small folds on a loopback server, which stands in for the public source."""
    folder, sums = tmp_path / "te", tmp_path / "checksums.txt"
    folder.mkdir()
    files = {f"mips{i}testatt.arff": f"{HEADER}{i},1/1/2\n{i},1\n".encode() for i in range(1, 11)}
    for name, content in files.items():
        (folder / name).write_bytes(content)
    sums.write_text("".join(f"{n} {hashlib.sha256(c).hexdigest()}\n" for n, c in files.items()))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.delenv("DEAP_HC_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(published, "SOURCE", f"http://127.0.0.1:{server.server_port}/")
    monkeypatch.setattr(published, "CHECKSUMS", sums)
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    yield folder
    server.shutdown()
    server.server_close()


def go_offline(monkeypatch, closed):
    closed.bind(("127.0.0.1", 0))
    monkeypatch.setattr(published, "SOURCE", f"http://127.0.0.1:{closed.getsockname()[1]}/")


def test_the_data_is_downloaded_once(source, monkeypatch):
    data = load_pgsb()
    assert [data.X["AA"][test].tolist() for _, test in data.folds] == [[i, i] for i in range(1, 11)]
    assert data.folds[0][0].tolist() == list(range(2, 20))
    assert (data.name, data.y[0], data.hierarchy.name("1/1/2")) == ("pgsb", "1/1/2", "Gypsy")
    with socket.socket() as closed:
        go_offline(monkeypatch, closed)
        assert load_dataset("PGSB").X.equals(data.X)


def test_offline(source, monkeypatch):
    with socket.socket() as closed:
        go_offline(monkeypatch, closed)
        with pytest.raises(OSError, match=r"Could not download.*offline.*DEAP_HC_DATA"):
            load_pgsb()


def test_a_changed_file_is_not_kept(source, tmp_path):
    (source / "mips1testatt.arff").write_text(HEADER + "0,1\n")
    with pytest.raises(OSError, match="checksum"):
        load_pgsb()
    assert not list((tmp_path / "cache" / "te").iterdir())


def test_a_local_copy_needs_no_download(source, tmp_path, monkeypatch):
    monkeypatch.setenv("DEAP_HC_DATA", str(tmp_path))
    assert len(load_pgsb().y) == 20
    with pytest.raises(FileNotFoundError, match=r"DEAP_HC_DATA.*repbase1testatt"):
        load_dataset("repbase")
    with pytest.raises(ValueError, match="built in"):
        load_dataset("pgsb", target="AA")
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(("name", "rows", "nodes"), [("pgsb", 18678, 14), ("repbase", 34559, 31)])
def test_the_real_data(data_dir, name, rows, nodes):
    data = load_dataset(name)
    assert (data.X.shape, len(data.hierarchy), len(data.folds)) == ((rows, 336), nodes, 10)
    assert np.concatenate([test for _, test in data.folds]).tolist() == list(range(rows))


def test_the_checksums_are_those_of_the_real_files(data_dir):
    sums = dict(map(str.split, published.CHECKSUMS.read_text().splitlines()))
    assert sums == {path.name: pooch.file_hash(path) for path in data_dir.glob("te/*.arff")}
