import gzip

import pytest
from support import marked, save

import sortal
from sortal import SortalError
from sortal.files import replacing

RECORDS = [marked(f"[Zoë] wrote part {number} 😀.", "/person") for number in range(2000)]


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_records_come_back_and_a_cut_off_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"data.jsonl{suffix}"
    sortal.write(RECORDS, path)
    assert list(sortal.read(path)) == RECORDS
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(SortalError, match="cut off" if suffix else "line 2000"):
        list(sortal.read(path))


def test_compression_is_known_by_content(tmp_path):
    (tmp_path / "data").write_bytes(gzip.compress(b'{"text": "a"}\n'))
    assert list(sortal.read(tmp_path / "data")) == [{"text": "a"}]


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_other_encodings_are_refused_by_line(tmp_path, encoding, line):
    (tmp_path / "a.txt").write_bytes("plain\ncafé\n".encode(encoding))
    with pytest.raises(SortalError, match=f"line {line}: this is not UTF-8"):
        list(sortal.read(tmp_path / "a.txt"))


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = save(tmp_path / "out.jsonl", "old")
    with pytest.raises(SortalError):
        sortal.write(sortal.read([*RECORDS, {"text": 1}]), path)
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_replaced_file_stays_private(tmp_path):
    path = save(tmp_path / "out.jsonl", "old")
    path.chmod(0o600)
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_folder_is_read_in_order_without_hidden_files(tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("b/one.txt", "a.txt", ".DS_Store"):
        save(tmp_path / name, name)
    assert [record["text"] for record in sortal.read(tmp_path)] == ["a.txt", "b/one.txt"]
