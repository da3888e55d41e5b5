"""What made a stored file."""

CODE_VERSION = "0.3.0"
FORMAT_VERSION = 1
SIMULATED_MARK = b"aqdr simulated data"  # in every file that holds any
