- id: lastcall
  name: lastcall check
  description: Report uses of deprecated APIs.
  entry: lastcall check
  language: python
  files: &documents '\.(pyi?|[cm]?[jt]s|[jt]sx|ipynb|vue|svelte)$|(^|/)(plugin\.toml|openclaw\.plugin\.json|package\.json)$'
  require_serial: true

- id: lastcall-fix
  name: lastcall fix
  description: Apply the safe fixes.
  entry: lastcall fix --exit-zero
  language: python
  files: *documents
  require_serial: true
