fixtures:
  - guest:
      - name: Guest
  - in_paris:
      - city: Paris
