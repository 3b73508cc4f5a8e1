"""Sessions that someone shared: fetching, reading, summarising and importing them."""
