"""Finds secrets, and replaces them with placeholders.

`redact.py` does that for one text, with the rules that `finders.py` lists and runs:

- `patterns.py` knows a secret by its shape or its place, and `cookies.py` by its being a cookie.
- `forms.py` knows how a name and its value are written together, and `judges.py` what each
  form proves. `columns.py` reads tables, where one name heads many values.
- `names.py` weighs a name, and `values.py` a value.
- `spaces.py` spares all of them the spaces outside ASCII.

`session.py` first surveys a whole session, so that a value which one place gives away is hidden in
all others.
"""
