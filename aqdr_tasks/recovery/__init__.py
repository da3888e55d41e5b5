"""A panel to estimates: scaling, choice and blend of methods, intervals, scoring."""
