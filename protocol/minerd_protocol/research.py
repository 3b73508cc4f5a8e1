"""The `research.*` methods."""

from minerd_protocol.base import Model, Params


class AskParams(Params):
    pass


class CancelParams(Params):
    pass


class ContextGet(Params):
    pass


class Answer(Model):
    pass


class Cancelled(Model):
    pass
