# A made-up endpoint that is down.
coding: &down
  fault: {kind: connection, message: "Cannot connect: nothing is listening there."}
json_schema: *down
tool_call: *down
