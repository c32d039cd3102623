# Model-written replies of a made-up endpoint that works.
coding: |
  ```python
  def is_palindrome(text):
      folded = text.casefold()
      return folded == folded[::-1]
  ```
json_schema: '{"order_id": 1042, "quantity": 3, "status": "shipped"}'
tool_call:
  tool_calls: [{name: get_order_status, arguments: {order_id: "1042"}}]
