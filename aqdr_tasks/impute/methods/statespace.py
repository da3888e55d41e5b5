"""The posterior mean of a vector autoregression that is fitted to the whole network."""

from aqdr_tasks.impute.autoregression.method import learning_method

METHOD = learning_method(is_corrected=False)
