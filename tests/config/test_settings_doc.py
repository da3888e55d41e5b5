from pathlib import Path

from aqdr_tasks.config.settings import Settings


def settings_table():
    rows = (
        f"| `AQDR_{name.upper()}` | {field.description} | "
        + ("" if field.default is None else f"`{field.default}` ")
        + "|\n"
        for name, field in Settings.model_fields.items()
    )
    return "| Variable | Meaning | Default |\n|---|---|---|\n" + "".join(rows)


def test_the_manual_lists_every_setting_with_its_default():
    assert settings_table() in (Path(__file__).parents[2] / "docs/commands.md").read_text("utf-8")
