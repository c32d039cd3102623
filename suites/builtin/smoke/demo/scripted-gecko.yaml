# Model-written replies of a made-up endpoint that fences its JSON and has no tool parser.
coding: |
  def is_palindrome(text):
      return text.lower() == text.lower()[::-1]
json_schema: |
  ```json
  {"order_id": 1042, "quantity": 3, "status": "shipped"}
  ```
tool_call: |
  <tool_call>
  {"name": "get_order_status", "arguments": {"order_id": "1042"}}
  </tool_call>
