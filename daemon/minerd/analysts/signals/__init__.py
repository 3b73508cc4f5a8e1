"""The built-in analyst: rules over the cut, with no model."""
