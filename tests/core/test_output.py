import errno
import io
import os

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hyeto.core.csv_text import csv_bytes
from hyeto.core.errors import InputError
from hyeto.core.output import check_folder, write_files


def test_text_that_a_spreadsheet_would_run_is_kept_as_text():
    table = pd.DataFrame(
        {"station": ["=1+1", "-x", "Perth", None], "@cmd": [-1.5, 0.0, None, -1e-9]}
    )
    assert csv_bytes(table) == b"station,'@cmd\n'=1+1,-1.5\n'-x,0\nPerth,\n,0\n"


@given(
    st.lists(
        st.tuples(
            st.text(
                'a ,"\n\r;é',
            ).map("a".__add__),
            st.floats(-1e9, 1e9) | st.just(float("nan")),
        ),
        min_size=1,
    )
)
def test_pandas_reads_back_what_was_written(rows):
    table = pd.DataFrame(rows, columns=['a, "name"', "x"]).assign(
        whole=2.0, count=3, flag=True, date=pd.Timestamp("1850-02-28")
    )
    read = pd.read_csv(io.BytesIO(csv_bytes(table)), parse_dates=["date"])
    pd.testing.assert_frame_equal(read, table, atol=1e-6)


def test_a_full_disk_leaves_earlier_outputs_as_they_were(tmp_path, monkeypatch):
    write_files(tmp_path, {"a.csv": b"old", "b.csv": b"old"})
    room = iter([True, False])

    def fsync(_):
        if not next(room):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space"):
        write_files(tmp_path, {"a.csv": b"new", "b.csv": b"new"})
    assert {p.name: p.read_bytes() for p in tmp_path.iterdir()} == {
        "a.csv": b"old",
        "b.csv": b"old",
    }


def test_an_input_is_never_replaced_or_removed(tmp_path):
    source = tmp_path / "record.csv"
    source.write_bytes(b"mine")
    with pytest.raises(InputError, match="is an input"):
        write_files(tmp_path, {"first.csv": b"x", "record.csv": b"x"}, inputs=[source])
    write_files(tmp_path, {"other.csv": b"x", "record.csv": b"mine"})
    rerun = {"stale": ["record.csv"], "always": ["other.csv"]}
    write_files(tmp_path, {"other.csv": b"x"}, inputs=[source], **rerun)
    assert source.read_bytes() == b"mine"
    assert not (tmp_path / "first.csv").exists()


def test_a_folder_under_a_file_is_refused_beforehand(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        check_folder(tmp_path / "file" / "out")


@pytest.mark.parametrize("name", ["=plain", "needs, quotes"])
def test_a_long_table_reads_back_like_a_short_one(name):
    row = {
        "s": name,
        "date": pd.Timestamp("2020-02-29"),
        "x": 1 / 3,
        "gap": float("nan"),
        "b": True,
    }
    short = pd.DataFrame([row])
    long = csv_bytes(short.loc[[0] * 200_001]).splitlines()
    assert long[:2] == csv_bytes(short).splitlines()
    assert len(long) == 200_002


def test_the_drafts_of_a_run_killed_long_ago_are_cleared(tmp_path):
    for name in ".writing-old", ".writing-now":
        (tmp_path / name).mkdir()
        (tmp_path / name / "0").touch()
    os.utime(tmp_path / ".writing-old", (0, 0))
    write_files(tmp_path, {"a.csv": b"x"})
    assert {path.name for path in tmp_path.iterdir()} == {".writing-now", "a.csv"}
