policy:
  allow_implicit_invocation: true
