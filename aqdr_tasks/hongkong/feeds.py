"""The five feeds."""

from dataclasses import dataclass

from aqdr_tasks.config.addresses import below
from aqdr_tasks.config.settings import Settings


@dataclass(frozen=True)
class Feed:
    name: str
    file_name: str

    def address(self, settings: Settings) -> str:
        return settings.epd_url if self is EPD else below(settings.hko_url, self.file_name)

    @property
    def catalogued(self) -> tuple[str, ...]:
        """The addresses under which the archive files this feed, wherever we fetch it from."""
        address = self.address(Settings.model_construct())
        # EPD's was catalogued with http:// until some date between 2019 and 2025.
        return (address, address.replace("https:", "http:")) if self is EPD else (address,)


EPD = Feed("epd", "24pc_Eng.xml")
FEEDS = (
    EPD,
    Feed("temperature", "latest_1min_temperature.csv"),
    Feed("pressure", "latest_1min_pressure.csv"),
    Feed("humidity", "latest_1min_humidity.csv"),
    Feed("wind", "latest_10min_wind.csv"),
)
