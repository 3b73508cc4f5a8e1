"""Lists what a later surface has lost of an earlier one."""

# Each limit, with the sign of a change that tightens it.
LIMITS = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), 1),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), -1),
}
# A caller can rely on each of these, so it may appear but not go or change.
OFFERS = {"default", "position", "byName", "repeatable", "variable", "anyCase"}
NESTED = {"items", "additionalProperties", "propertyNames"}


def losses(old, new):
    """One line for each thing that is gone or narrower. Additions give none."""
    return [
        loss
        for part in old
        for loss in Comparison(old[part], new[part]).facts(old[part], new[part], part)
    ]


class Comparison:
    """Compares one part of the surface, whose `schemas` are what its `$ref`s name."""

    def __init__(self, old, new):
        self.old_schemas, self.new_schemas = old.get("schemas", {}), new.get("schemas", {})
        self.followed = set()

    def facts(self, old, new, where, is_data=False):
        """In data, such as a model's fields or a default, `takes` is a name like any other."""
        if isinstance(old, list):
            yield from (f"{where}: {item} is gone" for item in old if item not in new)
        elif not isinstance(old, dict):
            if old != new:
                yield f"{where}: was {old}, and is now {new}"
        else:
            for key in old:
                if key not in new:
                    yield f"{where}: {key} is gone"
                elif key in ("takes", "gives") and not is_data:
                    yield from self.schema(old[key], new[key], where, is_result=key == "gives")
                elif old[key] is self.old_schemas:  # Each is compared where it is used.
                    yield from self.facts(list(old[key]), list(new[key]), f"{where} > {key}")
                else:
                    holds_data = is_data or key == "fields"
                    yield from self.facts(old[key], new[key], f"{where} > {key}", holds_data)

    def schema(self, old, new, where, is_result):
        """Nothing may be tighter. In a result, nothing may be looser either, since its readers
        rely on it; only fields and the values of a choice may be added."""
        old_types, new_types = alternatives(old), alternatives(new)
        for before in old_types:
            trials = [
                list(self.one_type(before, after, where, is_result))
                for after in new_types
                if self.covers(before, after, is_result)
            ]
            yield from min(trials, key=len, default=[f"{where}: can no longer be {kind(before)}"])
        for after in new_types if is_result else ():
            if not any(self.covers(before, after, is_result) for before in old_types):
                yield f"{where}: may now be {kind(after)}"
        for key in OFFERS & old.keys():
            yield from self.offer(key, old, new, where)

    def offer(self, key, old, new, where):
        if key not in new:
            yield f"{where}: has lost its {key}"
        elif isinstance(old[key], dict) and isinstance(new[key], dict):  # A model may gain fields.
            yield from self.facts(old[key], new[key], f"{where} > {key}", is_data=True)
        elif old[key] != new[key]:
            yield f"{where}: its {key} was {old[key]}, and is now {new[key]}"

    def covers(self, old, new, is_result):
        is_wider = kind(new) == "anything" or (kind(old), kind(new)) == ("integer", "number")
        return kind(old) == kind(new) or (is_wider and not is_result)

    def one_type(self, old, new, where, is_result):
        visit = old.get("$ref"), new.get("$ref"), is_result
        if visit in self.followed:  # A model may hold itself.
            return
        if "$ref" in old and "$ref" in new:
            self.followed.add(visit)
        old, new = resolved(old, self.old_schemas), resolved(new, self.new_schemas)
        yield from self.fields(old, new, where, is_result)
        yield from choices(old, new, where, is_result)
        handled = {"type", "properties", "required", "enum", "const", *OFFERS}
        for key in sorted((old.keys() | new.keys()) - handled):
            yield from self.constraint(key, old.get(key), new.get(key), where, is_result)
        self.followed.discard(visit)

    def fields(self, old, new, where, is_result):
        fields = new.get("properties", {})
        for name, field in old.get("properties", {}).items():
            if name in fields:
                yield from self.schema(field, fields[name], f"{where} > {name}", is_result)
            else:
                yield f"{where}: {name} is gone"
        before, after = set(old.get("required", ())), set(new.get("required", ()))
        if is_result:
            optional = sorted((before - after) & fields.keys())
            yield from (f"{where}: {name} is no longer always there" for name in optional)
        else:
            yield from (f"{where}: {name} is now required" for name in sorted(after - before))

    def constraint(self, key, old, new, where, is_result):
        if key in NESTED and old is not False and new is not False:
            old, new = (side if isinstance(side, dict) else {} for side in (old, new))
            yield from self.schema(old, new, f"{where} > {key}", is_result)
        elif old != new:
            lifted = new is None or (key in NESTED and old is False)
            eased = key in LIMITS and None not in (old, new) and LIMITS[key] * (new - old) < 0
            if is_result or not (lifted or eased):
                yield f"{where}: its {key} was {old}, and is now {new}"


def choices(old, new, where, is_result):
    before, after = ([s["const"]] if "const" in s else s.get("enum") for s in (old, new))
    if before and after:
        yield from (f"{where}: {value} is gone" for value in before if value not in after)
    elif after:
        yield f"{where}: is now limited to {after}"
    elif before and is_result:
        yield f"{where}: is no longer limited to {before}"


def alternatives(schema):
    shared = {key: value for key, value in schema.items() if key != "anyOf"}
    return [{**shared, **each} for each in schema.get("anyOf", [{}])]


def kind(schema):
    return "object" if "$ref" in schema else schema.get("type", "anything")


def resolved(schema, schemas):
    return schemas[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
