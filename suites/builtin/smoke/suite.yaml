# Three quick signs that an endpoint is worth a longer run. Raise the version with any change to a task.
kind: smoke
id: smoke
version: 1
cases:
  - id: coding
    scorer: coding
    prompt: >-
      Write a Python function `is_palindrome(text)` that returns True if the text reads the same backwards,
      ignoring case. Reply with the code only. Do not call input().
    function: is_palindrome
    required: ["def is_palindrome(", return]
    forbidden: [input(, eval(, exec(, NotImplementedError]

  - id: json_schema
    scorer: json_schema
    system: You reply with one JSON object and nothing else. A program reads your reply, so use no code fence.
    prompt: >-
      Order 1042 holds 3 desk lamps and has been shipped.
      Describe it as JSON with the keys "order_id", "quantity" and "status".
    required: [order_id, quantity, status]

  - id: tool_call
    scorer: tool_call
    prompt: Where is order 1042 now? Look it up with the tool.
    tools:
      - name: get_order_status
        description: Looks up where an order is now.
        parameters:
          type: object
          properties:
            order_id: {type: string, description: The number of the order.}
          required: [order_id]
    tool: get_order_status
