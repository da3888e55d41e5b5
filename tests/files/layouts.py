"""One simulated network, and the many ways in which a publisher might lay it out."""

import csv
import io
from dataclasses import dataclass

import numpy as np
import pandas as pd

STATIONS = {"Elm Park": "0101", "Müller Weg": "0207", "Quay": "0315"}
UNITS = {"NO2": "ppb", "O3": "ppb", "PM2.5": "µg/m³"}
STARTS = pd.date_range("2024-02-27", periods=91, freq="h")
HOUR = pd.Timedelta(hours=1)

# Date, hour, station, its code, variable, value, unit, flag. aqdr knows none of the last language.
HEADINGS = {
    "English": "Date,Hour,Site,Site ID,Parameter,Value,Unit,Status",
    "French": "Date,Heure,Nom site,Code site,Polluant,Valeur,Unité,Qualité",
    "German": "Datum,Uhrzeit,Messstelle,Stationscode,Schadstoff,Messwert,Einheit,Gültigkeit",
    "Spanish": "FECHA,HORA,ESTACION,COD_ESTACION,CONTAMINANTE,VALOR,UNIDAD,ESTADO",
    "Chinese": "日期,小时,站点,站点编号,项目,浓度,单位,标识",
    "Welsh": "Dyddiad,Awr,Gorsaf,,Llygrydd,Gwerth,Uned,Dilysrwydd",
}
SHAPES = ("tidy", "variables across", "stations across", "series across", "two header rows")
SHAPES += ("hours across", "a file for each station", "a block for each station")
UNIT_PLACES = ("label", "column", "row", "title")
PERIODS = ("start", "hour 1 to 24", "hour ending in title", "start and end", "UTC")
DATES = ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%Y/%m/%d")
TITLES = ([], [["Air quality data"], []], [["Downloaded", "2024-06-01 10:00"], ["Source", "City"]])
FOOTERS = ([], [[], ["Data are provisional."]], [["Minimum", "1"], ["Maximum", "99"], ["Avg", "5"]])


def network():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([STATIONS, UNITS, STARTS], names=["site", "gas", "start"])
    level = 30 + 10 * np.sin(np.arange(len(index)) * np.pi / 12)
    values = pd.Series((level + rng.normal(0, 2, len(index))).round(1), index)
    return values.mask(rng.random(len(index)) < 0.05)


@dataclass(frozen=True)
class Layout:
    shape: str
    language: str
    unit_place: str
    period: str
    date_format: str
    title: list
    footer: list
    separator: str
    is_date_apart: bool
    is_newest_first: bool
    has_codes: bool
    has_flags: bool

    def files(self):
        """Each one's text, by its name."""
        values = network()
        if self.shape == "a file for each station":
            tables = {f"{site}_2024.csv": self._table(values.loc[[site]]) for site in STATIONS}
        elif self.shape == "a block for each station":
            blocks = (
                [["Station", site], *self._table(values.loc[[site]]), []] for site in STATIONS
            )
            tables = {"in.csv": [row for block in blocks for row in block]}
        else:
            tables = {"in.csv": self._table(values)}
        return {name: self._text(self.title + rows + self.footer) for name, rows in tables.items()}

    def _table(self, values):
        *_, station, code, variable, value, unit, flag = HEADINGS[self.language].split(",")
        across = {
            "tidy": [],
            "hours across": [],
            "stations across": ["site"],
            "series across": ["site", "gas"],
            "two header rows": ["site", "gas"],
        }.get(self.shape, ["gas"])
        place = self.unit_place
        if place == ("column" if "gas" in across else "row"):
            place = "label"
        label = {gas: f"{gas} ({UNITS[gas]})" if place == "label" else gas for gas in UNITS}

        if self.shape == "hours across":
            days = values.index.get_level_values("start")
            keys = [
                *map(values.index.get_level_values, ("site", "gas")),
                days.normalize(),
                days.hour,
            ]
            wide = values.set_axis(
                pd.MultiIndex.from_arrays(keys, names=[*values.index.names, "h"])
            )
            wide = wide.unstack().rename(columns=lambda hour: f"H{hour + 1:02}")
        else:
            wide = values.unstack(across) if across else values.to_frame(value)
        wide = wide.sort_index(level="start", ascending=not self.is_newest_first)
        rows = wide.index.to_frame(index=False)

        left = self._times(rows["start"])
        if "site" in rows and "each station" not in self.shape:
            left |= {code: rows["site"].map(STATIONS)} if self.has_codes and code else {}
            left[station] = rows["site"]
        if "gas" in rows:
            left[variable] = rows["gas"].map(label)
            left |= {unit: rows["gas"].map(UNITS)} if place == "column" else {}
        cells = wide.to_numpy()
        right = []
        if self.shape == "tidy" and self.has_flags:  # an invalid number stands in each gap
            right = [np.where(np.isnan(cells[:, 0]), "invalid", "valid")]
            cells = np.nan_to_num(cells, nan=41.5)

        top, pad = [], [""] * len(left)
        if place == "title":
            top.append(["Units: NO2 in ppb, O3 in ppb, PM2.5 in µg/m3"])
        if self.period == "hour ending in title" and self.shape != "hours across":
            top.append(["All data are hour ending"])
        gases = [one[-1] if across[1:] else one for one in wide.columns]
        headings = [label.get(gas, gas) for gas in gases]
        if self.shape == "series across":
            headings = [f"{site} {label[gas]}" for site, gas in wide.columns]
        if self.shape == "two header rows":
            top.append(pad + [site * (gas == "NO2") for site, gas in wide.columns])
        top.append([*left, *headings, *[flag] * len(right)])
        if place == "row":
            top.append(pad + [UNITS[gas] for gas in gases])
        mark = "," if self.separator == ";" else "."
        texts = [["" if np.isnan(n) else str(n).replace(".", mark) for n in c] for c in cells.T]
        return top + [list(row) for row in zip(*left.values(), *texts, *right, strict=True)]

    def _times(self, starts):
        date, hour, *_ = HEADINGS[self.language].split(",")
        if self.shape == "hours across":
            return {date: starts.dt.strftime(self.date_format)}
        if self.period == "UTC":
            return {date: starts.dt.strftime("%Y-%m-%dT%H:%M:%SZ")}
        if self.period == "start and end":
            form = f"{self.date_format} %H:%M"
            return {"To": (starts + HOUR).dt.strftime(form), "From": starts.dt.strftime(form)}
        times = starts + HOUR * int(self.period == "hour ending in title")
        days = times.dt.strftime(self.date_format)
        clocks = (times.dt.hour + (self.period == "hour 1 to 24")).map("{:02}:00".format)
        return {date: days, hour: clocks} if self.is_date_apart else {date: days + " " + clocks}

    def _text(self, rows):
        text = io.StringIO()
        csv.writer(text, delimiter=self.separator, lineterminator="\n").writerows(rows)
        return text.getvalue()
