command: compile --warn-error
files:
  models/sources.yml: |
    sources:
      - name: app
        overrides: billing
        schema: elsewhere
