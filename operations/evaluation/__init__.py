"""`natmem eval`: measures the configured models from forming to answers, in a scratch database."""
