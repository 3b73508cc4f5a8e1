"""What follows a completed run: its report, marks, repeats and comparisons."""

from minerd_protocol.base import Model, Params


class ContextParams(Params):
    pass


class MarkParams(Params):
    pass


class AgainParams(Params):
    pass


class CompareParams(Params):
    pass


class MarkTool(Params):
    pass


class AgainTool(Params):
    pass


class CompareTool(Params):
    pass


class ReportFile(Model):
    pass


class FindingContext(Model):
    pass


class Marked(Model):
    pass


class Comparison(Model):
    pass
