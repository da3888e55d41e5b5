"""The posterior mean of a vector autoregression that is fitted to the whole network."""

from aqdr_tasks.impute.autoregression.method import learning_method

METHOD = learning_method("statespace", is_corrected=False)
