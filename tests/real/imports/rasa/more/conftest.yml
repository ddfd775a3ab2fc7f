fixtures:
  - guest:
      - name: Visitor
