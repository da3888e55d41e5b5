"""Whatever its layout, a network reads back the same."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import aqdr_tasks
from aqdr_tasks.api.filling import fill_network, fill_options
from tests.files import layouts
from tests.files.support import accepted, read

ANY_LAYOUT = st.builds(
    layouts.Layout,
    shape=st.sampled_from(layouts.SHAPES),
    language=st.sampled_from(list(layouts.HEADINGS)),
    unit_place=st.sampled_from(layouts.UNIT_PLACES),
    period=st.sampled_from(layouts.PERIODS),
    date_format=st.sampled_from(layouts.DATES),
    title=st.sampled_from(layouts.TITLES),
    footer=st.sampled_from(layouts.FOOTERS),
    separator=st.sampled_from(",;\t"),
)
TRUTH = layouts.network().unstack(["site", "gas"])


def saved(layout, folder):
    for name, text in layout.files().items():
        Path(folder, name).write_text(text, "utf-8")
    return sorted(Path(folder).iterdir())


def assert_is_the_network(network):
    assert sorted(network.panel.series) == sorted(TRUTH.columns)
    values = accepted(network).set_axis(network.local_times[:, 0]).dropna(how="all")
    np.testing.assert_array_equal(values.index, TRUTH.index)
    np.testing.assert_array_equal(values[TRUTH.columns], TRUTH)
    for one in network.records.facts:
        assert one.unit.value == layouts.UNITS[one.variable.value]


@settings(max_examples=200)
@given(ANY_LAYOUT)
def test_any_layout_gives_the_same_network(layout):
    with tempfile.TemporaryDirectory() as folder:
        assert_is_the_network(read(saved(layout, folder)))


@given(ANY_LAYOUT)
def test_so_does_its_saved_description(layout):
    with tempfile.TemporaryDirectory() as folder:
        paths = saved(layout, folder)
        aqdr_tasks.inspect(paths).save(Path(folder, "network.toml"))
        assert_is_the_network(read(paths, network=Path(folder, "network.toml")))
        again = aqdr_tasks.fill(paths, "linear", network=Path(folder, "network.toml"))
        pd.testing.assert_frame_equal(again, aqdr_tasks.fill(paths, "linear"))


@given(ANY_LAYOUT, st.sampled_from(["csv", "parquet", "xlsx"]))
def test_so_does_its_fill(layout, suffix):
    with tempfile.TemporaryDirectory() as folder:
        network, output = read(saved(layout, folder)), Path(folder, f"out.{suffix}")
        network.write(fill_network(network, fill_options("linear", None)), output)
        assert_is_the_network(read(output))
