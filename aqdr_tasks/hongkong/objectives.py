"""Hong Kong's Air Quality Objectives."""

from importlib.resources import files

from aqdr_tasks.statistics.standard_files import read_standard

OBJECTIVES = read_standard(files(__package__) / "objectives.toml")
