# Model-written replies of a made-up endpoint that reasons at length and was started without automatic tool choice.
coding:
  text: "<think>A palindrome reads the same backwards. But what of spaces? And of accents? Let me first consider"
  truncated: true
json_schema: 'Here is the order as JSON: {"order_id": 1042, "quantity": 3, "status": "shipped"}'
tool_call:
  fault: {kind: rejected, status: 400, message: 'HTTP 400: tool_choice "auto" needs a tool parser, and none is set'}
