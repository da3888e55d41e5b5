"""The default: `statespace`, with a residual correction."""

from dataclasses import replace

from aqdr_tasks.impute.autoregression.method import learning_method

METHOD = replace(learning_method("auto", is_corrected=True), for_weather="statespace")
