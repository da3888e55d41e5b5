import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.statistics.samples import POSITIONS, network, with_gaps


def test_a_range_of_a_table_is_cut_after_filling():
    frame = with_gaps(network(40))
    whole = aqdr_tasks.exposure(frame, method="linear")
    part = aqdr_tasks.exposure(frame, method="linear", start="2025-12-10", end="2025-12-20")
    expected = whole[whole.date.astype(str).between("2025-12-10", "2025-12-20")]
    pd.testing.assert_frame_equal(part, expected.reset_index(drop=True))
    assert set(aqdr_tasks.summary(frame, method="linear", start="2026-01-01").year) == {2026}


def test_twin_instruments_count_once():
    frame = network(5).filter(like="NO2").iloc[:, :3]
    tidy = pd.concat(
        pd.DataFrame({"station": station, "POC": instrument, "NO2": frame.iloc[:, column]})
        for column, (station, instrument) in enumerate([("A", 1), ("A", 2), ("B", 1)])
    )
    expected = (frame @ [0.25, 0.25, 0.5]).resample("D").mean()
    found = aqdr_tasks.exposure(tidy)
    np.testing.assert_allclose(found.value, expected)
    assert set(found.stations) == {2}


def test_different_variables_are_never_averaged():
    frame = network(5).iloc[:, :3].set_axis(["NO2", "benzene", "CO2"], axis=1)
    found = aqdr_tasks.exposure(frame).groupby("pollutant").value.mean()
    assert found.to_dict() == pytest.approx(frame.mean().to_dict())


def test_the_territory_does_not_jump_when_a_station_opens():
    truth = network(120).filter(like="NO2")
    late = truth.copy()
    late.iloc[: 24 * 70, 3] = np.nan
    found = aqdr_tasks.exposure(late, method="linear")[:30]
    expected = truth.mean(axis=1).resample("D").mean()[:30].to_numpy()
    assert found.value.mean() == pytest.approx(expected.mean(), rel=0.03)
    assert set(found.stations) == {3}
    assert ((found.lower <= expected) & (expected <= found.upper)).mean() > 0.7


def test_a_place_takes_its_neighbours_air_with_the_error_of_interpolating():
    frame = network(20).filter(like="NO2")
    places = pd.DataFrame({"place": ["A", "middle"], "lat": [22.3, 22.35], "lon": [114.1, 114.15]})
    found = aqdr_tasks.exposure(frame, places, stations=POSITIONS).set_index("place")
    daily = frame.resample("D").mean()
    np.testing.assert_allclose(found.value["A"], daily.iloc[:, 0], rtol=1e-4)
    np.testing.assert_allclose(found.value["middle"], daily.mean(axis=1), rtol=1e-3)
    widths = (found.upper - found.lower) / found.value
    assert widths["A"].max() < 0.1 < 0.3 < widths["middle"].min()
    with pytest.raises(InputError, match="'middle' is 97 km from the nearest monitor"):
        aqdr_tasks.exposure(frame, places.assign(lat=[22.3, 23.27]), stations=POSITIONS)
