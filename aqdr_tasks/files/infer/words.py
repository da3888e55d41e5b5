"""What people call their columns. A table's content comes first; these break its ties."""

import re

from aqdr_tasks.core.names import bare, word_set, words_of

TIME = word_set(
    """time datetime timestamp date utc dt ts epoch datum zeit zeitpunkt fecha data dataora tarih
    tid 時間 时间 日期 日付 年月日 日時 일시 측정일시 날짜 дата"""
)
YEAR = word_set("year yr yyyy ano any anno année jahr rok 年")
MONTH = word_set("month mon mm mes mese mois monat 月")
DAY = word_set("day dd dia giorno jour tag 日")
HOUR = word_set("hour hr hh hora ora heure stunde uhrzeit godzina uur 小時 小时 時 时 시 시간")
MINUTE = word_set("minute minuto")
START = word_set("start starting begin beginning from début inicio inizio von beginn hourstart")
END = word_set("end ending to stop fin fine final bis ende hasta hourend til konec koniec he")
# Times at which something other than the measuring happened
OTHER_TIME = word_set(
    "change modified updated inserted received result resulttime downloaded max min peak extrem"
)
DURATION = word_set("duration sampleduration averagingtime aggtype avgperiod averagingperiod")
VARIABLE = word_set(
    """variable pollutant parameter parametername param species specie airpollutant polluant
    Schadstoff Komponente component contaminante contaminant parametro inquinante magnitud
    poluente 測項 项目 항목"""
)
VALUE = word_set(
    """value concentration conc measurement reading valeur valor valore Wert Messwert waarde
    concentración Konzentration wartość"""
)
UNIT = word_set(
    """unit units uom unité unidad unidade unitats unità eenheid yksikkö enhet birim Einheit
    jednostka 單位 单位 단위"""
)
FLAG = word_set(
    """flag flags status qc qa qaqc quality validity validation valid invalid isvalid isinvalid
    validité qualité validez validado validità válido valide stato estado Gültigkeit gültig giltig
    gyldig geldig ważny platnost geçerli достоверность excluded nullcode 有効フラグ フラグ
    상태 状态"""
)
LATITUDE = ("lat", "latitude", "latitud", "latitudine", "sitelatitude")
LONGITUDE = ("lon", "longitude", "lng", "long", "longitud", "longitudine", "sitelongitude")
# These describe a station, and so hold at any time.
PLACE = word_set(f"{' '.join(LATITUDE + LONGITUDE)} elevation altitude altitud height")
# The highest that each part of a calendar can be
CALENDAR = ((YEAR, 2100), (MONTH, 12), (DAY, 31), (HOUR, 2400), (MINUTE, 59))
# Numbers that place, count or qualify a row
NO_SERIES = (PLACE | TIME) | word_set(
    """second week weekday dayofweek dayofyear doy index row record recno nr unnamed0 draw lower
    upper gmtoffset utcoffset offset datacapture"""
)
ANNOTATION = (UNIT | FLAG) | word_set(
    """imputed lower upper verification qualifier qualifiers uncertainty coverage complete validated
    completeness dekning Verfügbarkeit qn"""
)
INSTRUMENT = word_set("poc sensor sensors instrument monitor device channel samplingpoint method")
SUMMARY = re.compile(
    r"(daily |monthly )?(min|max|mean|avg|average|median|total|sum|count|num|std|media|moyenne"
    r"|mittel|promedio|data ?\[)(imum|imo|wert| ?date| ?time|%\])?:?|.*(最高|最低|平均).*",
    re.IGNORECASE,
)

_ASIAN_ID = "코드|コード|代碼|代码|編號|编号|编码"
_ID = f"ids?|code|codi|codigo|codice|cod|kod|no|num|number|nr|index|{_ASIAN_ID}"
_NAME = "name|nom|nome|nombre|nazwa|명|名|名称|名稱"
_STATION = (
    "station|stn|site|location|estacion|estacio|estacao|stazione|stacj[ai]|messstelle|"
    "istasyon|stasiun|stanice|matplats|malestasjon|meetstation|locatie|poste|"
    "監測站|监测站|监测点|站点|測站|測定局|측정소|станция"
)
_SENSOR = "sensor|sensore|device|monitor|samplingpoint|macaddress"
_IDENTIFIER = word_set(f"{_ID.replace('|', ' ')} id ids poc fips mdl lod loq aqsid") - {"index"}
_CODE_OF = word_set("id code cod codi codigo codice kod")


def station_rank(heading: str) -> tuple[int, str] | None:
    """For a heading of stations: 0 for a site or 1 for a sensor, and "id", "name" or ""."""
    for rank, nouns in enumerate((_STATION, _SENSOR)):
        affix = f"(?:({_ID})|({_NAME}))?"
        pattern = f"{affix}(?:de|du|la)*(?:airquality|monitoring|local|aqs)?(?:{nouns})s?{affix}"
        if match := re.fullmatch(pattern, bare(heading)):
            return rank, "id" if match[1] or match[3] else "name" if match[2] or match[4] else ""
    return None


def is_identifier(heading: str) -> bool:
    """Whether it is that of an identifier, a code or a limit of detection."""
    words = words_of(heading)
    is_numbered = bool(words) and (words[-1] in _IDENTIFIER or words[0] in _CODE_OF)
    if words[-1:] == ("no",):  # "No" counts rows, but "NO" and "no" are nitric oxide
        return "No" in heading or "serial" in words
    pattern = f"detectionlimit|limitof(detection|quantification)|({_ASIAN_ID})$"
    return is_numbered or bool(re.search(pattern, bare(heading)))


def mentions(heading: str, words: frozenset[str]) -> bool:
    return bare(heading) in words or not words.isdisjoint(words_of(heading))
