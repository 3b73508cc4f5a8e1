"""The `share.*` methods."""

from minerd_protocol.base import Model, Params


class LoadParams(Params):
    pass


class ReadParams(Params):
    pass


class SummarizeParams(Params):
    pass


class ImportParams(Params):
    pass


class ShareTool(Params):
    pass


class Shared(Model):
    pass


class Part(Model):
    pass


class HumanSummary(Model):
    pass


class Imported(Model):
    pass
