"""The suite file's JSON Schema, for editors. `python -m sqljury.suites.format.json_schema` prints it."""

import json

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

from sqljury.suites.format.file import SuiteFile


class _ForEditors(GenerateJsonSchema):
    def str_schema(self, schema: core_schema.StringSchema) -> JsonSchemaValue:
        # An editor takes `id: 7` for a number, and the loader takes it as typed.
        return super().str_schema(schema) | {"type": ["string", "number", "boolean"]}

    def field_title_should_be_set(self, schema: CoreSchema | object) -> bool:
        return False


def json_schema() -> str:
    schema = SuiteFile.model_json_schema(schema_generator=_ForEditors)
    return json.dumps({"$schema": _ForEditors.schema_dialect, **schema}, indent=2)


if __name__ == "__main__":
    print(json_schema())
