"""`python -m minerd_client` is `miner`, for a host whose PATH does not have it."""

from minerd_client.cli import main

main()
