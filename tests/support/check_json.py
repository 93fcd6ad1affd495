"""Holds ovadvise's JSON to its schema, and prints what does not fit.

Usage: check_json.py [--published] SCHEMA < LINES, where each line is [label, document].
Unless --published is given, a field that the schema does not describe is a fault too.
"""
import json
import sys
from typing import Any, Iterator

from jsonschema import Draft202012Validator, ValidationError


def causes(error: ValidationError) -> Iterator[ValidationError]:
    """Of several alternatives, the one that was meant has the most of the value's fields."""
    if not error.context:
        yield error
        return
    by_branch: dict[int, list[ValidationError]] = {}
    for inner in error.context:
        by_branch.setdefault(inner.schema_path[0], []).append(inner)

    def distance(errors: list[ValidationError]) -> int:
        return sum(len(inner.message) for inner in errors if not inner.path)

    for inner in min(by_branch.values(), key=distance):
        yield from causes(inner)


def main() -> int:
    with open(sys.argv[-1], encoding="utf-8") as file:
        schema: dict[str, Any] = json.load(file)
    if "--published" in sys.argv:
        Draft202012Validator.check_schema(schema)
    else:
        for definition in schema["$defs"].values():
            definition["additionalProperties"] = False
    validator = Draft202012Validator(schema)
    faults: dict[str, str] = {}
    for line in sys.stdin.buffer:
        label, document = json.loads(line)
        for error in validator.iter_errors(document):
            for cause in causes(error):
                path = ".".join(step for step in cause.absolute_path if isinstance(step, str))
                faults.setdefault(f"{path}: {cause.message[:300]}", label)
    for fault, label in faults.items():
        print(f"{label}: does not fit {sys.argv[-1]}: {fault}")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
