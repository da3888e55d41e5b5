import numpy as np
import pandas as pd
import pytest

import aqdr_tasks
from aqdr_tasks.core.errors import InputError
from tests.files.support import read


def sensor(seed=0, hours=48):
    """Simulated, with a reading every two or three minutes."""
    rng = np.random.default_rng(seed)
    seconds = np.cumsum(rng.integers(140, 160, hours * 24))
    times = pd.Timestamp("2024-05-01") + pd.to_timedelta(seconds, "s")
    return pd.DataFrame({"time": times, "PM2.5": rng.lognormal(2.5, 0.3, len(times)).round(1)})


def test_readings_off_any_grid_are_refused_with_advice_that_works(aqdr):
    frame = pd.concat([sensor(0).assign(site="a"), sensor(1).assign(site="b")])
    frame.sample(frac=1, random_state=0).to_csv("in.csv", index=False)
    assert "--average 1h" in aqdr("fill", "in.csv", "-o", "out.csv").err
    assert aqdr("fill", "in.csv", "-o", "out.csv", "--average", "1h").code == 0
    result = pd.read_csv("out.csv", parse_dates=["time"]).query("`PM2.5_status` == 'measured'")
    expected = frame.groupby(["site", frame["time"].dt.floor("h")])["PM2.5"].mean()
    result = result.set_index(["site", "time"])["PM2.5"]
    assert len(result) == 96
    np.testing.assert_allclose(result, expected[result.index])


@pytest.mark.parametrize(("kept", "mean"), [(9, 14.0), (8, np.nan)])
def test_a_mean_needs_three_quarters_of_its_step(kept, mean):
    times = pd.date_range("2024-05-01", periods=36, freq="5min")
    frame = pd.DataFrame({"time": times, "NO2": np.arange(36) % 12 + 10.0})
    values = read(frame.drop(range(12 + kept, 24)), average="1h").panel.values[:, 0]
    np.testing.assert_array_equal(values, [15.5, mean, 15.5])


def test_codes_invalid_readings_and_repeated_rows_enter_no_mean():
    times = pd.date_range("2024-05-01", periods=36, freq="5min")
    frame = pd.DataFrame({"time": times, "NO2": np.arange(36) % 12 + 10.0, "flag": "ok"})
    frame.loc[0, "NO2"], frame.loc[12, "flag"] = -999, "invalid"
    values = read(pd.concat([frame, frame[-1:]]), average="1h").panel.values[:, 0]
    assert values.tolist() == [16, 16, 15.5]


def test_the_end_of_a_period_belongs_to_the_step_that_it_ends():
    times = pd.date_range("2024-05-01 00:15", periods=9, freq="15min")
    frame = pd.DataFrame({"Time ending": times, "NO2": np.arange(9) + 10.0})
    panel = read(frame, average="1h").panel
    assert (panel.start, *panel.values[:2, 0]) == (np.datetime64("2024-05-01"), 11.5, 15.5)


def test_a_day_is_that_of_the_zone():
    times = pd.date_range("2024-07-01 08:00", periods=48, freq="h", tz="UTC")
    frame = pd.DataFrame({"time": times, "NO2": np.arange(48) + 10.0})
    panel = read(frame, average="1d", timezone="America/Los_Angeles").panel
    assert (panel.start, *panel.values[:, 0]) == (np.datetime64("2024-07-01"), 21.5, 45.5)


def test_directions_either_side_of_north_average_to_north():
    times = pd.date_range("2024-05-01", periods=12, freq="10min")
    frame = pd.DataFrame({"time": times, "wind_direction": [350.0, 20] * 6})
    np.testing.assert_allclose(read(frame, average="1h").panel.values[:, 0], [5, 5])


def test_a_sample_every_sixth_day_is_a_day_s_mean():
    frame = pd.DataFrame({"date": pd.date_range("2024-01-01", periods=9, freq="6D"), "PM10": 20.5})
    with pytest.raises(InputError, match="--average 1d"):
        read(frame)
    assert np.flatnonzero(read(frame, average="1d").panel.values == 20.5).tolist() == [
        *range(0, 49, 6)
    ]


@pytest.mark.parametrize(
    ("step", "message"), [("7min", "divides a day"), ("soon", "divides a day"), ("1min", "longer")]
)
def test_a_step_that_cannot_be_had_is_refused(step, message):
    with pytest.raises(InputError, match=message):
        aqdr_tasks.fill(sensor(), average=step)
