"""Simulated EPD and HKO feeds in their real formats, for the demo and the tests.

The numbers are invented. They exercise the pipeline and say nothing about its accuracy.
"""

from aqdr_tasks.simulator.historical_archive import month_bundles
from aqdr_tasks.simulator.monitoring import Network
from aqdr_tasks.simulator.server import Fault, Server, serve

__all__ = ["Fault", "Network", "Server", "month_bundles", "serve"]
