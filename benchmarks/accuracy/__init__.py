"""The figures of docs/accuracy.md. Each module is one command."""
