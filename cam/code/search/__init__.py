"""Full-text indexes over the code, built on first use so that indexing never waits for them."""
