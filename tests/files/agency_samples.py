"""Three simulated days in each agency's layout. In each, NO2 lacks a valid hour 30."""

from datetime import datetime, timedelta

HOURS = [datetime(2023, 5, 4) + timedelta(hours=hour) for hour in range(72)]
GAP = 30
NO2 = [20 + (hour * 7) % 13 for hour in range(72)]


def lines(header, row, skip=()):
    rows = (
        row(time, NO2[hour], hour == GAP) for hour, time in enumerate(HOURS) if hour not in skip
    )
    return "\n".join([header, *rows]) + "\n"


def days(header, start, cell):
    cells = [cell(value, hour == GAP) for hour, value in enumerate(NO2)]
    rows = (start(HOURS[first]) + "".join(cells[first : first + 24]) for first in (0, 24, 48))
    return "\n".join([header, *rows]) + "\n"


def later(time, hours):
    return time + timedelta(hours=hours)


# The text, and the station of its series
SAMPLES = {
    "US EPA AQS": (
        lines(
            "State Code,County Code,Site Num,Parameter Code,POC,Parameter Name,Date Local,"
            "Time Local,Date GMT,Time GMT,Sample Measurement,Units of Measure,MDL",
            lambda t, v, _: (
                f"06,001,0021,42602,1,Nitrogen dioxide (NO2),{t:%Y-%m-%d,%H:%M},"
                f"{later(t, 8):%Y-%m-%d,%H:%M},{v},Parts per billion,0.1"
            ),
            skip=[GAP],
        ),
        "06-001-0021",
    ),
    "US EPA AQS, API": (
        lines(
            "state_code,county_code,site_number,parameter_code,poc,parameter,date_local,time_local,"
            "sample_measurement,units_of_measure,sample_duration,detection_limit",
            lambda t, v, gap: (
                f"06,001,0021,42602,1,Nitrogen dioxide (NO2),{t:%Y-%m-%d,%H:%M},"
                f"{'' if gap else v},Parts per billion,1 HOUR,0.1"
            ),
        ),
        "06-001-0021",
    ),
    "AirNow-Tech": (
        lines(
            "Site,Site AQS,Param,POC,Date (LST),Time (LST),Value,Unit,QC Code",
            lambda t, v, gap: f"Elm,060010021,NO2,1,{t:%m/%d/%Y,%H:%M},{v},PPB,{9 * gap}",
        ),
        "Elm",
    ),
    "UK-AIR": (
        lines(
            "Data supplied by UK-AIR\nAll Data GMT hour ending\n,,Elm,,,,Oak,\n"
            "Date,time,Nitrogen dioxide,status,Ozone,status,Nitrogen dioxide,status",
            lambda t, v, gap: (
                f"{t:%d-%m-%Y},{t.hour + 1:02}:00,{v},{'S' if gap else 'RN'[v % 2]} "
                f"ugm-3,{70 - v},P ugm-3,{v + 3},R ugm-3"
            ),
        )
        + "End,,,,,,,\n",
        "Elm",
    ),
    "EEA": (
        lines(
            "Samplingpoint,Pollutant,Start,End,Value,Unit,AggType,Validity,Verification",
            lambda t, v, gap: f"XX/SPO-1,8,{t},{later(t, 1)},{v},ug.m-3,hour,{1 - 2 * gap},1",
        ),
        "XX/SPO-1",
    ),
    "OpenAQ archive": (
        lines(
            "location_id,sensors_id,location,datetime,lat,lon,parameter,units,value",
            lambda t, v, _: f"1,11,Elm,{t.isoformat()}+03:00,47.1,27.5,no2,µg/m³,{v}",
            skip=[GAP],
        ),
        "Elm",
    ),
    "China national hourly": (
        lines(
            "date,hour,type,1001A,1002A",
            lambda t, v, gap: (
                f"{t:%Y%m%d},{t.hour},NO2,{'' if gap else v},{v + 2}\n"
                f"{t:%Y%m%d},{t.hour},NO2_24h,{v + 1},{v + 4}"
            ),
        ),
        "1001A",
    ),
    "Taiwan": (
        days(
            "測站,日期,測項," + ",".join(f"{hour:02}" for hour in range(24)),
            lambda day: f"三重,{day:%Y/%m/%d} 00:00:00,NO2",
            lambda v, gap: f",{v}{'#' * gap}",
        ),
        "三重",
    ),
    "Madrid": (
        days(
            "PROVINCIA;MUNICIPIO;ESTACION;MAGNITUD;ANO;MES;DIA"
            + "".join(f";H{hour:02};V{hour:02}" for hour in range(1, 25)),
            lambda day: f"28;079;4;8;{day:%Y;%m;%d}",
            lambda v, gap: f";{v:05};{'N' if gap else 'V'}",
        ),
        "079-4",
    ),
    "Hong Kong EPIC": (
        lines(
            "日期,小时,监测站,NO2,FSP",
            lambda t, v, gap: f"{t:%Y-%m-%d},{t.hour + 1:02},沙田,{'N.A.' if gap else v},{v - 9}",
        ),
        "沙田",
    ),
}
