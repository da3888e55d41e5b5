"""The only code that knows paths, locks and buckets."""
