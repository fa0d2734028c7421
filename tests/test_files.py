import os
import threading

import pytest

from deap_hc._files import atomic_write

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")


def write(path, text, error=None):
    with atomic_write(path) as file:
        file.write(text)
        if error:
            raise error


def test_text_is_utf8_with_newlines_as_given(tmp_path):
    write(tmp_path / "out", "é\r\n\n")
    assert (tmp_path / "out").read_bytes() == "é\r\n\n".encode()


@pytest.mark.parametrize("error", [KeyboardInterrupt, OSError])
def test_a_failure_leaves_the_old_content_and_no_draft(tmp_path, error):
    write(tmp_path / "out", "old")
    with pytest.raises(error):
        write(tmp_path / "out", "new", error)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out", "old")]


def test_errors_name_the_path_that_was_asked_for(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match=r"no folder .*absent"):
        write(tmp_path / "absent" / "out", "")
    with pytest.raises(OSError, match=tmp_path.name):
        write(tmp_path, "")

    def refuse(path, *args, **options):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr("deap_hc._files.open", refuse, raising=False)
    with pytest.raises(PermissionError, match=r"model\.json"):
        write(tmp_path / "model.json", "")


@posix
def test_links_and_permissions_are_kept(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    write(link, "new")
    assert link.is_symlink()
    assert (target.read_text(), target.stat().st_mode & 0o777) == ("new", 0o600)


@posix
def test_a_pipe_is_written_through(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write, args=(pipe, "text"), daemon=True).start()
    assert pipe.read_text() == "text"
    assert pipe.is_fifo()
