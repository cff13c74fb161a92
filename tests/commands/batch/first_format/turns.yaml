# refunds.yaml
- id: twice
  turns:
    - { prompt: I was charged twice., expect: { tool_not_called: refund } }
    - prompt: Order 812.
      expect: { tool_called: { name: refund, input: { order: 812 }, times: 1 } }
  tool_results: { refund: done }
