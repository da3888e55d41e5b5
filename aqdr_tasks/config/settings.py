"""Settings: each field is also an `AQDR_*` variable."""

from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, FilePath, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.impute.methods import check_method

if TYPE_CHECKING:
    from aqdr_tasks.impute.recovery import Options


class FillSettings(BaseSettings):
    """The settings that bear on any fill."""

    model_config = SettingsConfigDict(env_prefix="AQDR_", env_ignore_empty=True, frozen=True)

    method: Annotated[str, AfterValidator(check_method)] = Field(
        "auto", description="How gaps are filled"
    )
    use_weather: bool = Field(True, description="Whether weather informs the estimates")
    max_days_unmeasured: int = Field(
        30, ge=1, le=366, description="No estimate further than this from a measurement"
    )
    max_network_silence_hours: int = Field(
        6, ge=0, le=24, description="No estimate where the whole network is silent for longer"
    )

    @property
    def options(self) -> "Options":
        from aqdr_tasks.impute.limits import Limits
        from aqdr_tasks.impute.recovery import Options

        limits = Limits(self.max_days_unmeasured, self.max_network_silence_hours)
        return Options(self.method, self.use_weather, limits)


class StatisticsSettings(FillSettings):
    """Those that bear on daily and yearly statistics too."""

    capture_threshold: float = Field(
        0.75, gt=0, le=1, description="Share of its hours that a daily or 8-hour mean needs"
    )


class Settings(StatisticsSettings):
    """Those of the pipeline too."""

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
    ca_bundle: FilePath | None = Field(
        None, description="PEM file of certificates to trust beside the usual ones"
    )
    timeout_seconds: float = Field(10, gt=0, description="Longest wait for a server's next byte")
    retries: int = Field(2, ge=0, description="Further tries after a request fails")
    stale_after_hours: float = Field(
        3, gt=0, description="Age of a feed's newest reading at which someone should look"
    )

    @property
    def row_settings(self) -> dict[str, Any]:
        """The settings that published rows depend on. No address, and so no secret, is one."""
        return self.model_dump(include=set(StatisticsSettings.model_fields))


Kind = TypeVar("Kind", bound=FillSettings)


def load_settings(**options: Any) -> Settings:
    return load(Settings, **options)


def load(kind: type[Kind], **options: Any) -> Kind:
    """Read the environment, letting each option that is not None override it."""
    try:
        return kind(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = f"AQDR_{first['loc'][0]}".upper()
        cause = first["msg"].removeprefix("Value error, ").rstrip(".")
        raise InputError(f"{name} is {first['input']!r}. {cause}.") from None
