"""Settings: each field is also an `AQDR_*` variable."""

from typing import Any

from pydantic import Field, FilePath, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.methods import Method

_SHAPE_THE_ROWS = {
    "method",
    "use_weather",
    "max_days_unmeasured",
    "max_network_silence_hours",
    "capture_threshold",
}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AQDR_", env_ignore_empty=True, frozen=True)

    data_dir: str = Field("data", description="A folder, or `s3://bucket/prefix`")
    s3_endpoint_url: str | None = Field(None, description="Address of an S3-compatible service")

    epd_url: str = Field(
        "https://www.aqhi.gov.hk/epd/ddata/html/out/24pc_Eng.xml",
        description="Full address of the EPD XML",
    )
    hko_url: str = Field(
        "https://data.weather.gov.hk/weatherAPI/hko_data/regional-weather/",
        description="Base address of the four HKO CSV files",
    )
    archive_url: str = Field(
        "https://app.data.gov.hk/v1/historical-archive/",
        description="Base address of the historical archive API",
    )
    archive_pause_seconds: float = Field(0.35, ge=0, description="Pause between archive calls")
    ca_bundle: FilePath | None = Field(None, description="PEM file of certificates to trust")
    timeout_seconds: float = Field(10, gt=0, description="Longest wait for a server's next byte")
    retries: int = Field(2, ge=0, description="Further tries after a request fails")
    stale_after_hours: float = Field(
        3, gt=0, description="Age of a feed's newest reading at which someone should look"
    )

    method: Method = Field(Method.AUTO, description="How gaps are filled")
    use_weather: bool = Field(True, description="Whether weather informs the estimates")
    max_days_unmeasured: int = Field(
        30, ge=1, le=366, description="No estimate for a monitor unmeasured for longer"
    )
    max_network_silence_hours: int = Field(
        6, ge=0, le=24, description="No estimate where the whole network is silent for longer"
    )
    capture_threshold: float = Field(
        0.75, gt=0, le=1, description="Share of its hours that a daily or 8-hour mean needs"
    )

    @property
    def recipe(self) -> dict[str, Any]:
        """The settings that published rows depend on. No address, and so no secret, is one."""
        return self.model_dump(mode="json", include=_SHAPE_THE_ROWS)


def load_settings(**options: Any) -> Settings:
    """Read the environment, letting each option that is not None override it."""
    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = f"AQDR_{first['loc'][0]}".upper()
        raise InputError(f"{name} is {first['input']!r}. {first['msg']}.") from None
