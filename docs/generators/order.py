"""The order in which people and hosts see methods and tools.

Nothing needs to be added here. What is not named follows whatever its module declares before it,
or else comes last.
"""

METHODS = """
    rpc.discover agent.tools source.list
    run.preview run.analysts run.cancel run.list run.findings run.verify run.resume task.next
    run.report session.search change.propose share.load research.ask stats.query
"""
TOOLS = """
    miner_start miner_status miner_share context_get miner_search miner_select miner_confirm
    miner_next_task miner_abort miner_apply_finding miner_mark_finding miner_delete_run
"""


def in_order(declared, order):
    """Sorts `declared`: tuples that start with a name and its module, in each module's order."""
    places = {name: place for place, name in enumerate(order.split())}
    latest, placed = {}, []
    for each in declared:
        name, module = each[:2]
        latest[module] = places.get(name, latest.get(module, len(places)))
        placed.append((latest[module], each))
    return [each for _, each in sorted(placed, key=lambda pair: pair[0])]
