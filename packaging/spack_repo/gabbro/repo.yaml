repo:
  namespace: gabbro
  api: v2.0
