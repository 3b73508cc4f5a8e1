from typing import get_args

from minerd.analysts.table import ANALYSTS
from minerd_protocol.base import Analyst
from support.home import findings

ANOTHER = """
    from minerd.analysts import table
    from minerd.analysts.model.analyst import ModelAnalyst
    from minerd.llm.reply import LanguageModel, Reply
    from support.answers import answer_to

    class Oracle(LanguageModel):
        model = identity = "oracle"

        async def ask(self, prompt, child_marker):
            return Reply(answer_to(prompt))

    class OracleAnalyst(ModelAnalyst):
        name, description, takes = "pi", "snippets go nowhere", frozenset({"model"})

        @classmethod
        async def create(cls, choice, caller, settings, state):
            return cls(choice, Oracle())

    table.ANALYSTS = (table.ANALYSTS[0], OracleAnalyst)
"""


def test_the_protocol_names_just_the_analysts_of_the_table():
    assert tuple(analyst.name for analyst in ANALYSTS) == get_args(Analyst)


def test_an_analyst_needs_only_its_class_and_its_place_in_the_table(home):
    home.add_corrections(2)
    home.customize(ANOTHER)
    with home.client() as client:
        assert client.run_analysts().available == ["signals", "pi"]
    run = home.mine("What recurs?", "--analyst", "pi")
    assert findings(run)[0]["occurrences"] == 2
    assert home.json("show", run)["options"]["model"] == "oracle"
    assert home.json("verify", run)["problems"] == []
