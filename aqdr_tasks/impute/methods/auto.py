"""The default: `statespace`, with a direct regression and a residual correction."""

from aqdr_tasks.impute.autoregression.method import learning_method

METHOD = learning_method(is_corrected=True)
